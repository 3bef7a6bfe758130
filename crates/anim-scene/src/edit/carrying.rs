//! Putting down and throwing what a parent constraint holds.

use anim_document::{edits, split_path};

use super::draft::{Draft, child};
use super::{Keyframe, refusal};
use crate::Result;

/// The kilograms of a thrown thing for each cubic metre of its bounds. A ball then floats.
const DENSITY: f32 = 250.0;

impl Draft<'_> {
    pub(super) fn let_go(&mut self, table: &str, is_thrown: bool, time: f64) -> Result<()> {
        let id = self.frame(table)?;
        let hierarchy = self.scene.hierarchy();
        let begun = self.scene.constraints_on(id).filter(|hold| hold.span.is_some_and(|[start, _]| start <= time));
        let Some(hold) = begun.last() else {
            let error = refusal(format!("nothing has picked `{}` up by this time", hierarchy.name_of(id)));
            return Err(error.with_help("select it, then with Shift what is to hold it, and choose Pick up"));
        };
        let when = edits::number(Keyframe::tidy_time(time));
        self.set(&["constraint", hold.name, "end"].map(str::to_owned), &when);
        let Some(node) = hierarchy.node(id).filter(|node| is_thrown || node.body.is_some()) else { return Ok(()) };
        let body = child(&split_path(table), "body");
        if node.body.is_none() {
            let state = self.scene.keyed_at(time)?;
            let volume = state
                .shape_of(id, state.world(id).affine)
                .map(|own| own.mesh.bounds().size().element_product() * own.affine.matrix3.determinant().abs());
            let mass = volume.map_or(1.0, |volume| f64::from(DENSITY * volume).max(1e-3));
            self.set(&body, &format!("{{ mass = {} }}", edits::number((mass * 1e3).round() / 1e3)));
        }
        self.set(&child(&body, "release"), &when);
        self.give_weight_and_floor(&[hierarchy.name_of(id).to_owned()])
    }
}
