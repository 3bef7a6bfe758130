//! What a drag in the viewport does, and where that can look from.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tool {
    #[default]
    Move,
    Rotate,
    Scale,
    Reach,
    Cage,
}

impl Tool {
    /// The key of a node's table that it changes.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Move | Self::Cage => "position",
            Self::Rotate | Self::Reach => "rotation",
            Self::Scale => "scale",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Front,
    Right,
    Top,
    /// Across from wherever it looks from now.
    Opposite,
}
