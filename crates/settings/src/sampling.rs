//! The settings that go from the user to the path tracer as they are.

use candela_scene::parameter::{Choice, Domain, Form, Group, Unit, declare};
use serde::{Deserialize, Serialize};

use crate::{ChangeCost, ProjectTable, Setting, SettingField};

/// The most indirect bounces that a path may take, and the default: roulette ends nearly all paths long before.
pub const MAX_BOUNCES: u32 = 1000;

const fn setting(flag: &'static str, form: Form) -> Setting {
    Setting::new(flag, ProjectTable::Output, ChangeCost::Restart, form)
}

const fn of_the_air(flag: &'static str, form: Form) -> Setting {
    Setting::new(flag, ProjectTable::Light, ChangeCost::Restart, form)
}

declare! {
    /// A stored film or report that lacks a setting has its default, so a new one's default must change no picture.
    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct Sampling {}

    pub const SETTINGS: [SettingField<Self>] {
        /// Chooses the random numbers
        pub seed: u64 = 0 => setting("seed", Form::of(Domain::Seed)).pinned(),
        /// Indirect bounces; 0 is direct light only
        pub bounces: u32 = MAX_BOUNCES => setting(
            "bounces",
            Form::of(Domain::Whole(0, MAX_BOUNCES)).control(Group::Quality, "Bounces").logarithmic(),
        ),
        /// auto adds photons and path guiding where they pay; path is plain path tracing, which learns nothing
        pub integrator: Integrator = Integrator::Auto
            => setting("integrator", Form::of(Domain::Choice(Integrator::words)).unit(Unit::plain("METHOD"))),
        /// The pixel filter: tent or box
        pub filter: PixelFilter = PixelFilter::Tent
            => setting("filter", Form::of(Domain::Choice(PixelFilter::words)).unit(Unit::plain("FILTER"))).pinned(),
        /// The most that indirect light may add to a sample, which removes fireflies; off is exact, but noisier
        pub clamp: Option<f32> = None => setting(
            "clamp",
            Form::of(Domain::Limit(f32::MAX))
                .unit(Unit::plain("RADIANCE"))
                .control(Group::Quality, "Clamp")
                .span(0.5, 1000.0)
                .logarithmic()
                .first(10.0),
        ),
        /// Fills the air with haze, which shows beams: its optical depth across the model. 0.05 to 0.5 is usual
        pub haze: f32 = 0.0 => of_the_air(
            "haze",
            Form::of(Domain::Number(0.0, 100.0)).control(Group::Environment, "Haze").span(0.0, 5.0).logarithmic(),
        ),
        /// Above 0 the haze glows most when one looks towards a lamp
        pub haze_anisotropy: f32 = 0.4 => of_the_air(
            "haze-anisotropy",
            Form::of(Domain::Number(-0.95, 0.95)).control(Group::Environment, "Haze onwards").centred(),
        ),
    }
}

impl Sampling {
    pub(crate) fn check(&self) -> Result<(), String> {
        Self::SETTINGS.iter().try_for_each(|setting| {
            let value = setting.get(self);
            let refusal = |cause| format!("{} is {value}, which is past its limit: {cause}", setting.name);
            setting.about.form.domain.check(value).map(drop).map_err(refusal)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PixelFilter {
    Box,
    /// Two pixels wide.
    Tent,
}

impl Choice for PixelFilter {
    const OPTIONS: &[(Self, &str, &str)] = &[(Self::Tent, "tent", "Tent"), (Self::Box, "box", "Box")];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Integrator {
    Auto,
    Path,
}

impl Choice for Integrator {
    const OPTIONS: &[(Self, &str, &str)] =
        &[(Self::Auto, "auto", "Auto"), (Self::Path, "path", "Path tracing")];
}
