//! Handles in the picture that move, turn and scale the selection, and the marks of the lamps.

use std::f64::consts::TAU;
use std::sync::Arc;

use candela_document::{Lamp, Node, ObjectEdit};
use candela_scene::Camera;
use egui::{Color32, Id, PointerButton, Pos2, Rect, Response, Shape, Stroke, Ui, Vec2};
use glam::{DAffine3, DQuat, DVec3};

use crate::controls::{Click, Controls, Tab, Tool};
use crate::navigation::{axes, height_at, on_screen};
use crate::nodes::{self, Name};
use crate::state::State;
use crate::ui::arranging::selected_bounds;
use crate::ui::{Reply, theme};

const RADIUS_POINTS: f32 = 80.0;
const GRAB_POINTS: f32 = 9.0;
const MARK_MARGIN_POINTS: f32 = 48.0;
const SNAP_DEGREES: f64 = 15.0;
const AXIS_COLORS: [Color32; 3] =
    [Color32::from_rgb(240, 90, 90), Color32::from_rgb(130, 210, 80), Color32::from_rgb(90, 150, 250)];

#[derive(Clone)]
struct Member {
    name: Name,
    centre: DVec3,
    /// It counts within its groups, which `above` then moves.
    edit: ObjectEdit,
    above: DAffine3,
}

impl Member {
    fn placed_centre(&self) -> DVec3 {
        self.above.transform_point3(self.centre + self.edit.offset)
    }
}

#[derive(Clone)]
enum Subject {
    /// At least one, and the middle of their centres.
    Nodes(Arc<[Member]>, DVec3),
    /// With the place of its mark.
    Lamp(usize, Lamp, DVec3),
}

/// An axis, or none for the handle in the middle.
type Handle = Option<usize>;

/// A drag counts from where it began, so that no error adds up.
#[derive(Clone)]
struct Grab {
    subject: Subject,
    handle: Handle,
    from: Pos2,
}

struct Lens {
    camera: Camera,
    picture: Rect,
}

impl Lens {
    fn project(&self, point: DVec3) -> Option<Pos2> {
        let place = on_screen(&self.camera, point)?.as_vec2() * self.picture.height();
        Some(self.picture.center() + Vec2::new(place.x, place.y))
    }

    /// A lamp usually stands outside the picture. Its mark is then where its beam comes in, within reach.
    fn mark_of(&self, lamp: &Lamp) -> DVec3 {
        let inside = self.picture.shrink(MARK_MARGIN_POINTS.min(self.picture.size().min_elem() / 4.0));
        let shows = |point| self.project(point).is_some_and(|at| inside.contains(at));
        if self.project(lamp.position).is_some_and(|at| self.picture.contains(at)) || !shows(lamp.target) {
            return lamp.position;
        }
        let halve = |(seen, unseen): (DVec3, DVec3), _| match seen.midpoint(unseen) {
            middle if shows(middle) => (middle, unseen),
            middle => (seen, middle),
        };
        (0..24).fold((lamp.target, lamp.position), halve).0
    }

    fn units_per_point(&self, at: DVec3) -> f64 {
        height_at(&self.camera, at) / f64::from(self.picture.height())
    }
}

