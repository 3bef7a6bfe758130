//! What a scene holds, in figures.

use anim_math::Bounds;
use anim_skeleton::PositionChannels;

use crate::tables::curve::{Driver, Motion};
use crate::{Result, Scene};

/// What a scene holds. Automatic staging is no part of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// Nodes, joints included.
    pub nodes: usize,
    /// The joints of all figures, without end sites.
    pub joints: usize,
    /// Each figure's name, and what its position channels are taken to mean.
    pub figures: Vec<(String, PositionChannels)>,
    /// Of all shapes.
    pub triangles: usize,
    /// Around all shapes and joints at time 0.
    pub bounds: Bounds,
    /// In the order of the file.
    pub curves: Vec<CurveSummary>,
    /// In the order of the file.
    pub systems: Vec<SystemSummary>,
}

/// One `[curve]` table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CurveSummary {
    /// What it drives.
    pub path: String,
    /// As the file names it.
    pub kind: String,
    /// How many keys it has; for a fit, how many it came to.
    pub keys: Option<usize>,
    /// A subdivision curve's mask.
    pub mask: Option<anim_curves::Mask>,
}

/// One `[particles]` table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SystemSummary {
    /// Its name.
    pub name: String,
    /// How many particles it starts with.
    pub initial: usize,
    /// Whether they collide with each other.
    pub collides: bool,
}

impl Scene {
    /// Counts what it holds.
    pub fn summary(&self) -> Result<Summary> {
        let (state, hierarchy) = (self.at(0.0)?, &self.parts.hierarchy);
        let joints = hierarchy.characters.iter().flat_map(|character| &character.nodes);
        let (mut bounds, mut triangles) =
            (Bounds::around(joints.clone().map(|id| state.world[id.index()].position())), 0);
        for instance in state.shapes() {
            let corners = instance
                .mesh
                .triangles()
                .as_flattened()
                .iter()
                .map(|&vertex| instance.mesh.positions()[vertex as usize]);
            bounds = bounds.union(Bounds::around(corners.map(|corner| instance.affine.transform_point3(corner))));
            triangles += instance.mesh.triangles().len();
        }
        let curves = self.parts.animator.animations.iter().map(|animation| CurveSummary {
            path: animation.path.clone(),
            kind: animation.kind.clone(),
            keys: match &animation.motion {
                Motion::Rotation(_, times) => Some(times.len()),
                Motion::Numbers(drivers) => drivers
                    .iter()
                    .filter_map(|driver| if let Driver::Keys(_, keys) = driver { Some(keys.len()) } else { None })
                    .max(),
            },
            mask: animation.mask.clone(),
        });
        let systems = self.parts.effects.systems.iter().map(|system| SystemSummary {
            name: system.name.text.clone(),
            initial: system.initial.len(),
            collides: system.table.collide,
        });
        Ok(Summary {
            nodes: hierarchy.listed.len(),
            joints: joints.count(),
            figures: hierarchy
                .characters
                .iter()
                .map(|character| (character.name.text.clone(), character.positions))
                .collect(),
            triangles,
            bounds,
            curves: curves.collect(),
            systems: systems.collect(),
        })
    }
}
