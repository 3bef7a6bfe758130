//! How well a picture is drawn.

/// The trade between time and looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// One sample a pixel, and coarser shadows whose edges are all alike; for a window.
    Draft,
    /// Four samples a pixel, on a rotated grid, and shadows that soften with distance.
    Final,
}
