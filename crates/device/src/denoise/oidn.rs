//! Intel Open Image Denoise 2, on a card or on the CPU.

use std::ffi::{CStr, c_int, c_void};
use std::ptr;

use glam::Vec4;

use super::network::{Network, PlaneStore, Planes};
use super::oidn_library::{Handle, Oidn};
use super::{Care, Errand};
use crate::{Device, DeviceBuffer, DeviceError, DeviceId, DeviceOptions, FaultKind, Result};

const NAME: &str = "denoise_oidn";
const DEVICE_TYPE_CPU: c_int = 1;
const FORMAT_FLOAT3: c_int = 3;
const QUALITY_FAST: c_int = 4;
const QUALITY_HIGH: c_int = 6;
const ERROR_OUT_OF_MEMORY: c_int = 4;
const ERROR_CANCELLED: c_int = 6;
/// Setting one up takes far longer than a frame. They share their scratch memory.
const KEPT_FILTERS: usize = 12;

#[derive(Clone, Copy, PartialEq)]
enum Signal {
    Color(Care),
    Albedo,
    Normal,
}

pub(super) struct OidnNetwork {
    library: &'static Oidn,
    handle: Handle,
    /// Holds the film.
    device: Device,
    /// For a film on a card, and a library that runs on the CPU.
    host: Option<(Device, PlaneStore)>,
    /// The one used last is last.
    filters: Vec<((Signal, [u32; 2]), Handle)>,
}

/// Hears of a filter's progress on the CPU.
struct Listener<'a> {
    device: &'a Device,
    is_called_off: &'a (dyn Fn() -> bool + Sync),
}

unsafe extern "C" fn goes_on(listener: *mut c_void, _share_done: f64) -> bool {
    // SAFETY: the listener is set just before each run, and outlives it.
    let listener = unsafe { &*listener.cast::<Listener>() };
    listener.device.beat();
    !(listener.is_called_off)()
}

fn library() -> Result<Option<&'static Oidn>> {
    Oidn::get().map_err(|cause| DeviceError::new(FaultKind::Other, cause))
}

impl OidnNetwork {
    /// It shares our context and stream. None if the library was built without CUDA, or does not know the card.
    pub fn on_card(device: &Device) -> Result<Option<Self>> {
        let Some(card) = device.cuda() else { return Ok(None) };
        let Some(library) = library()? else { return Ok(None) };
        card.make_current()?;
        // SAFETY: it reads one ordinal and one stream, which lives as long as the device that we keep.
        let handle = unsafe { (library.new_cuda_device)(&(card.ordinal() as c_int), &card.stream(), 1) };
        if handle.is_null() {
            log::debug!("OIDN does not run on the card: {:?}", library.take_error(handle));
            return Ok(None);
        }
        Self::committed(library, handle, device, None).map(Some)
    }

    pub fn on_cpu(device: &Device) -> Result<Option<Self>> {
        let Some(library) = library()? else { return Ok(None) };
        let host = device.cuda().map(|_| Device::open(DeviceOptions::new(DeviceId::Cpu))).transpose()?;
        // SAFETY: it takes only a number.
        let handle = unsafe { (library.new_device)(DEVICE_TYPE_CPU) };
        Self::committed(library, handle, device, host.map(|host| (host, PlaneStore::default()))).map(Some)
    }

    fn committed(
        library: &'static Oidn,
        handle: Handle,
        device: &Device,
        host: Option<(Device, PlaneStore)>,
    ) -> Result<Self> {
        let this = Self { library, handle, device: device.clone(), host, filters: Vec::new() };
        this.outcome()?;
        // SAFETY: the library reports a null handle as an error.
        unsafe { (library.commit_device)(handle) };
        this.outcome().map(|_| this)
    }

    /// Of the calls since the last. False if one was called off.
    fn outcome(&self) -> Result<bool> {
        match self.library.take_error(self.handle) {
            None => Ok(true),
            Some((ERROR_CANCELLED, _)) => Ok(false),
            Some((ERROR_OUT_OF_MEMORY, message)) => Err(DeviceError::new(FaultKind::OutOfMemory, message)),
            Some((_, message)) => Err(DeviceError::new(FaultKind::Other, message)),
        }
    }

