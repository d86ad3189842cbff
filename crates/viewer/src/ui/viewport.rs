//! The picture, and the hand on it.

use egui::emath::GuiRounding;
use egui::{
    Color32, Context, Id, PointerButton, Pos2, Rect, Response, Sense, Stroke, TextureId, Ui, Vec2, pos2,
};
use glam::DVec2;

use super::{Reply, theme};
use crate::action::Action;
use crate::navigation::Move;
use crate::state::State;

/// Scrolling this far, about five notches of a wheel, zooms by a factor of e.
const SCROLL_POINTS_PER_E: f32 = 260.0;

pub fn show(ui: &mut Ui, viewport: Rect, state: &State, picture: TextureId, reply: &mut Reply) {
    let scale = ui.pixels_per_point();
    let viewport = viewport.round_to_pixels(scale);
    let room_px = (viewport.size() * scale).round().max(Vec2::splat(1.0));
    reply.controls.viewport_px = Some([room_px.x as u32, room_px.y as u32]);
    let response = ui.interact(viewport, Id::unique("viewport"), Sense::CLICK | Sense::DRAG);
    let (Some(size), Some(_)) = (state.image_size(), state.shown) else { return };

    // One pixel of the image is one of the screen, unless a fixed size does not fit.
    let image_px = Vec2::new(size[0] as f32, size[1] as f32);
    let shown_px = (image_px * (room_px / image_px).min_elem().min(1.0)).round();
    let rect =
        Rect::from_min_size(viewport.min + ((room_px - shown_px) / 2.0).floor() / scale, shown_px / scale);
    ui.painter().image(picture, rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
    ui.data_mut(|data| data.insert_temp(picture_id(), rect));

    steer(ui, &response, rect.height(), state, reply);
    let tracing = state.controls.layout.is_developing() || ui.input(|input| input.modifiers.command);
    if let Some(point) = response.interact_pointer_pos().filter(|&point| rect.contains(point))
        && tracing
        && response.clicked()
    {
        let pixel = ((point - rect.min) / rect.size() * image_px).min(image_px - Vec2::splat(1.0));
        reply.actions.push(Action::TracePixel { pixel: [pixel.x as u32, pixel.y as u32], sample: 0 });
    }
    for [x, y] in marked_pixels(state) {
        let centre = rect.min + Vec2::new(x as f32 + 0.5, y as f32 + 0.5) / image_px * rect.size();
        ui.painter().circle_stroke(centre, 9.0, Stroke::new(3.5, Color32::BLACK));
        ui.painter().circle_stroke(centre, 9.0, Stroke::new(1.5, theme::ACCENT));
    }
}

/// Left, top, width and height of the picture within the window, as it was last drawn.
pub fn picture_rect_px(context: &Context) -> Option<[u32; 4]> {
    let rect = context.data(|data| data.get_temp::<Rect>(picture_id()))? * context.pixels_per_point();
    Some([rect.left(), rect.top(), rect.width(), rect.height()].map(|value| value.round() as u32))
}

fn picture_id() -> Id {
    Id::unique("picture")
}

fn steer(ui: &Ui, response: &Response, picture_height: f32, state: &State, reply: &mut Reply) {
    let delta = response.drag_delta() / picture_height;
    if delta != Vec2::ZERO {
        let drag = DVec2::new(delta.x.into(), delta.y.into());
        let orbits = response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift);
        reply.move_camera(state, if orbits { Move::Orbit(drag) } else { Move::Pan(drag) });
    }
    let zoom =
        ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / SCROLL_POINTS_PER_E).exp());
    if response.hovered() && zoom != 1.0 {
        reply.move_camera(state, Move::Zoom(zoom.into()));
    }
}

/// One pixel is too small to find, so a ring marks those that an open panel speaks of.
fn marked_pixels(state: &State) -> impl Iterator<Item = [u32; 2]> {
    let layout = &state.controls.layout;
    let traced = state.pixel_trace.iter().flatten().filter(|_| layout.pixel_trace).map(|trace| trace.pixel);
    let faulty =
        state.selected_fault().filter(|_| layout.failures).and_then(|fault| fault.exception.as_ref()?.pixel);
    traced.chain(faulty)
}
