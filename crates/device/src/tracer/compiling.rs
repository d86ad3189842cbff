//! Has a card's driver compile all of a film's kernels at once. With nothing in its cache, it takes seconds for some.

use super::Tracer;
use super::samples::Wanted;
use super::wavefront::Pipeline;
use crate::accelerator::{fast_builder, kernels_for_edits};
use crate::film::darkroom::DEVELOP;
use crate::film::reprojection::REPROJECT;
use crate::photons::PhotonMap;
use crate::{AcceleratorKind, FilmLayout, Kernel, RenderSettings, Result, View};

impl Tracer {
    /// For a scene that has no trees yet. The builder's kernels then need no turn of their own, nor does the first edit
    /// or move.
    pub fn compile_ahead(&mut self, settings: &RenderSettings, builds: bool, is_edited: bool) -> Result<()> {
        let mut more = Vec::from_iter(is_edited.then(kernels_for_edits).into_iter().flatten());
        more.extend((builds || is_edited).then_some(fast_builder::MERGE_CLUSTERS));
        more.retain(|_| self.accelerator.kind() == AcceleratorKind::Software);
        more.extend(is_edited.then_some(REPROJECT));
        self.compile(settings, &more)
    }

    pub(super) fn compile(&mut self, settings: &RenderSettings, more: &[Kernel]) -> Result<()> {
        let (Some(cuda), Some(scene)) = (self.device.cuda(), &self.scene) else { return Ok(()) };
        let wanted = Wanted::by(FilmLayout::of(settings));
        let pipeline = |gathers_light| Pipeline::of(scene, gathers_light, settings, wanted);
        let pipelines =
            [Some(pipeline(settings.view == View::Light)), settings.guide_layers.then(|| pipeline(false))];
        let mut kernels =
            Vec::from_iter(pipelines.iter().flatten().flat_map(|it| it.kernels()).chain([DEVELOP]));
        if settings.view == View::Light && self.may_have_caustics(&settings.sampling)? {
            kernels.extend(pipeline(true).photon_kernels().into_iter().chain(PhotonMap::KERNELS));
        }
        kernels.extend(more);
        cuda.prepare_beside(&kernels, || {
            pipelines.iter().flatten().try_for_each(|it| self.accelerator.prepare(&self.device, it.filter))
        })
    }
}
