//! An environment map, with the tables that sample it.

use std::f64::consts::PI;

use bytemuck::Zeroable;
use candela_scene::EnvironmentMap;
use candela_shaders::abi::{DISTRIBUTION_TOTAL, DistributionEntry};
use glam::{Vec3, Vec4};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Packed, PackedHandle, Packer, Result, Section};

/// With less of its light above the mean than this, a map is left to BSDF samples alone.
const LEAST_SAMPLED_SHARE: f64 = 0.02;

pub type PackedEnvironment = Packed<EnvironmentHeader>;
pub type PackedEnvironmentHandle = PackedHandle<EnvironmentHeader>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EnvironmentHeader {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) texels: Section<Vec4>,
    pub(crate) distributions: Section<DistributionEntry>,
    pub(crate) is_sampled: bool,
}

impl PackedEnvironment {
    pub fn new(map: &EnvironmentMap) -> Result<Self> {
        let (width, height) = (map.width as usize, map.height as usize);
        let rows = || map.pixels.par_chunks(width);
        let solid_angles: Vec<_> =
            (0..height).map(|row| (PI * (row as f64 + 0.5) / height as f64).sin()).collect();
        // BSDF samples find dim and even light well enough, so light samples go only to what exceeds the mean
        // (MIS compensation; Karlík et al. 2019).
        let above = |floor: f64| move |pixel: &Vec3| (pixel.as_dvec3().element_sum() - floor).max(0.0);
        let row_weights = |floor| -> Vec<f64> {
            rows()
                .zip(&solid_angles)
                .map(|(row, angle)| row.iter().map(above(floor)).sum::<f64>() * angle)
                .collect()
        };
        let total: f64 = row_weights(0.0).iter().sum();
        let mean = total / (solid_angles.iter().sum::<f64>() * width as f64);
        let weights = row_weights(mean);

        let mut entries = vec![DistributionEntry::zeroed(); height * (width + 1) + height + 1];
        let (over_columns, over_rows) = entries.split_at_mut(height * (width + 1));
        distribute(&weights, over_rows);
        over_columns.par_chunks_mut(width + 1).zip(rows()).for_each(|(entries, row)| {
            distribute(&row.iter().map(above(mean)).collect::<Vec<_>>(), entries);
        });

        let (over_columns, over_rows) = entries.split_at(height * (width + 1));
        let mut packer = Packer::default();
        let texels = packer.add_with(width * height, |texels: &mut [Vec4]| {
            texels.par_chunks_mut(width).zip(rows()).enumerate().for_each(|(y, (texels, row))| {
                let columns = &over_columns[y * (width + 1)..][..width + 1];
                for (x, (texel, pixel)) in texels.iter_mut().zip(row).enumerate() {
                    *texel = pixel.extend(density(over_rows, y) * density(columns, x));
                }
            });
        });
        let is_sampled = weights.iter().sum::<f64>() > LEAST_SAMPLED_SHARE * total;
        let distributions = packer.add(&entries);
        packer.finish(EnvironmentHeader {
            width: map.width,
            height: map.height,
            texels,
            distributions,
            is_sampled,
        })
    }
}

/// The density over [0, 1) that the rounded table really gives an item.
fn density(entries: &[DistributionEntry], item: usize) -> f32 {
    let share = (entries[item + 1].cumulative - entries[item].cumulative) as f32 / DISTRIBUTION_TOTAL as f32;
    share * (entries.len() - 1) as f32
}

/// `entries` is one longer than `weights`. With no weight at all, the last item takes everything.
fn distribute(weights: &[f64], entries: &mut [DistributionEntry]) {
    let (count, total) = (weights.len(), weights.iter().sum::<f64>().max(f64::MIN_POSITIVE));
    let mut before = 0.0;
    for (entry, weight) in entries.iter_mut().zip(weights) {
        entry.cumulative = (before / total * f64::from(DISTRIBUTION_TOTAL)).round() as u32;
        before += weight;
    }
    entries[count].cumulative = DISTRIBUTION_TOTAL;
    let mut item = 0;
    for bucket in 0..=count {
        let first_target = (bucket as u64 * u64::from(DISTRIBUTION_TOTAL)).div_ceil(count as u64) as u32;
        while entries[item + 1].cumulative <= first_target.min(DISTRIBUTION_TOTAL - 1) {
            item += 1;
        }
        entries[bucket].guide = item as u32;
    }
}
