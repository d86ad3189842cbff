//! Cuts a side of an image into overlapping windows, which a denoiser can take one by one and leave no seam.

use std::ops::Range;

/// OIDN's largest network sees 101 pixels to each side, and the built-in filter 65.
pub(crate) const MARGIN: u32 = 128;
/// A network halves its input several times, so it answers alike only for windows that lie this far apart.
const ALIGNMENT: u32 = 32;
/// About. It bounds a denoiser's memory.
const LONGEST_WINDOW: u32 = 2304;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Span {
    pub window: Range<u32>,
    /// The part that it answers for.
    pub core: Range<u32>,
}

/// All windows have one length, so that a network is set up once. A window is never cut again.
pub(crate) fn spans(side: Range<u32>, margin: u32) -> Vec<Span> {
    let len = side.len() as u32;
    if len < LONGEST_WINDOW + ALIGNMENT {
        return vec![Span { window: side.clone(), core: side }];
    }
    let inner = len - len % ALIGNMENT - 2 * margin;
    let count = inner.div_ceil(LONGEST_WINDOW - 2 * margin);
    let step = inner.div_ceil(count).next_multiple_of(ALIGNMENT);
    let window = step + 2 * margin + len % ALIGNMENT;
    let border = |index| match index {
        0 => side.start,
        _ if index == count => side.end,
        _ => side.start + index * step + margin,
    };
    let span = |index: u32| {
        let start = side.start + (index * step).min(len - window);
        Span { window: start..start + window, core: border(index)..border(index + 1) }
    };
    (0..count).map(span).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cores_tile_every_side_with_their_margins_around_them() {
        for (len, margin) in (1..=crate::MAX_IMAGE_SIDE).flat_map(|len| [(len, 0), (len, MARGIN)]) {
            let (side, mut reach) = (7..7 + len, 7);
            let all = spans(side.clone(), margin);
            for Span { window, core } in &all {
                assert!(core.start == reach && !core.is_empty() && window.end <= side.end, "{len}");
                assert!(window.start <= core.start.saturating_sub(margin).max(side.start), "{len}");
                assert!(window.end >= (core.end + margin).min(side.end), "{len}");
                assert!((window.start - side.start) % ALIGNMENT == 0 && window.len() == all[0].window.len());
                assert_eq!(spans(window.clone(), MARGIN).len(), 1, "{len}");
                reach = core.end;
            }
            assert_eq!(reach, side.end);
        }
    }
}
