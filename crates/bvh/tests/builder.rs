//! The CPU builder, and the validator that judges it.

mod support;

use std::sync::atomic::{AtomicUsize, Ordering};

use candela_bvh::{Bvh, Effort, Flaw, Primitives, build_boxes, build_triangles};
use candela_shaders::abi::{BvhNode, MAX_BVH_DEPTH, Triangle};
use glam::Vec3;
use support::scenes::{KINDS, Kind, of_kind};
use support::{assert_sound, for_awkward_scenes};

fn build(triangles: &[Triangle], effort: Effort) -> Bvh {
    build_triangles(triangles, effort, &|| false).expect("nothing cancels the build")
}

#[test]
fn quick_trees_are_sound_and_hold_each_triangle_once() {
    for_awkward_scenes(300, |triangles| {
        let bvh = build(triangles, Effort::Quick);
        assert_sound(&bvh, triangles);
        assert_eq!(bvh.leaves.len(), triangles.len());
    });
}

#[test]
fn quality_trees_are_sound_and_keep_to_their_budget() {
    for_awkward_scenes(300, |triangles| {
        let bvh = build(triangles, Effort::Quality);
        assert_sound(&bvh, triangles);
        assert!(bvh.leaves.len() <= triangles.len() * 13 / 10);
    });
}

#[test]
fn trees_over_boxes_are_valid() {
    for_awkward_scenes(150, |triangles| {
        let boxes: Vec<_> =
            triangles.iter().map(|t| (t.a.min(t.b).min(t.c), t.a.max(t.b).max(t.c))).collect();
        let bvh = build_boxes(&boxes);
        assert_eq!(bvh.validate(Primitives::Boxes(&boxes)), Ok(()));
        assert_eq!(bvh.leaves.len(), boxes.len());
    });
}

#[test]
fn large_trees_are_sound_and_the_same_on_any_number_of_threads() {
    for kind in KINDS {
        let triangles = of_kind(kind, 20_000);
        let [alone, together] = [1, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| build(&triangles, Effort::Quality))
        });
        assert_sound(&alone, &triangles);
        assert!(alone.nodes == together.nodes && alone.leaves == together.leaves, "{kind:?}");
    }
}

#[test]
fn no_triangles_give_one_empty_root() {
    let bvh = build(&[], Effort::Quality);
    assert_eq!((bvh.nodes.len(), bvh.sah_cost()), (1, 1.0));
    assert_sound(&bvh, &[]);
}

#[test]
fn cutting_slivers_lowers_the_cost() {
    let triangles = of_kind(Kind::Slivers, 2000);
    let (quick, quality) = (build(&triangles, Effort::Quick), build(&triangles, Effort::Quality));
    assert!(quality.leaves.len() > triangles.len());
    assert!(quality.sah_cost() < quick.sah_cost(), "{} {}", quality.sah_cost(), quick.sah_cost());
}

#[test]
fn a_build_stops_whenever_it_is_cancelled() {
    let triangles = of_kind(Kind::Scattered, 5000);
    let build_until = |limit: usize| {
        let asked = AtomicUsize::new(0);
        let bvh =
            build_triangles(&triangles, Effort::Quality, &|| asked.fetch_add(1, Ordering::Relaxed) >= limit);
        (bvh.is_some(), asked.into_inner())
    };
    let (finished, asked) = build_until(usize::MAX);
    assert!(finished && asked > 3);
    assert!((0..asked).all(|limit| !build_until(limit).0));
}

#[test]
fn a_slot_says_in_which_corner_its_child_lies() {
    let corner = |index: usize| Vec3::from_array([0, 1, 2].map(|axis| (index >> axis & 1) as f32 * 10.0));
    let boxes: Vec<_> =
        (0..64).map(|index| corner(index * 3) + (index / 8) as f32 * 0.1).map(|at| (at, at + 0.1)).collect();
    let root = build_boxes(&boxes).nodes[0];
    assert_eq!(root.cell.x.to_bits() & 0xff, 0xff);
    for (axis, planes) in [root.x, root.y, root.z].iter().enumerate() {
        assert_eq!(planes.low.map(|low| low > 128), std::array::from_fn(|slot| slot >> axis & 1 == 1));
    }
}

#[test]
fn validation_finds_each_kind_of_damage() {
    let triangles = of_kind(Kind::Slivers, 300);
    let flaw = |damage: fn(&mut Bvh)| {
        let mut bvh = build(&triangles, Effort::Quality);
        damage(&mut bvh);
        bvh.validate(Primitives::Triangles(&triangles)).unwrap_err()
    };
    assert!(matches!(flaw(|bvh| bvh.nodes[0].first_child = 0), Flaw::NodeLink(_)));
    assert!(matches!(flaw(|bvh| bvh.nodes.push(bvh.nodes[0])), Flaw::NodeLink(_)));
    assert!(matches!(flaw(|bvh| bvh.leaves.push(0)), Flaw::LeafLink(_)));
    assert!(matches!(flaw(|bvh| bvh.leaves[0] = 300), Flaw::LeafLink(0)));
    assert!(matches!(flaw(|bvh| bvh.nodes[0].cell.z = 0.0), Flaw::Encoding(0)));
    assert!(matches!(flaw(|bvh| bvh.nodes[0].origin.x += bvh.nodes[0].cell.x / 32.0), Flaw::Uncovered(_)));
    // One piece of a triangle that was cut goes missing.
    let lose_piece = |bvh: &mut Bvh| {
        let entry =
            (1..bvh.leaves.len()).find(|&entry| bvh.leaves[..entry].contains(&bvh.leaves[entry])).unwrap();
        bvh.leaves[entry] ^= 1;
    };
    assert!(matches!(flaw(lose_piece), Flaw::Uncovered(_)));
}

#[test]
fn validation_allows_the_deepest_tree_and_no_deeper() {
    let triangles = of_kind(Kind::Identical, 1);
    let chain = |levels: u32| {
        let mut bvh = build(&triangles, Effort::Quick);
        let mut link = bvh.nodes[0];
        let (x, y) = (link.cell.x.to_bits(), link.cell.y.to_bits());
        link.cell.x = f32::from_bits(x | y & 0xff);
        link.cell.y = f32::from_bits((y | 0xffff) + 1);
        bvh.nodes.splice(0..0, (1..levels).map(|first_child| BvhNode { first_child, ..link }));
        bvh.validate(Primitives::Triangles(&triangles))
    };
    assert_eq!(chain(MAX_BVH_DEPTH), Ok(()));
    assert_eq!(chain(MAX_BVH_DEPTH + 1), Err(Flaw::TooDeep(MAX_BVH_DEPTH as usize)));
}
