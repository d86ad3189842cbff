//! Daylight after Preetham, Shirley and Smits, "A Practical Analytic Model for Daylight" (1999).

use std::f32::consts::PI;

use glam::{Mat3, Vec3, Vec4, vec3, vec4};
use serde::{Deserialize, Serialize};

use super::{EnvironmentMap, direction_at, smoothstep};

const LUMINANCE: Vec3 = vec3(0.2126, 0.7152, 0.0722);
const GROUND_ALBEDO: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SunSky {
    /// Above the horizon, from 0 to 90.
    pub elevation_degrees: f32,
    /// 0 puts the sun at +Z, and 90 at +X.
    pub azimuth_degrees: f32,
    /// Haze: 2 is very clear air, and 10 is murky.
    pub turbidity: f32,
}

impl Default for SunSky {
    fn default() -> Self {
        Self { elevation_degrees: 40.0, azimuth_degrees: -20.0, turbidity: 2.5 }
    }
}

impl SunSky {
    pub fn checked(self) -> Result<Self, &'static str> {
        let is_valid = (0.0..=90.0).contains(&self.elevation_degrees)
            && self.azimuth_degrees.is_finite()
            && (2.0..=10.0).contains(&self.turbidity);
        is_valid
            .then_some(self)
            .ok_or("expected an elevation from 0 to 90, an azimuth, and a turbidity from 2 to 10")
    }
}

impl EnvironmentMap {
    /// Sun, sky and ground in their physical proportions, scaled as a camera's light meter would.
    pub fn sky(settings: &SunSky) -> Self {
        const METERED_IRRADIANCE: f32 = 3.6;
        let within = |value: f32, min, max| if value.is_finite() { value.clamp(min, max) } else { min };
        let elevation_degrees = within(settings.elevation_degrees, 0.0, 90.0);
        let turbidity = within(settings.turbidity, 2.0, 10.0);
        let sun = direction_at(within(settings.azimuth_degrees % 360.0, -360.0, 360.0), elevation_degrees);
        let dome = Dome::new(sun, turbidity);
        let sunlight = sun_illuminance_klux(elevation_degrees, turbidity);

        let skylight = Self::from_fn(32, |direction| dome.luminance_kcd(direction)).irradiance(Vec3::Y);
        let ground = (skylight + sunlight * sun.y) * GROUND_ALBEDO / PI;
        let luminance = |to: Vec3| dome.luminance_kcd(to).lerp(ground, smoothstep(0.0, -0.1, to.y));
        let facing_the_sun = Self::from_fn(32, luminance).irradiance(sun) + sunlight;
        let scale = METERED_IRRADIANCE / facing_the_sun.dot(LUMINANCE);
        let mut map = Self::from_fn(512, |direction| scale * luminance(direction));
        map.add_sun(sun, scale * sunlight);
        map
    }

    /// Spreads the irradiance over the few pixels that the disc covers, so that none is lost to the grid.
    fn add_sun(&mut self, sun: Vec3, irradiance: Vec3) {
        const SUN_RADIUS: f32 = 0.00465;
        let pixel_angle = PI / self.height as f32;
        let row = (sun.y.clamp(-1.0, 1.0).acos() / pixel_angle) as usize;
        let rows = row.saturating_sub(3)..(row + 4).min(self.height as usize);
        let coverage: Vec<(usize, f32)> = (rows.start * self.width as usize..rows.end * self.width as usize)
            .map(|index| {
                (
                    index,
                    (0.5 + (SUN_RADIUS - self.direction(index).distance(sun)) / pixel_angle).clamp(0.0, 1.0),
                )
            })
            .collect();
        let solid_angle: f32 =
            coverage.iter().map(|&(index, part)| part * self.pixel_solid_angle(self.direction(index))).sum();
        for (index, part) in coverage {
            self.pixels[index] += irradiance * part / solid_angle;
        }
    }
}

