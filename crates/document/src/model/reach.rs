//! Follows a model's extent through moves without a look at its meshes.
//!
//! Each object is its box and a few dozen outline points. Runs of objects remember what they reach together, so a
//! move costs one run and a merge. What counts as staging is decided once, as the file has it.

use candela_scene::{Outlines, Placement, Scene, SubjectFinder, UpAxis};
use glam::{DMat3, DVec3};
use rayon::prelude::*;

use super::graph::ObjectId;
use crate::Extent;

const SHORTEST_RUN: usize = 64;
const MOST_RUNS: usize = 1024;

type Bounds = (DVec3, DVec3);

pub(super) struct Reach {
    /// As loaded, in the scene's space.
    boxes: Vec<Option<Bounds>>,
    /// Of the whole, and then of the subject for each up axis.
    outlines: [Option<Outlines>; 3],
    directions: Vec<DVec3>,
    run_length: usize,
    /// None until it is needed, and after a change.
    runs: Vec<Option<Run>>,
}

#[derive(Default)]
struct Run {
    bounds: Option<Bounds>,
    /// For each of the outlines, the farthest point in each direction. Empty if nothing shows.
    farthest: [Vec<DVec3>; 3],
}

impl Reach {
    /// With the extent as loaded.
    pub fn of(scene: &Scene) -> (Self, Extent) {
        let finder = SubjectFinder::new(scene);
        let ((boxes, whole), [y_up, z_up]) = rayon::join(
            || rayon::join(|| Vec::from_par_iter(scene.instance_boxes()), || finder.whole(scene)),
            || [UpAxis::Y, UpAxis::Z].map(|up| finder.subject(scene, up)),
        );
        let (low, high) = boxes.iter().flatten().copied().reduce(union).unwrap_or_default();
        let extent = Extent {
            bounds: (scene.origin + low, scene.origin + high),
            outline: whole.around(scene),
            subjects: [&y_up, &z_up].map(|subject| subject.as_ref().map(|subject| subject.around(scene))),
        };
        let run_length = boxes.len().div_ceil(MOST_RUNS).max(SHORTEST_RUN);
        let runs = boxes.chunks(run_length).map(|_| None).collect();
        let (outlines, directions) = ([Some(whole), y_up, z_up], Outlines::directions().collect());
        (Self { boxes, outlines, directions, run_length, runs }, extent)
    }

    pub fn outlines(&self) -> Option<Outlines> {
        self.outlines[0].clone()
    }

    pub fn forget_all(&mut self) {
        self.runs.fill_with(|| None);
    }

    pub fn forget(&mut self, changed: &[ObjectId]) {
        changed.iter().for_each(|&id| self.runs[id as usize / self.run_length] = None);
    }

    /// None if nothing shows.
    pub fn extent(&mut self, scene: &Scene, placements: &[Placement]) -> Option<Extent> {
        let mut runs = std::mem::take(&mut self.runs);
        runs.par_iter_mut().enumerate().for_each(|(index, run)| {
            run.get_or_insert_with(|| self.measure(index, scene, placements));
        });
        self.runs = runs;
        let (low, high) = self.runs.iter().flatten().filter_map(|run| run.bounds).reduce(union)?;
        let [whole, y_up, z_up] = [0, 1, 2].map(|outline| {
            let mut farthest = Vec::new();
            for run in self.runs.iter().flatten() {
                if farthest.is_empty() {
                    farthest.clone_from(&run.farthest[outline]);
                }
                for ((best, &point), &direction) in
                    farthest.iter_mut().zip(&run.farthest[outline]).zip(&self.directions)
                {
                    keep_farther(best, point, direction);
                }
            }
            (!farthest.is_empty()).then(|| Vec::from_iter(farthest.iter().map(|point| scene.origin + point)))
        });
        let bounds = (scene.origin + low, scene.origin + high);
        Some(Extent { bounds, outline: whole.unwrap_or(vec![bounds.0, bounds.1]), subjects: [y_up, z_up] })
    }

    fn measure(&self, index: usize, scene: &Scene, placements: &[Placement]) -> Run {
        let (mut run, mut points) = (Run::default(), Vec::new());
        for (id, placement) in
            placements.iter().enumerate().skip(index * self.run_length).take(self.run_length)
        {
            let Some((low, high)) = self.boxes[id].filter(|_| !placement.is_hidden) else { continue };
            let moved = placement.world_from_loaded.unwrap_or_default().as_daffine3();
            let (centre, half_size) =
                (moved.transform_point3(low.midpoint(high)), moved.matrix3.abs() * (high - low) / 2.0);
            let mut bounds = (centre - half_size, centre + half_size);
            // The box around a turned box is too large.
            let mut is_loose = moved.matrix3 != DMat3::from_diagonal(moved.matrix3 * DVec3::ONE);
            for (outlines, farthest) in self.outlines.iter().zip(&mut run.farthest) {
                points.clear();
                points.extend(
                    outlines
                        .iter()
                        .flat_map(|it| it.of_instance(scene, id))
                        .map(|it| moved.transform_point3(it)),
                );
                let Some(around) = points.iter().map(|&point| (point, point)).reduce(union) else { continue };
                if std::mem::take(&mut is_loose) {
                    bounds = around;
                }
                self.stretch(farthest, &points, around);
            }
            run.bounds = Some(run.bounds.map_or(bounds, |others| union(others, bounds)));
        }
        run
    }

    fn stretch(&self, farthest: &mut Vec<DVec3>, points: &[DVec3], (low, high): Bounds) {
        farthest.resize(self.directions.len(), points[0]);
        for (best, &direction) in farthest.iter_mut().zip(&self.directions) {
            let corner = DVec3::select(direction.cmpgt(DVec3::ZERO), high, low);
            if corner.dot(direction) > best.dot(direction) {
                points.iter().for_each(|&point| keep_farther(best, point, direction));
            }
        }
    }
}

fn keep_farther(best: &mut DVec3, point: DVec3, direction: DVec3) {
    if point.dot(direction) > best.dot(direction) {
        *best = point;
    }
}

fn union(a: Bounds, b: Bounds) -> Bounds {
    (a.0.min(b.0), a.1.max(b.1))
}
