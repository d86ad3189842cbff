//! A module's programs, compiled and linked, with their shader binding table; and their launches.

use std::ffi::{CStr, CString};
use std::marker::PhantomData;
use std::ptr;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use candela_shaders::abi::{HoldsBuffers, LaunchContext};

use super::Context;
use super::parameters::Parameters;
use super::sys::{self, BindingTable, Handle, Record, Records};
use crate::{DeviceBuffer, DeviceError, FaultKind, Result};

/// The constant that programs read: their parameters, and then a `LaunchContext`.
const PARAMETERS_NAME: &CStr = c"optix_launch";
/// A tree of instances over trees of triangles.
const TREE_LEVELS: u32 = 2;
/// As in `optix/calls.cuh`.
const PAYLOAD_WORDS: u32 = 3;

/// The programs of one kind of ray. Like all names here, these lack the prefix that tells OptiX their role.
pub struct RayPrograms {
    pub closest_hit: Option<&'static str>,
    pub any_hit: &'static str,
    pub miss: &'static str,
}

pub struct Programs {
    /// Faults and timings call a launch by this name. No other program traces.
    pub ray_gen: &'static str,
    /// A ray's kind is its place here.
    pub rays: &'static [RayPrograms],
    pub exception: &'static str,
}

impl Programs {
    /// Kinds and entry points, in the order of the binding table: ray-gen, misses, hit groups, exception.
    fn groups(&self) -> Vec<(u32, [Option<CString>; 2])> {
        let entry = |role, name: &str| CString::new(format!("__{role}__{name}")).ok();
        let ray_gen = (sys::GROUP_RAY_GEN, [entry("raygen", self.ray_gen), None]);
        let misses = self.rays.iter().map(|ray| (sys::GROUP_MISS, [entry("miss", ray.miss), None]));
        let hits = self.rays.iter().map(|ray| {
            let closest_hit = ray.closest_hit.and_then(|name| entry("closesthit", name));
            (sys::GROUP_HIT, [closest_hit, entry("anyhit", ray.any_hit)])
        });
        let exception = (sys::GROUP_EXCEPTION, [entry("exception", self.exception), None]);
        [ray_gen].into_iter().chain(misses).chain(hits).chain([exception]).collect()
    }

    #[cfg(test)]
    pub fn entry_points(&self) -> impl Iterator<Item = String> {
        self.groups()
            .into_iter()
            .flat_map(|(_, names)| names)
            .flatten()
            .filter_map(|name| name.into_string().ok())
    }

    fn table(&self, records: u64) -> BindingTable {
        let (stride, kinds) = (size_of::<Record>(), self.rays.len());
        let record = |index: usize| records + (index * stride) as u64;
        let of_rays = |first| Records { address: record(first), stride: stride as u32, count: kinds as u32 };
        BindingTable {
            ray_gen: record(0),
            exception: record(1 + 2 * kinds),
            misses: of_rays(1),
            hit_groups: of_rays(1 + kinds),
            callables: Records::zeroed(),
        }
    }
}

/// What OptiX made. A handle is null, or absent, until its call has succeeded.
struct Linked {
    context: Arc<Context>,
    module: Handle,
    groups: Vec<Handle>,
    pipeline: Handle,
}

// SAFETY: the handles may be used from any thread.
unsafe impl Send for Linked {}
// SAFETY: only launches use a shared reference, and they take turns at the pipeline's parameters.
unsafe impl Sync for Linked {}