/// Returns whether the pointer is its own, and so neither steers the camera nor selects.
pub fn show(ui: &Ui, response: &Response, picture: Rect, state: &State, reply: &mut Reply) -> bool {
    let Some(camera) = state.camera(&reply.controls) else { return false };
    let (lens, id) = (Lens { camera, picture }, Id::unique("grab"));
    box_selection(ui, &lens, state, &reply.controls);
    let clicked_a_lamp = mark_lamps(ui, response, &lens, &mut reply.controls);
    // The click that a panel has asked for is wanted on the selection, just where the handles are.
    if reply.controls.click != Click::Select {
        return false;
    }
    let mut grab = ui.data(|data| data.get_temp::<Option<Grab>>(id)).flatten();
    let had_grab = grab.is_some();
    if let Some(tool) = reply.controls.tool
        && let Some(subject) = Subject::selected(state, &reply.controls, &lens)
    {
        let handles = subject.handles(tool, &lens);
        let nearest = |point: Pos2| {
            let distances = handles.iter().map(|(handle, line)| (*handle, distance_to_line(line, point)));
            // The middle lies on every axis, and wins there.
            let near = distances.filter(|(_, distance)| *distance < GRAB_POINTS);
            near.min_by(|a, b| a.0.is_some().cmp(&b.0.is_some()).then(a.1.total_cmp(&b.1)))
                .map(|(handle, _)| handle)
        };
        let is_pressed = response.is_pointer_button_down_on()
            && ui.input(|it| it.pointer.button_pressed(PointerButton::Primary));
        if let Some(from) = ui.input(|input| input.pointer.press_origin()).filter(|_| is_pressed) {
            grab = nearest(from).map(|handle| Grab { subject, handle, from });
        }
        let lit = grab.as_ref().map(|grab| grab.handle).or_else(|| nearest(response.hover_pos()?));
        handles.iter().for_each(|(handle, line)| paint(ui, tool, *handle, line, lit == Some(*handle)));
        if let (Some(grab), Some(to)) = (&grab, response.interact_pointer_pos()) {
            grab.apply(tool, to, &lens, ui.input(|input| input.modifiers.command), &mut reply.controls);
        }
    }
    let has_the_hand = had_grab || grab.is_some() || clicked_a_lamp;
    let held = grab.filter(|_| response.is_pointer_button_down_on());
    ui.data_mut(|data| data.insert_temp(id, held));
    has_the_hand
}

/// The picture outlines one object. A group, or several, get the corners of their box.
fn box_selection(ui: &Ui, lens: &Lens, state: &State, controls: &Controls) {
    let scene =
        state.scene.as_ref().filter(|_| !controls.also_selected.is_empty() && controls.shows_selection());
    let Some((low, high)) = scene.and_then(|scene| selected_bounds(ui.ctx(), scene, controls)) else {
        return;
    };
    let corner = |bits: u8| DVec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), high, low);
    for (from, to) in (0..8).flat_map(|bits| [1, 2, 4].map(|bit| (corner(bits), corner(bits ^ bit)))) {
        if let Some(ends) = lens.project(from).zip(lens.project(from.lerp(to, 0.2))) {
            ui.painter().line_segment(ends.into(), Stroke::new(1.5, theme::ACCENT));
        }
    }
}

/// Returns whether one was clicked.
fn mark_lamps(ui: &Ui, response: &Response, lens: &Lens, controls: &mut Controls) -> bool {
    let mut clicked = None;
    for (index, lamp) in controls.job.scene.edits.lamps.iter().enumerate() {
        let is_selected = controls.selection.lamp == Some(index);
        let shows = controls.layout.shows(Tab::Light) || is_selected && controls.tool.is_some();
        let stroke =
            Stroke::new(1.5, if is_selected { theme::ACCENT } else { Color32::from_white_alpha(170) });
        let [position, target] =
            [lens.mark_of(lamp), lamp.target].map(|point| lens.project(point).filter(|_| shows));
        if let Some(position) = position {
            ui.painter().circle(position, 7.0, Color32::from_black_alpha(120), stroke);
            let is_hit =
                response.interact_pointer_pos().is_some_and(|at| at.distance(position) < GRAB_POINTS);
            clicked = clicked
                .or((is_hit && response.clicked() && controls.click == Click::Select).then_some(index));
        }
        if let Some(target) = target.filter(|_| is_selected) {
            ui.painter().circle_filled(target, 3.0, theme::ACCENT);
            position
                .into_iter()
                .for_each(|position| _ = ui.painter().line_segment([position, target], stroke));
        }
    }
    clicked.inspect(|&lamp| controls.select_lamp(Some(lamp))).is_some()
}