/// Direct sunlight after Rayleigh and aerosol extinction, at one wavelength for each primary.
fn sun_illuminance_klux(elevation_degrees: f32, turbidity: f32) -> Vec3 {
    const ABOVE_THE_AIR_KLUX: f32 = 128.0;
    let wavelengths_um = vec3(0.61, 0.55, 0.465);
    let air_mass =
        1.0 / (elevation_degrees.to_radians().sin() + 0.15 * (3.885 + elevation_degrees).powf(-1.253));
    let rayleigh = 0.008735 * wavelengths_um.powf(-4.08);
    let aerosol = (0.04608 * turbidity - 0.04586) * wavelengths_um.powf(-1.3);
    ABOVE_THE_AIR_KLUX * (-air_mass * (rayleigh + aerosol)).exp()
}

/// Each vector holds the values for luminance Y and the chromaticities x and y.
struct Dome {
    sun: Vec3,
    perez: [Vec3; 5],
    scale: Vec3,
}

impl Dome {
    fn new(sun: Vec3, turbidity: f32) -> Self {
        let perez = [
            (vec3(0.1787, -0.0193, -0.0167), vec3(-1.4630, -0.2592, -0.2608)),
            (vec3(-0.3554, -0.0665, -0.0950), vec3(0.4275, 0.0008, 0.0092)),
            (vec3(-0.0227, -0.0004, -0.0079), vec3(5.3251, 0.2125, 0.2102)),
            (vec3(0.1206, -0.0641, -0.0441), vec3(-2.5771, -0.8989, -1.6537)),
            (vec3(-0.0670, -0.0033, -0.0109), vec3(0.3703, 0.0452, 0.0529)),
        ]
        .map(|(slope, offset)| slope * turbidity + offset);
        let theta = sun.y.clamp(0.0, 1.0).acos();
        let powers = vec4(theta.powi(3), theta.powi(2), theta, 1.0);
        let chromaticity =
            |rows: [Vec4; 3]| rows.iter().fold(0.0, |sum, row| sum * turbidity + row.dot(powers));
        let chi = (4.0 / 9.0 - turbidity / 120.0) * (PI - 2.0 * theta);
        let zenith = vec3(
            (4.0453 * turbidity - 4.9710) * chi.tan() - 0.2155 * turbidity + 2.4192,
            chromaticity([
                vec4(0.00166, -0.00375, 0.00209, 0.0),
                vec4(-0.02903, 0.06377, -0.03202, 0.00394),
                vec4(0.11693, -0.21196, 0.06052, 0.25886),
            ]),
            chromaticity([
                vec4(0.00275, -0.00610, 0.00317, 0.0),
                vec4(-0.04214, 0.08970, -0.04153, 0.00516),
                vec4(0.15346, -0.26756, 0.06670, 0.26688),
            ]),
        );
        let unscaled = Self { sun, perez, scale: Vec3::ONE };
        Self { scale: zenith / unscaled.yxy(Vec3::Y), ..unscaled }
    }

    fn yxy(&self, direction: Vec3) -> Vec3 {
        let [a, b, c, d, e] = self.perez;
        let cos_gamma = direction.dot(self.sun).clamp(-1.0, 1.0);
        // The fit turns pink in the last degrees above the horizon, so those repeat the sky just above.
        let gradation = 1.0 + a * (b / direction.y.max(0.0).hypot(0.12)).exp();
        self.scale * gradation * (1.0 + c * (d * cos_gamma.acos()).exp() + e * cos_gamma * cos_gamma)
    }

    fn luminance_kcd(&self, direction: Vec3) -> Vec3 {
        const RGB_FROM_XYZ: Mat3 = Mat3::from_cols(
            vec3(3.2406, -0.9689, 0.0557),
            vec3(-1.5372, 1.8758, -0.2040),
            vec3(-0.4986, 0.0415, 1.0570),
        );
        let [luminance, x, y] = self.yxy(direction).to_array();
        (RGB_FROM_XYZ * vec3(x, y, 1.0 - x - y) * luminance / y).max(Vec3::ZERO)
    }
}
