use earcut::Earcut;
use glam::{DVec2, DVec3};

use super::{Corner, Style, Triangle};

/// Cuts polygons, concave ones too, into triangles. It keeps its buffers from one polygon to the next.
#[derive(Default)]
pub(crate) struct Triangulator {
    earcut: Earcut<f64>,
    outline: Vec<DVec2>,
    ears: Vec<u32>,
}

impl Triangulator {
    /// Appends those triangles of a polygon with three or more corners that have an area.
    pub fn add(&mut self, corners: &[Corner], style: Style, positions: &[DVec3], out: &mut Vec<Triangle>) {
        let point = |index: usize| positions[corners[index].position as usize];
        let mut emit = |indices: [usize; 3]| {
            if has_area(indices.map(point)) {
                out.push(Triangle { corners: indices.map(|index| corners[index]), style });
            }
        };
        let fan_normal = |index: usize| (point(index) - point(0)).cross(point(index + 1) - point(0));
        let fan = 1..corners.len() - 1;
        if corners.len() == 3 {
            return emit([0, 1, 2]);
        }
        let normal: DVec3 = fan.clone().map(fan_normal).sum();
        if fan.clone().all(|index| fan_normal(index).dot(normal) > 0.0) {
            return fan.for_each(|index| emit([0, index, index + 1]));
        }
        if corners.len() == 4 {
            return [[1, 2, 3], [1, 3, 0]].into_iter().for_each(emit);
        }
        let Some(normal) = normal.try_normalize() else {
            return fan.for_each(|index| emit([0, index, index + 1]));
        };

        // Dropping an axis, unlike turning the plane, keeps points that are in line exactly so.
        let axis = normal.abs().max_position();
        let project = |offset: DVec3| DVec2::new(offset[(axis + 1) % 3], offset[(axis + 2) % 3]);
        self.outline.clear();
        self.outline.extend((0..corners.len()).map(|index| project(point(index) - point(0))));
        if is_tangled(&self.outline) {
            return fan.for_each(|index| emit([0, index, index + 1]));
        }
        self.earcut.earcut(self.outline.iter().map(DVec2::to_array), &[], &mut self.ears);
        for ear in self.ears.as_chunks::<3>().0 {
            let [a, b, c] = ear.map(|index| index as usize);
            let turn = (self.outline[b] - self.outline[a]).perp_dot(self.outline[c] - self.outline[a]);
            emit(if turn * normal[axis] >= 0.0 { [a, b, c] } else { [a, c, b] });
        }
    }
}

/// Whether a long outline crosses or retraces itself again and again. It then has no inside to speak of,
/// and the search for one takes cubic time.
fn is_tangled(outline: &[DVec2]) -> bool {
    const SHORT: usize = 64;
    const SLIPS: usize = 16;
    if outline.len() <= SHORT {
        return false;
    }
    let ends = outline.iter().zip(outline.iter().cycle().skip(1));
    let mut edges: Vec<[DVec2; 2]> =
        ends.filter(|(from, to)| from != to).map(|(&from, &to)| [from, to]).collect();
    let left = |edge: &[DVec2; 2]| edge[0].x.min(edge[1].x);
    edges.sort_unstable_by(|a, b| left(a).total_cmp(&left(b)));
    let separates = |[from, to]: [DVec2; 2], [a, b]: [DVec2; 2]| {
        (to - from).perp_dot(a - from) * (to - from).perp_dot(b - from) < 0.0
    };
    let mut slips = edges.iter().enumerate().flat_map(|(index, &edge)| {
        let beside =
            edges[index + 1..].iter().take_while(move |other| left(other) <= edge[0].x.max(edge[1].x));
        beside.filter(move |&&other| edge == other || separates(edge, other) && separates(other, edge))
    });
    slips.nth(SLIPS).is_some()
}

/// False also where rounding alone keeps three points out of line.
pub(crate) fn has_area([a, b, c]: [DVec3; 3]) -> bool {
    let size = |vector: DVec3| vector.abs().max_element();
    let (ab, ac) = (b - a, c - a);
    let edges = size(ab) + size(ac);
    size(ab.cross(ac)) > 4.0 * f64::EPSILON * (size(a) + edges) * edges
}