impl Subject {
    fn selected(state: &State, controls: &Controls, lens: &Lens) -> Option<Self> {
        let edits = &controls.job.scene.edits;
        if let Some(index) = controls.selection.lamp {
            let lamp = edits.lamps.get(index)?;
            return Some(Self::Lamp(index, lamp.clone(), lens.mark_of(lamp)));
        }
        let graph = &state.scene.as_ref()?.catalog.graph;
        let member = |node| {
            let (name, above) = (Name::of(graph, node)?, nodes::pose_above(graph, node, edits).transform());
            let centre = match node {
                Node::Object(id) => graph.objects()[id as usize].centre,
                Node::Group(id) => graph.groups()[id as usize].centre,
            };
            Some(Member { edit: name.edit(edits), name, centre, above })
        };
        let members: Arc<[_]> =
            nodes::outermost(graph, &controls.selected_nodes()).into_iter().filter_map(member).collect();
        let middle = members.iter().map(Member::placed_centre).sum::<DVec3>() / members.len() as f64;
        (!members.is_empty()).then_some(Self::Nodes(members, middle))
    }

    fn centre(&self) -> DVec3 {
        match self {
            Self::Nodes(_, centre) | Self::Lamp(.., centre) => *centre,
        }
    }

    /// One object scales along its own axes.
    fn axis(&self, tool: Tool, axis: usize) -> DVec3 {
        match (self, tool) {
            (Self::Nodes(members, _), Tool::Scale) if let [Member { edit, above, .. }] = &members[..] => {
                above.transform_vector3(edit.rotation() * DVec3::AXES[axis]).normalize()
            }
            _ => DVec3::AXES[axis],
        }
    }

    /// Each as a line on screen.
    fn handles(&self, tool: Tool, lens: &Lens) -> Vec<(Handle, Vec<Pos2>)> {
        let centre = self.centre();
        let radius = lens.units_per_point(centre) * f64::from(RADIUS_POINTS);
        let offsets = |axis: usize| match tool {
            Tool::Turn => {
                let start = DVec3::AXES[(axis + 1) % 3];
                (0..=48)
                    .map(|step| {
                        DQuat::from_axis_angle(DVec3::AXES[axis], TAU * f64::from(step) / 48.0) * start
                    })
                    .collect()
            }
            _ => vec![DVec3::ZERO, self.axis(tool, axis)],
        };
        let middle = (tool != Tool::Turn).then(|| (None, vec![DVec3::ZERO; 2]));
        let projected = |(handle, offsets): (Handle, Vec<DVec3>)| {
            let line = offsets.into_iter().map(|offset| lens.project(centre + offset * radius));
            Some((handle, line.collect::<Option<_>>()?))
        };
        // Several objects, each turned its own way, can only be scaled evenly.
        let is_even = tool == Tool::Scale && matches!(self, Self::Nodes(members, _) if members.len() > 1);
        (0..if is_even { 0 } else { 3 })
            .map(|axis| (Some(axis), offsets(axis)))
            .chain(middle)
            .filter_map(projected)
            .collect()
    }
}

