//! Shapes that are turned on a lathe: glasses, bottles and vases.

use std::sync::{Arc, OnceLock};

use anim_document::Item;
use anim_math::Vec2;
use anim_mesh::{Lathe, Mesh};

use crate::Result;
use crate::property::{Quantity, declare, raw, read_numbers, required};

const MOST_POINTS: usize = 10_000;

declare! {
    struct Turned {
        /// The outline that is turned about Y. It is a solid if it starts and ends on the axis, or ends where it starts.
        profile: Profile = raw("a list of `[radius, height]`", read_profile),
    }
}

/// An outline, and the meshes that it makes.
#[derive(Clone, Debug)]
pub struct Profile {
    points: Vec<Vec2>,
    pub(super) usual: Arc<Mesh>,
    fine: OnceLock<Arc<Mesh>>,
}

impl Profile {
    pub(super) fn fine(&self) -> Arc<Mesh> {
        self.fine.get_or_init(|| Arc::new(Lathe::FINE.turn(&self.points))).clone()
    }
}

fn read_profile(item: &Item, key: &str) -> Result<Profile> {
    let point = |item: &Item| match Vec2::from_numbers(&read_numbers(item, key, &["0", "1"], &required())?) {
        point if point.x < 0.0 => Err(item.origin.error(format!("a radius in `{key}` must be at least 0"))),
        point => Ok(point),
    };
    let mut points: Vec<Vec2> =
        item.list(key, "a list of `[radius, height]`")?.iter().map(point).collect::<Result<_>>()?;
    points.dedup();
    if !(2..=MOST_POINTS).contains(&points.len()) {
        return Err(item.origin.error(format!("`{key}` needs at least 2 points, and has a limit of {MOST_POINTS}")));
    }
    // Either way round gives faces that point outwards.
    if points.windows(2).map(|pair| (pair[0].x + pair[1].x) * (pair[1].y - pair[0].y)).sum::<f32>() < 0.0 {
        points.reverse();
    }
    Ok(Profile { usual: Arc::new(Lathe::USUAL.turn(&points)), points, fine: OnceLock::new() })
}
