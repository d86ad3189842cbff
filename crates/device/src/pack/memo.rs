//! Keeps the answers that take a pass over a mesh, so that the next edit need not find them again.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use glam::{DMat3, DVec3, Vec3};

use crate::base::locked;

/// A stored mesh, its materials that are clear glass, and how it is stretched.
type GlassOfMesh = (u32, Vec<u32>, [i32; 6]);

#[derive(Debug, Default)]
pub(super) struct Memo {
    /// By stored mesh and the bits of a direction: the least height along it.
    pub lowest: Answers<(u32, [u32; 3]), f32>,
    /// The ids of its panes' triangles.
    pub panes: Answers<GlassOfMesh, Arc<Vec<u32>>>,
    /// By stored part.
    pub shells: Answers<usize, Shell>,
}

/// The sums over some triangles.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shell {
    pub area: f64,
    /// Of their normals, by area. It is zero for a closed surface.
    pub facing: DVec3,
    /// Of each one's middle times its normal, by area. For a closed surface it is the volume times the identity.
    pub moment: DMat3,
    pub low: Vec3,
    pub high: Vec3,
}

/// Those of this edit and of the one before. A drag would otherwise leave one behind at each step.
#[derive(Debug)]
pub(super) struct Answers<K, V>(Mutex<[HashMap<K, V>; 2]>);

impl<K, V> Default for Answers<K, V> {
    fn default() -> Self {
        Self(Mutex::new([HashMap::new(), HashMap::new()]))
    }
}

impl<K: Eq + Hash, V: Clone> Answers<K, V> {
    pub fn begin_edit(&self) {
        let [recent, older] = &mut *locked(&self.0);
        *older = std::mem::take(recent);
    }

    pub fn get(&self, key: K, find: impl FnOnce() -> V) -> V {
        let known = locked(&self.0).iter().find_map(|answers| answers.get(&key).cloned());
        let answer = known.unwrap_or_else(find);
        locked(&self.0)[0].insert(key, answer.clone());
        answer
    }
}