impl Grab {
    fn apply(&self, tool: Tool, to: Pos2, lens: &Lens, snaps: bool, controls: &mut Controls) {
        let (centre, drag) = (self.subject.centre(), to - self.from);
        let Some(middle) = lens.project(centre).filter(|_| to != self.from || tool != Tool::Turn) else {
            return;
        };
        let (units, (right, up, forward)) = (lens.units_per_point(centre), axes(&lens.camera));
        let axis = self.handle.map(|axis| self.subject.axis(tool, axis));
        // In lengths of the handle. One that points at the camera would run away.
        let along = axis.map_or(f64::from((drag.x - drag.y) / RADIUS_POINTS), |axis| {
            let handle = lens
                .project(centre + axis * units * f64::from(RADIUS_POINTS))
                .map_or(Vec2::ZERO, |end| end - middle);
            f64::from(drag.dot(handle) / handle.length_sq().max(GRAB_POINTS * GRAB_POINTS))
        });
        let (mut shift, mut turn, mut stretch) = (DVec3::ZERO, None, DVec3::ONE);
        match (tool, axis) {
            (Tool::Move, Some(axis)) => shift = axis * along * units * f64::from(RADIUS_POINTS),
            (Tool::Move, None) => shift = (right * f64::from(drag.x) - up * f64::from(drag.y)) * units,
            (Tool::Turn, axis) => {
                let (axis, clockwise) =
                    (axis.unwrap_or(forward), (to - middle).angle() - (self.from - middle).angle());
                let degrees = f64::from(clockwise).to_degrees() * axis.dot(forward).signum();
                let degrees = if snaps { (degrees / SNAP_DEGREES).round() * SNAP_DEGREES } else { degrees };
                turn = Some(DQuat::from_axis_angle(axis, degrees.to_radians()));
            }
            (Tool::Scale, _) => {
                let is_stretched = |axis| self.handle.is_none_or(|own| own == axis);
                stretch =
                    DVec3::from([0, 1, 2].map(|axis| if is_stretched(axis) { along.exp2() } else { 1.0 }));
            }
        }
        let edits = &mut controls.job.scene.edits;
        match self.subject.clone() {
            Subject::Nodes(members, _) => {
                for member in members.iter() {
                    let (mut edit, above, arm) =
                        (member.edit.clone(), member.above, member.placed_centre() - centre);
                    let swing = turn.unwrap_or_default() * (arm * stretch) - arm;
                    edit.offset += above.inverse().transform_vector3(shift + swing);
                    let outer = above.to_scale_rotation_translation().1.normalize();
                    edit.scale = (edit.scale * stretch)
                        .map(|it| it.clamp(*ObjectEdit::SCALES.start(), *ObjectEdit::SCALES.end()));
                    turn.into_iter()
                        .for_each(|turn| edit.set_rotation(outer.inverse() * turn * outer * edit.rotation()));
                    member.name.set_edit(edits, edit);
                }
            }
            Subject::Lamp(index, mut lamp, _) => {
                lamp.target =
                    turn.map_or(lamp.target, |turn| lamp.position + turn * (lamp.target - lamp.position));
                lamp.position += shift;
                let factor = if along < 0.0 { stretch.min_element() } else { stretch.max_element() };
                lamp.spread_degrees = (lamp.spread_degrees * factor as f32).clamp(0.1, 170.0);
                lamp.size = lamp.size.map(|size| (size * factor as f32).map(|side| side.clamp(1e-6, 1e9)));
                edits.lamps.get_mut(index).into_iter().for_each(|own| *own = lamp.clone());
            }
        }
    }
}

fn paint(ui: &Ui, tool: Tool, handle: Handle, line: &[Pos2], is_lit: bool) {
    let color = if is_lit { theme::WARNING } else { handle.map_or(Color32::WHITE, |axis| AXIS_COLORS[axis]) };
    let (painter, end) = (ui.painter(), line[line.len() - 1]);
    painter.line(line.to_vec(), Stroke::new(4.5, Color32::from_black_alpha(90)));
    painter.line(line.to_vec(), Stroke::new(2.5, color));
    let along = (end - line[0]).normalized();
    match (tool, handle) {
        (Tool::Turn, _) => {}
        (Tool::Move, Some(_)) => {
            let tip = vec![
                end + along * 9.0,
                end - along * 5.0 + along.rot90() * 6.0,
                end - along * 5.0 - along.rot90() * 6.0,
            ];
            painter.add(Shape::convex_polygon(tip, color, Stroke::NONE));
        }
        (Tool::Move, None) => _ = painter.circle_filled(end, 6.0, color),
        (Tool::Scale, _) => _ = painter.rect_filled(Rect::from_center_size(end, Vec2::splat(11.0)), 1, color),
    }
}

fn distance_to_line(line: &[Pos2], point: Pos2) -> f32 {
    let to_segment = |ends: &[Pos2]| {
        let along = ends[1] - ends[0];
        let share = (point - ends[0]).dot(along) / along.length_sq().max(1e-6);
        point.distance(ends[0] + along * share.clamp(0.0, 1.0))
    };
    line.windows(2).map(to_segment).fold(f32::INFINITY, f32::min)
}
