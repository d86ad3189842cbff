//! The part of OptiX's binary interface that we use, as of version 8.0.
//!
//! Enumerations are plain numbers, so that no value from a newer driver is undefined behaviour.

use std::ffi::{c_char, c_void};

use bytemuck::{Pod, Zeroable};

use crate::cuda::sys::{CUcontext, CUstream};

/// OptiX 8.0. Every driver from 535 on serves it.
pub const ABI_VERSION: i32 = 87;

#[must_use]
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(pub i32);

impl Status {
    pub const SUCCESS: Self = Self(0);
    pub const UNSUPPORTED_ABI_VERSION: Self = Self(7801);
}

/// A context, module, program group or pipeline.
pub type Handle = *mut c_void;
/// What a ray is traced against. Zero is a tree that holds nothing.
pub type Traversable = u64;

pub type LogCallback =
    unsafe extern "C" fn(level: u32, tag: *const c_char, message: *const c_char, listener: *mut c_void);
pub const LOG_WARNINGS: u32 = 3;
pub const LOG_EVERYTHING: u32 = 4;
pub const VALIDATE_EVERYTHING: u32 = u32::MAX;
pub const PROPERTY_CORE_VERSION: u32 = 0x2005;

#[repr(C)]
pub struct ContextOptions {
    pub log_callback: LogCallback,
    pub listener: *mut c_void,
    pub log_level: u32,
    pub validation: u32,
}

pub const FULL_OPTIMISATION: u32 = 0x2343;
pub const DEBUG_NOTHING: u32 = 0x2350;

#[repr(C)]
#[derive(Zeroable)]
pub struct ModuleOptions {
    pub most_registers: i32,
    pub optimisation: u32,
    pub debugging: u32,
    /// Values to specialise for, and typed payloads.
    pub unused: [u64; 3],
}

pub const GRAPH_OF_TWO_LEVELS: u32 = 1 << 1;
pub const EXCEPTION_STACK_OVERFLOW: u32 = 1 << 0;
pub const EXCEPTION_TRACE_DEPTH: u32 = 1 << 1;
pub const EXCEPTION_THROWN: u32 = 1 << 2;
pub const PRIMITIVE_TRIANGLE: u32 = 1 << 31;

#[repr(C)]
pub struct PipelineOptions {
    pub has_motion_blur: i32,
    pub graphs: u32,
    pub payload_words: u32,
    pub attribute_words: u32,
    pub exceptions: u32,
    pub parameters_name: *const c_char,
    pub primitives: u32,
    pub has_opacity_micromaps: i32,
}

#[repr(C)]
pub struct LinkOptions {
    pub trace_depth: u32,
}

pub const GROUP_RAY_GEN: u32 = 0x2421;
pub const GROUP_MISS: u32 = 0x2422;
pub const GROUP_EXCEPTION: u32 = 0x2423;
pub const GROUP_HIT: u32 = 0x2424;

/// Both are null where there is no program.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct Entry {
    pub module: Handle,
    pub name: *const c_char,
}

#[repr(C)]
pub struct GroupDescription {
    pub kind: u32,
    pub flags: u32,
    /// A hit group's closest-hit, any-hit and intersection programs. Other kinds have only the first.
    pub entries: [Entry; 3],
}

#[repr(C)]
#[derive(Zeroable)]
pub struct GroupOptions {
    pub payload_type: *const c_void,
}

/// In bytes.
#[repr(C)]
#[derive(Zeroable)]
pub struct StackSizes {
    pub ray_gen: u32,
    pub miss: u32,
    pub closest_hit: u32,
    pub any_hit: u32,
    pub intersection: u32,
    pub callables: [u32; 2],
}

/// An entry of the shader binding table, with no data of ours after its header.
#[repr(C, align(16))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Record(pub [u8; 32]);

#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct Records {
    pub address: u64,
    pub stride: u32,
    pub count: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct BindingTable {
    pub ray_gen: u64,
    pub exception: u64,
    pub misses: Records,
    pub hit_groups: Records,
    pub callables: Records,
}

/// Of a tree, and of the scratch memory in which it is built.
pub const TREE_ALIGNMENT: usize = 128;
pub const BUILD_FOR_REFITTING: u32 = 1 << 0;
pub const BUILD_FOR_COMPACTING: u32 = 1 << 1;
pub const BUILD_FOR_FAST_TRACING: u32 = 1 << 2;
pub const OPERATION_BUILD: u32 = 0x2161;
pub const OPERATION_REFIT: u32 = 0x2162;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct BuildOptions {
    pub flags: u32,
    pub operation: u32,
    pub motion: [u32; 3],
}

pub const INPUT_TRIANGLES: u32 = 0x2141;
pub const INPUT_INSTANCES: u32 = 0x2143;
pub const VERTEX_OF_THREE_FLOATS: u32 = 0x2121;

#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct TriangleInput {
    /// Points to the vertices' address on the card.
    pub vertices: *const u64,
    pub vertex_count: u32,
    pub vertex_format: u32,
    pub vertex_stride: u32,
    /// Indices, and a transform.
    pub unused: [u64; 4],
    /// One word for each record.
    pub flags: *const u32,
    pub record_count: u32,
    /// Each triangle's record.
    pub unused_records: [u64; 2],
    /// What programs are told is the first triangle's number.
    pub first_primitive: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct InstanceInput {
    pub instances: u64,
    pub count: u32,
    pub stride: u32,
}

