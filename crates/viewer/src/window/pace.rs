//! How long the window rests between frames while nobody steers, and when it gives up on OpenGL.

use std::time::Duration;

use candela_device::{DeviceId, FaultKind};
use candela_render::{Activity, Cost};

use crate::state::State;

/// Drawing more often would only take time from the render.
const SHORTEST_REST: Duration = Duration::from_millis(50);

/// Launches can wait for a swap, so a display that stays slow must leave the render half of the time.
pub fn rest_after(drawing: Cost) -> Duration {
    drawing.usual().max(SHORTEST_REST)
}

/// The driver takes longer than this to time out a switch of contexts.
const STALL: Duration = Duration::from_secs(2);

/// After an address fault, some cards no longer switch between OpenGL and CUDA in time, for any program.
#[derive(Default)]
pub struct Stalls {
    in_a_row: u32,
}

impl Stalls {
    pub fn record(&mut self, drawing: Duration) {
        self.in_a_row = if drawing > STALL { self.in_a_row + 1 } else { 0 };
    }

    pub fn give_up(&self, state: &State) -> bool {
        let is_on_a_card = state.device.as_ref().is_some_and(|device| device.id != DeviceId::Cpu);
        let mut kinds = state.faults.iter().map(|fault| fault.kind);
        let has_cause =
            kinds.any(|kind| matches!(kind, FaultKind::IllegalAddress | FaultKind::MisalignedAddress));
        // The last good frame stays behind in its texture, so a worker must be there to replace it.
        let is_rendering = is_on_a_card && state.status.activity == Activity::Rendering;
        // Windows lets nothing else draw in a window that OpenGL has had.
        cfg!(unix) && is_rendering && self.are_enough(has_cause)
    }

    /// With no cause, one may be a machine that slept.
    fn are_enough(&self, has_cause: bool) -> bool {
        self.in_a_row >= if has_cause { 1 } else { 2 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opengl_is_given_up_at_one_stall_after_a_fault_and_otherwise_at_two_in_a_row() {
        let mut stalls = Stalls::default();
        let verdicts = [16, 4400, 16, 4400, 4400].map(|millis| {
            stalls.record(Duration::from_millis(millis));
            [true, false].map(|has_cause| u8::from(stalls.are_enough(has_cause)))
        });
        assert_eq!(verdicts, [[0, 0], [1, 0], [0, 0], [1, 0], [1, 1]]);
    }

    #[test]
    fn a_slow_display_lengthens_the_rest_but_one_stall_does_not() {
        let mut drawing = Cost::default();
        let rests = [16, 16, 9000, 16, 4400, 4400, 16].map(|millis| {
            drawing.record(Duration::from_millis(millis));
            rest_after(drawing).as_millis()
        });
        assert_eq!(rests, [50, 50, 50, 50, 50, 4400, 50]);
    }
}
