//! Moves the camera and edits the scene as a hand would, and times how long each takes to show.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::time::{Duration, Instant};

use candela_device::BvhStats;
use candela_document::{Lamp, LampKind};
use candela_scene::parameter;
use candela_settings::Denoiser;
use glam::DVec2;
use serde_json::{Value, json};

use crate::navigation::Move;
use crate::state::State;

/// The rests before inputs spread over this, so that they meet the worker in each kind of work that they must wait for.
const REST_SECONDS: Range<f64> = 0.1..1.1;
const DRAGS: usize = 5;
const MOVES_IN_A_DRAG: usize = 20;
const EDITS: usize = 12;
const OBJECT_DRAGS: usize = 3;
const MOVES_OF_AN_OBJECT: usize = 10;
const HIDES_AND_SHOWS: usize = 6;
const PROFILES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Input {
    /// Untimed: it loads the kernels that the rest use.
    WarmUp,
    Camera,
    Material,
    Lamp,
    /// This and the next take the object with the most triangles.
    Move,
    Hide,
}

/// One pass of the window's loop.
#[derive(Clone, Copy)]
pub struct Drawn {
    pub started: Instant,
    pub painted: Instant,
    pub swapped: Instant,
}

pub struct LatencySweep {
    /// Each with the rest before it.
    inputs: VecDeque<(Input, Duration)>,
    awaited: Option<(Input, Instant)>,
    last_shown: Instant,
    /// Without the buffer swaps, and with them.
    latencies: BTreeMap<Input, [Vec<Duration>; 2]>,
    own_times: Vec<Duration>,
    swap_times: Vec<Duration>,
    denoiser_times: Vec<Duration>,
    first_tree: Option<BvhStats>,
    /// Whether the camera, a material or a lamp has changed it. Known once objects begin to move.
    rebuilt_tree: Option<bool>,
}

impl LatencySweep {
    pub fn new() -> Self {
        let drag = |input, moves: usize| [vec![(input, true)], vec![(input, false); moves - 1]].concat();
        let inputs = [
            vec![(Input::WarmUp, true)],
            drag(Input::Camera, MOVES_IN_A_DRAG).repeat(DRAGS),
            [(Input::Material, true), (Input::Lamp, true)].repeat(EDITS),
            drag(Input::Move, MOVES_OF_AN_OBJECT).repeat(OBJECT_DRAGS),
            vec![(Input::Hide, true); HIDES_AND_SHOWS],
        ];
        let mut rests = (0..).map(rest);
        let timed = |(input, after_a_rest)| match after_a_rest {
            true => (input, rests.next().unwrap_or_default()),
            false => (input, Duration::ZERO),
        };
        Self {
            inputs: inputs.into_iter().flatten().map(timed).collect(),
            awaited: None,
            last_shown: Instant::now(),
            latencies: BTreeMap::new(),
            own_times: Vec::new(),
            swap_times: Vec::new(),
            denoiser_times: Vec::new(),
            first_tree: None,
            rebuilt_tree: None,
        }
    }

    pub fn next_input_at(&self) -> Option<Instant> {
        self.inputs.front().filter(|_| self.awaited.is_none()).map(|(_, rest)| self.last_shown + *rest)
    }