impl Linked {
    fn new(context: &Arc<Context>, ptx: &str, programs: &Programs) -> Result<Self> {
        context.card()?.make_current()?;
        let (functions, validates) = (context.functions, context.validates());
        let exceptions = sys::EXCEPTION_STACK_OVERFLOW | sys::EXCEPTION_TRACE_DEPTH | sys::EXCEPTION_THROWN;
        let options = sys::PipelineOptions {
            has_motion_blur: 0,
            graphs: sys::GRAPH_OF_TWO_LEVELS,
            payload_words: PAYLOAD_WORDS,
            // A triangle's barycentrics.
            attribute_words: 2,
            exceptions: if validates { exceptions } else { 0 },
            parameters_name: PARAMETERS_NAME.as_ptr(),
            primitives: sys::PRIMITIVE_TRIANGLE,
            has_opacity_micromaps: 0,
        };
        let module_options = sys::ModuleOptions {
            optimisation: sys::FULL_OPTIMISATION,
            debugging: sys::DEBUG_NOTHING,
            ..Zeroable::zeroed()
        };
        let (log, log_bytes, null) = (ptr::null_mut(), ptr::null_mut(), ptr::null_mut());
        let mut linked = Self { context: context.clone(), module: null, groups: Vec::new(), pipeline: null };

        let mut module = null;
        // SAFETY: it reads the options and that many bytes of PTX, and writes one handle.
        context.check("optixModuleCreate", unsafe {
            let (code, bytes) = (ptx.as_ptr().cast(), ptx.len());
            let create = functions.create_module;
            create(context.handle, &module_options, &options, code, bytes, log, log_bytes, &mut module)
        })?;
        linked.module = module;

        for (kind, names) in programs.groups() {
            let mut description = sys::GroupDescription { kind, flags: 0, entries: Zeroable::zeroed() };
            for (entry, name) in description.entries.iter_mut().zip(&names) {
                *entry = name.as_ref().map_or(*entry, |name| sys::Entry { module, name: name.as_ptr() });
            }
            let (untyped, mut group) = (sys::GroupOptions::zeroed(), null);
            // SAFETY: the names outlive the call, which writes one handle.
            let status = unsafe {
                (functions.create_groups)(
                    context.handle,
                    &description,
                    1,
                    &untyped,
                    log,
                    log_bytes,
                    &mut group,
                )
            };
            // The module lacks the program.
            (context.check("optixProgramGroupCreate", status))
                .map_err(|error| DeviceError { kind: FaultKind::BadPtx, ..error })?;
            linked.groups.push(group);
        }

        let mut pipeline = null;
        // SAFETY: the groups are live, and it writes one handle.
        context.check("optixPipelineCreate", unsafe {
            let (link, groups) = (sys::LinkOptions { trace_depth: 1 }, &linked.groups);
            let (create, count) = (functions.create_pipeline, groups.len() as u32);
            create(context.handle, &options, &link, groups.as_ptr(), count, log, log_bytes, &mut pipeline)
        })?;
        linked.pipeline = pipeline;
        linked.size_stack().map(|()| linked)
    }

    /// A thread's stack holds a ray-gen program, and one program that its ray calls.
    fn size_stack(&self) -> Result<()> {
        let (context, mut ray_gen, mut called) = (&self.context, 0, 0);
        for &group in &self.groups {
            let mut sizes = sys::StackSizes::zeroed();
            // SAFETY: the group is one of the pipeline's.
            let status = unsafe { (context.functions.get_stack_sizes)(group, &mut sizes, self.pipeline) };
            context.check("optixProgramGroupGetStackSize", status)?;
            ray_gen = ray_gen.max(sizes.ray_gen);
            called = called.max(sizes.miss).max(sizes.closest_hit).max(sizes.intersection + sizes.any_hit);
        }
        // SAFETY: the pipeline is live, and has not been launched.
        let status =
            unsafe { (context.functions.set_stack_size)(self.pipeline, 0, 0, ray_gen + called, TREE_LEVELS) };
        context.check("optixPipelineSetStackSize", status)
    }

    fn records(&self) -> Result<Vec<Record>> {
        let pack = |&group| {
            let mut record = Record::zeroed();
            // SAFETY: it writes one header.
            let status = unsafe { (self.context.functions.pack_record)(group, &mut record) };
            self.context.check("optixSbtRecordPackHeader", status).map(|()| record)
        };
        self.groups.iter().map(pack).collect()
    }

