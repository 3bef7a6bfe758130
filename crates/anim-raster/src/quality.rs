//! How well a picture is drawn.

/// The trade between time and looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// One sample a pixel, coarser shadows, and no reflection, refraction, lens or bloom; for a window.
    Draft,
    /// Four samples a pixel, on a rotated grid, shadows that soften with distance, and all that rays find.
    Final,
}
