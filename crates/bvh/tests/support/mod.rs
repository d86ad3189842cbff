//! What every builder's trees must satisfy. The device's builder is tested with this module too.

pub mod scenes;
mod tracing;

use candela_bvh::{Bvh, Primitives};
use candela_shaders::abi::Triangle;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestRng, TestRunner};

pub fn seeded_rng(seed: u64) -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, bytemuck::bytes_of(&[seed; 4]))
}

/// Panics unless the tree is valid and finds the same hits as testing every triangle.
pub fn assert_sound(bvh: &Bvh, triangles: &[Triangle]) {
    assert_eq!(bvh.validate(Primitives::Triangles(triangles)), Ok(()));
    let mut rng = seeded_rng(1);
    for _ in 0..triangles.len().min(48) {
        let ray = tracing::Ray::towards(&triangles[rng.random_range(0..triangles.len())], &mut rng);
        assert_eq!(ray.traverse(bvh, triangles), ray.brute_force(triangles), "{ray:?}");
    }
}

/// Calls `check` with seeded mixtures of awkward triangles, and shrinks one that makes it panic.
pub fn for_awkward_scenes(cases: u32, check: impl Fn(&[Triangle])) {
    let config =
        Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&prop::collection::vec(scenes::any_part(), 0..4), |parts| {
        check(&scenes::assemble(&parts));
        Ok(())
    });
    outcome.expect("every scene passes");
}
