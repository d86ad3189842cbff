//! How long the window rests between frames while nobody steers.

use std::time::Duration;

/// Drawing more often would only take time from the render.
const SHORTEST_REST: Duration = Duration::from_millis(50);

/// How long the last two frames took to draw and swap.
#[derive(Default)]
pub struct Pace([Duration; 2]);

impl Pace {
    pub fn record(&mut self, drawing: Duration) {
        self.0 = [self.0[1], drawing];
    }

    /// Launches can wait for a swap, so a display that stays slow must leave the render half of the time.
    pub fn rest(&self) -> Duration {
        self.0[0].min(self.0[1]).max(SHORTEST_REST)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_display_lengthens_the_rest_but_one_stall_does_not() {
        let mut pace = Pace::default();
        let rests = [16, 16, 9000, 16, 4400, 4400, 16].map(|millis| {
            pace.record(Duration::from_millis(millis));
            pace.rest().as_millis()
        });
        assert_eq!(rests, [50, 50, 50, 50, 50, 4400, 50]);
    }
}
