//! A material on its way from the library to a part.

use egui::{DragAndDrop, Id, LayerId, Order, Rect, Response, Ui, Vec2, vec2};

use super::library;
use crate::action::Action;
use crate::controls::Click;
use crate::dressing::Finish;
use crate::state::State;
use crate::subject::Subject;
use crate::ui::Reply;

pub fn show(ui: &Ui, response: &Response, picture: Rect, state: &State, reply: &mut Reply) {
    let (Some(finish), Some(hand)) =
        (DragAndDrop::payload::<Finish>(ui.ctx()), ui.ctx().pointer_latest_pos())
    else {
        return;
    };
    let painter = ui.ctx().layer_painter(LayerId::new(Order::Tooltip, Id::unique("in hand")));
    let square = Rect::from_min_size(hand + vec2(10.0, 10.0), Vec2::splat(48.0));
    library::paint(&painter, square, &Subject::Material(finish.edit.clone()), state);
    if !picture.contains(hand) || !response.contains_pointer() {
        return;
    }
    let place = ((hand - picture.min) / picture.size()).into();
    if ui.input(|input| input.pointer.any_released()) {
        let to_all = ui.input(|input| input.modifiers.shift);
        reply.actions.push(Action::DropMaterial { place, finish: Finish::clone(&finish), to_all });
    } else if ui.input(|input| input.pointer.delta() != Vec2::ZERO) {
        // Its outline tells which part would get it.
        reply.actions.push(Action::Pick { place, click: Some(Click::Select) });
    }
}