#[repr(C)]
#[derive(Zeroable)]
pub union AnyInput {
    pub triangles: TriangleInput,
    pub instances: InstanceInput,
    /// What the other members leave of it must be zero.
    whole: [u8; 1024],
}

#[repr(C)]
#[derive(Zeroable)]
pub struct BuildInput {
    pub kind: u32,
    pub of: AnyInput,
}

/// In bytes.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct BuildSizes {
    pub tree: usize,
    pub scratch: usize,
    pub scratch_to_refit: usize,
}

pub const EMIT_COMPACTED_SIZE: u32 = 0x2181;

#[repr(C)]
pub struct Emission {
    pub address: u64,
    pub kind: u32,
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Instance {
    /// Three rows.
    pub world_from_mesh: [f32; 12],
    pub id: u32,
    pub first_record: u32,
    pub visibility: u32,
    pub flags: u32,
    pub tree: Traversable,
    pub padding: u64,
}

pub type QueryFunctions = unsafe extern "C" fn(
    abi_version: i32,
    option_count: u32,
    option_keys: *mut u32,
    option_values: *mut *const c_void,
    functions: *mut c_void,
    bytes: usize,
) -> Status;

/// A function that we do not call.
type Skipped = usize;

/// What `optixQueryFunctionTable` fills in. A `log` and its size may be null, since the callback hears the same.
#[repr(C)]
pub struct Functions {
    pub error_name: unsafe extern "C" fn(Status) -> *const c_char,
    pub error_text: unsafe extern "C" fn(Status) -> *const c_char,
    pub create_context:
        unsafe extern "C" fn(CUcontext, *const ContextOptions, context: *mut Handle) -> Status,
    pub destroy_context: unsafe extern "C" fn(context: Handle) -> Status,
    pub get_property: unsafe extern "C" fn(context: Handle, which: u32, *mut c_void, bytes: usize) -> Status,
    _log_and_cache: [Skipped; 7],
    pub create_module: unsafe extern "C" fn(
        context: Handle,
        *const ModuleOptions,
        *const PipelineOptions,
        ptx: *const c_char,
        ptx_bytes: usize,
        log: *mut c_char,
        log_bytes: *mut usize,
        module: *mut Handle,
    ) -> Status,
    _compiling_in_tasks: [Skipped; 2],
    pub destroy_module: unsafe extern "C" fn(module: Handle) -> Status,
    _curves_and_tasks: [Skipped; 2],
    pub create_groups: unsafe extern "C" fn(
        context: Handle,
        *const GroupDescription,
        count: u32,
        *const GroupOptions,
        log: *mut c_char,
        log_bytes: *mut usize,
        groups: *mut Handle,
    ) -> Status,
    pub destroy_group: unsafe extern "C" fn(group: Handle) -> Status,
    pub get_stack_sizes: unsafe extern "C" fn(group: Handle, *mut StackSizes, pipeline: Handle) -> Status,
    pub create_pipeline: unsafe extern "C" fn(
        context: Handle,
        *const PipelineOptions,
        *const LinkOptions,
        groups: *const Handle,
        count: u32,
        log: *mut c_char,
        log_bytes: *mut usize,
        pipeline: *mut Handle,
    ) -> Status,
    pub destroy_pipeline: unsafe extern "C" fn(pipeline: Handle) -> Status,
    pub set_stack_size: unsafe extern "C" fn(
        pipeline: Handle,
        callables_of_traversal: u32,
        other_callables: u32,
        programs: u32,
        tree_levels: u32,
    ) -> Status,
    pub get_build_sizes: unsafe extern "C" fn(
        context: Handle,
        *const BuildOptions,
        *const BuildInput,
        count: u32,
        *mut BuildSizes,
    ) -> Status,
    pub build: unsafe extern "C" fn(
        context: Handle,
        CUstream,
        *const BuildOptions,
        *const BuildInput,
        count: u32,
        scratch: u64,
        scratch_bytes: usize,
        tree: u64,
        tree_bytes: usize,
        *mut Traversable,
        *const Emission,
        emission_count: u32,
    ) -> Status,
    _relocation: [Skipped; 3],
    pub compact: unsafe extern "C" fn(
        context: Handle,
        CUstream,
        loose: Traversable,
        tree: u64,
        tree_bytes: usize,
        *mut Traversable,
    ) -> Status,
    _properties_transforms_and_micromaps: [Skipped; 8],
    pub pack_record: unsafe extern "C" fn(group: Handle, *mut Record) -> Status,
    pub launch: unsafe extern "C" fn(
        pipeline: Handle,
        CUstream,
        parameters: u64,
        parameter_bytes: usize,
        *const BindingTable,
        width: u32,
        height: u32,
        depth: u32,
    ) -> Status,
    pub denoiser: super::sys_denoiser::Functions,
}

pub const FUNCTION_COUNT: usize = 48;