    fn destroy(&self) -> Result<()> {
        let functions = self.context.functions;
        self.context.device.finish()?;
        let groups = self.groups.iter().map(|&group| (functions.destroy_group, group));
        let pipeline = [(functions.destroy_pipeline, self.pipeline)].into_iter();
        let parts = pipeline.chain(groups).chain([(functions.destroy_module, self.module)]);
        parts.filter(|(_, handle)| !handle.is_null()).try_for_each(|(destroy, handle)| {
            // SAFETY: no launch is running, and each part goes before those that it was made of.
            self.context.check("destroying a pipeline", unsafe { destroy(handle) })
        })
    }
}

impl Drop for Linked {
    fn drop(&mut self) {
        if let Err(error) = self.destroy() {
            log::debug!("{error}");
        }
    }
}

/// `P` is its programs' parameter struct.
pub struct Pipeline<P> {
    linked: Linked,
    programs: &'static Programs,
    records: DeviceBuffer<Record>,
    parameters: Parameters,
    parameter_type: PhantomData<fn(P)>,
}

impl<P: Pod + HoldsBuffers> Pipeline<P> {
    /// The driver compiles the PTX, and keeps the result in a cache on disk.
    pub fn new(context: &Arc<Context>, ptx: &str, programs: &'static Programs) -> Result<Self> {
        // Otherwise C++ would lay the constant out with padding.
        const { assert!(align_of::<P>() == align_of::<LaunchContext>()) };
        let (device, linked) = (&context.device, Linked::new(context, ptx, programs)?);
        Ok(Self {
            records: device.upload("shader binding table", &linked.records()?)?,
            parameters: Parameters::new(device, size_of::<P>() + size_of::<LaunchContext>())?,
            linked,
            programs,
            parameter_type: PhantomData,
        })
    }

    /// Queues `threads` runs of the ray-gen program, as `Device::launch` does those of a kernel.
    pub fn launch(&self, threads: u32, params: &P) -> Result<()> {
        let (context, ray_gen) = (&self.linked.context, self.programs.ray_gen);
        let table = self.programs.table(self.records.view().address);
        context.device.timed(ray_gen, || {
            let Some(launch) = context.device.admit(ray_gen, threads, params)? else { return Ok(()) };
            let parts = [bytemuck::bytes_of(params), bytemuck::bytes_of(&launch)];
            self.parameters.send(&parts, |address, bytes| {
                // SAFETY: the pipeline, the records and the parameters' buffers are live.
                context.queue((ray_gen, threads), "optixLaunch", |stream| unsafe {
                    let pipeline = self.linked.pipeline;
                    (context.functions.launch)(pipeline, stream, address, bytes, &table, threads, 1, 1)
                })
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_binding_table_points_at_each_groups_record() {
        let programs = Programs {
            ray_gen: "b",
            rays: &[
                RayPrograms { closest_hit: Some("d"), any_hit: "e", miss: "f" },
                RayPrograms { closest_hit: None, any_hit: "g", miss: "h" },
            ],
            exception: "i",
        };
        let (groups, table) = (programs.groups(), programs.table(1024));
        let names_at =
            |address: u64| groups[(address as usize - 1024) / 32].1.each_ref().map(Option::as_deref);
        let of_ray =
            |records: Records, kind: u32| names_at(records.address + u64::from(kind * records.stride));
        assert_eq!(names_at(table.ray_gen), [Some(c"__raygen__b"), None]);
        assert_eq!(names_at(table.exception), [Some(c"__exception__i"), None]);
        assert_eq!(of_ray(table.misses, 1), [Some(c"__miss__h"), None]);
        assert_eq!(of_ray(table.hit_groups, 0), [Some(c"__closesthit__d"), Some(c"__anyhit__e")]);
        assert_eq!(of_ray(table.hit_groups, 1), [None, Some(c"__anyhit__g")]);
    }
}