    fn filter(&mut self, signal: Signal, size: [u32; 2]) -> Handle {
        let (library, key) = (self.library, (signal, size));
        let kept =
            self.filters.iter().position(|(other, _)| *other == key).map(|at| self.filters.remove(at).1);
        // SAFETY: the names are C strings, and a filter is released once, when it has left the list.
        let filter = kept.unwrap_or_else(|| unsafe {
            if self.filters.len() == KEPT_FILTERS {
                (library.release_filter)(self.filters.remove(0).1);
            }
            let filter = (library.new_filter)(self.handle, c"RT".as_ptr());
            let quality = if signal == Signal::Color(Care::Draft) { QUALITY_FAST } else { QUALITY_HIGH };
            (library.set_int)(filter, c"quality".as_ptr(), quality);
            if let Signal::Color(care) = signal {
                (library.set_bool)(filter, c"hdr".as_ptr(), true);
                (library.set_bool)(filter, c"cleanAux".as_ptr(), care == Care::Final);
                (library.set_float)(filter, c"inputScale".as_ptr(), 1.0);
            }
            filter
        });
        self.filters.push((key, filter));
        filter
    }

    /// The planes must be where the library runs.
    fn apply(&mut self, signal: Signal, planes: &Planes, errand: Errand, is_on_card: bool) -> Result<bool> {
        let Planes { size, color, albedo, normal, answer } = *planes;
        let images: &[(&CStr, &DeviceBuffer<Vec4>)] = match signal {
            Signal::Color(_) => {
                &[(c"color", color), (c"albedo", albedo), (c"normal", normal), (c"output", answer)]
            }
            Signal::Albedo => &[(c"albedo", albedo), (c"output", albedo)],
            Signal::Normal => &[(c"normal", normal), (c"output", normal)],
        };
        let (filter, library, [width, height]) =
            (self.filter(signal, size), self.library, size.map(|it| it as usize));
        let listener = Listener { device: &self.device, is_called_off: errand.is_called_off };
        // SAFETY: each image has the size and stride given. They and the listener outlive the run, which ends before
        // the call returns.
        let run = || unsafe {
            for (name, pixels) in images {
                let pixels = ptr::with_exposed_provenance_mut(pixels.view().address as usize);
                (library.set_image)(
                    filter,
                    name.as_ptr(),
                    pixels,
                    FORMAT_FLOAT3,
                    width,
                    height,
                    0,
                    size_of::<Vec4>(),
                    0,
                );
            }
            if !is_on_card {
                (library.set_listener)(filter, goes_on, ptr::from_ref(&listener).cast_mut().cast());
            }
            (library.commit_filter)(filter);
            (library.execute_filter)(filter);
            self.outcome()
        };
        let mut has_ended = false;
        self.device.run_foreign(NAME, planes.pixels(), || run().map(|outcome| has_ended = outcome))?;
        Ok(has_ended)
    }

    fn apply_all(&mut self, planes: &Planes, errand: Errand, is_on_card: bool) -> Result<bool> {
        // Guides that were cleaned first let the largest network run, and cut the error by up to two fifths.
        if errand.care == Care::Final {
            for signal in [Signal::Albedo, Signal::Normal] {
                if !self.apply(signal, planes, errand, is_on_card)? {
                    return Ok(false);
                }
            }
        }
        self.apply(Signal::Color(errand.care), planes, errand, is_on_card)
    }
}

impl Network for OidnNetwork {
    fn run(&mut self, planes: &Planes, errand: Errand) -> Result<bool> {
        let Some((host, mut store)) = self.host.take() else {
            return self.apply_all(planes, errand, self.device.cuda().is_some());
        };
        let pixels = 0..planes.pixels() as usize;
        let outcome = self.device.finish().and(store.planes(&host, planes.size)).and_then(|copy| {
            for (to, from) in
                [(copy.color, planes.color), (copy.albedo, planes.albedo), (copy.normal, planes.normal)]
            {
                to.exchange(0, from, pixels.clone())?;
            }
            let has_ended = self.apply_all(&copy, errand, false)?;
            planes.answer.exchange(0, copy.answer, pixels).map(|()| has_ended)
        });
        self.host = Some((host, store));
        outcome
    }
}

impl Drop for OidnNetwork {
    fn drop(&mut self) {
        // SAFETY: nothing uses these handles again, and the library reports a null one as an error.
        unsafe {
            self.filters.iter().for_each(|(_, filter)| (self.library.release_filter)(*filter));
            (self.library.release_device)(self.handle);
        }
    }
}