    /// It starts once the best tree is in use, since building that takes every core.
    pub fn give_input(&mut self, state: &mut State) {
        let (Some(scene), Some(_)) = (state.scene.clone(), state.shown) else { return };
        if self.first_tree.is_none() {
            self.first_tree = state.status.bvh.clone().filter(|tree| tree.builder != "fast");
        }
        let is_due =
            self.first_tree.is_some() && self.next_input_at().is_some_and(|moment| moment <= Instant::now());
        let Some((input, _)) = self.inputs.pop_front_if(|_| is_due) else { return };
        let (step, edits) = (self.inputs.len() as f32, &mut state.controls.job.scene.edits);
        let (low, high) = scene.extent.bounds;
        match input {
            Input::WarmUp => {
                edits.lamps.push(Lamp::new(LampKind::Area, low.lerp(high, 0.6), low.midpoint(high)))
            }
            Input::Material => {
                let edit = edits.materials.entry(scene.catalog.materials[0].name.clone()).or_default();
                let grey = glam::Vec3::splat(0.2 + step / 100.0);
                edit.values.insert("base_color", parameter::Value::Color(grey));
            }
            Input::Lamp => edits.lamps.iter_mut().for_each(|lamp| lamp.position += (high - low) * 0.005),
            Input::Move | Input::Hide => {
                self.rebuilt_tree.get_or_insert(state.status.bvh != self.first_tree);
                let objects = scene.catalog.graph.objects().iter();
                let name = objects.max_by_key(|object| object.triangles).map_or("", |object| &object.name);
                let edit = edits.objects.entry(name.into()).or_default();
                match input {
                    Input::Move => edit.offset.x += low.distance(high) * 0.001,
                    _ => edit.hidden ^= true,
                }
            }
            Input::Camera => {
                let drag = DVec2::X
                    * if (self.inputs.len() / MOVES_IN_A_DRAG).is_multiple_of(2) { 0.002 } else { -0.002 };
                state.controls.camera = state.moved_camera(&state.controls, Move::Look(drag));
            }
        }
        self.awaited = Some((input, Instant::now()));
    }

    pub fn record(&mut self, state: &State, drawn: Drawn) {
        let own_time = drawn.painted - drawn.started;
        if !self.latencies.is_empty() {
            self.own_times.push(own_time);
            self.swap_times.push(drawn.swapped - drawn.painted);
        }
        if let Some((input, given)) = self.awaited.take_if(|_| !state.awaits_frame()) {
            let arrived =
                state.status.last_frame_at.map_or(drawn.started, |moment| moment.min(drawn.started));
            let [own, whole] = self.latencies.entry(input).or_default();
            own.push(arrived.saturating_duration_since(given) + own_time);
            whole.push(drawn.swapped - given);
            self.last_shown = drawn.swapped;
        }
        let denoising = state.status.kernel_times.iter().filter(|time| time.kernel.starts_with("denoise"));
        let time = Duration::from_secs_f64(denoising.map(|time| time.seconds).sum::<f64>().max(0.0));
        if !time.is_zero() && self.denoiser_times.last() != Some(&time) {
            self.denoiser_times.push(time);
        }
    }

    pub fn wants_kernel_times(&self) -> bool {
        self.inputs.is_empty() && self.awaited.is_none()
    }

    /// None until all has been measured.
    pub fn report(&self, state: &State) -> Option<Value> {
        let denoises = state
            .scene
            .as_ref()
            .is_some_and(|scene| state.controls.development(scene).denoiser != Denoiser::Off);
        let is_done = self.denoiser_times.len() >= PROFILES || !denoises;
        let of = |input| {
            let [own, whole] = &self.latencies[&input];
            json!({ "without_swaps_ms": spread_ms(own), "with_swaps_ms": spread_ms(whole) })
        };
        (is_done && self.wants_kernel_times()).then(|| {
            json!({
                "camera": of(Input::Camera),
                "material": of(Input::Material),
                "lamp": of(Input::Lamp),
                "move": of(Input::Move),
                "hide": of(Input::Hide),
                "rebuilt_bvh": self.rebuilt_tree,
                "window_pass_ms": spread_ms(&self.own_times),
                "swap_ms": spread_ms(&self.swap_times),
                "denoiser_ms": spread_ms(&self.denoiser_times),
            })
        })
    }
}

/// Steps of the golden ratio leave no wide gap, however few are taken.
fn rest(number: u32) -> Duration {
    let share = (f64::from(number) * (5f64.sqrt() - 1.0) / 2.0).fract();
    Duration::from_secs_f64(REST_SECONDS.start + share * (REST_SECONDS.end - REST_SECONDS.start))
}

fn spread_ms(times: &[Duration]) -> Option<Value> {
    let mut times = times.to_vec();
    times.sort();
    let ms = |percent: usize| {
        Some(times.get((times.len() * percent).div_ceil(100).max(1) - 1)?.as_micros() as f64 / 1e3)
    };
    Some(json!({ "median": ms(50)?, "p95": ms(95)?, "max": ms(100)? }))
}
