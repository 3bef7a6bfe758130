//! What a pose needs from other times: gaits, the planes that limbs bend in, grips and skins. Each follows from the model
//! alone, and is found when it is first needed.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use anim_document::split_path;
use anim_math::Vec3;
use anim_skeleton::{JointId, Part};

use super::Model;
use super::posing::Posing;
use crate::property::Values;
use crate::rigging::{Grip, Stride};
use crate::{Placed, PropertyId, Result, Results};

/// The times at which a goal is looked at, to find the plane that it moves in.
const SAMPLES: u8 = 16;

/// Clones share what has been found.
type Found<T> = Arc<OnceLock<Result<T>>>;

#[derive(Clone, Debug, Default)]
pub(super) struct Derived {
    strides: Found<Arc<[Stride]>>,
    known: Found<Known>,
    skins: Found<Arc<BTreeMap<JointId, Part>>>,
}

/// Each list is by its steps' indices, and is empty while it is being found.
#[derive(Clone, Debug, Default)]
pub(super) struct Known {
    pub(super) strides: Arc<[Stride]>,
    pub(super) hinges: Arc<[Vec3]>,
    pub(super) grips: Arc<[Option<Grip>]>,
}

/// Two threads may both find it, and find the same. To wait instead could deadlock a pool whose threads steal work.
fn found<T: Clone>(cell: &Found<T>, find: impl FnOnce() -> Result<T>) -> Result<T> {
    let value = cell.get().cloned().unwrap_or_else(find);
    cell.get_or_init(|| value).clone()
}

impl Model {
    /// Drops what a change to a number's own value, or else to its curve, may have changed.
    pub(super) fn forget(&mut self, id: PropertyId, is_own_value: bool) {
        let path = split_path(self[id].path());
        let hierarchy = self.hierarchy();
        let skins = &self.parts.skins;
        let is_layered = self
            .parts
            .rigging
            .walks
            .iter()
            .any(|walk| hierarchy.characters[walk.character].performance.weights().next().is_some());
        let is_bound = path
            .get(..2)
            .and_then(|table| hierarchy.frame_of(table))
            .is_some_and(|frame| skins.frames.contains(&frame));
        let rebinds = (is_bound && is_own_value) || skins.bindings.values().any(|own| own.time.is_some());
        let old = std::mem::take(&mut self.derived);
        if !(is_layered || path[0] == "figure") {
            self.derived.strides = old.strides;
        }
        if !rebinds {
            self.derived.skins = old.skins;
        }
    }

    /// All that a pose at `time` needs.
    pub(super) fn known(&self, time: f64, results: &Results) -> Result<Known> {
        let keyed = Results::default();
        let mut known = found(&self.derived.known, || {
            let mut known = Known { strides: found(&self.derived.strides, || self.strides())?, ..Known::default() };
            known.hinges = self.hinges(&known)?;
            if !self.scopes.holds_results {
                self.take_grips(&mut known, self.duration(), &keyed)?;
            }
            Ok(known)
        })?;
        if self.scopes.holds_results {
            self.take_grips(&mut known, time.max(0.0), results)?;
        }
        Ok(known)
    }

    fn strides(&self) -> Result<Arc<[Stride]>> {
        let (results, known) = Default::default();
        let values = Values::unanimated(&self.registry);
        let stride = |walk: &crate::rigging::Walk| {
            let character = &self.hierarchy().characters[walk.character];
            Stride::new(character, values.get(character.table.scale), self.duration(), |time| {
                let posing = Posing::new(self, &results, &known);
                self.animator.performed(character, time, &values, &|probe, time| posing.probe(probe, time))
            })
        };
        self.parts.rigging.walks.iter().map(stride).collect()
    }

    /// For each goal with a limb, the normal of the plane that best holds that and the goal through the scene, in the frame
    /// of the limb's top. No pose by itself could tell, as a straight limb and a point on its line lie in many planes.
    fn hinges(&self, known: &Known) -> Result<Arc<[Vec3]>> {
        let goals = &self.goals().goals;
        let results = Results::default();
        let mut normals = vec![Vec::new(); goals.len()];
        for sample in (0..SAMPLES).filter(|_| !self.scopes.limbs.steps.is_empty()) {
            let mut posing = Posing::new(self, &results, known);
            posing.has_goals = false;
            // A time at which a formula fails is for the pose at that time to report.
            let Ok(posed) =
                posing.pose(&self.scopes.limbs, self.duration() * (f64::from(sample) + 0.5) / f64::from(SAMPLES))
            else {
                continue;
            };
            for (goal, normals) in goals.iter().zip(&mut normals) {
                let Some(top) = goal.limb.map(|top| posed.placed.world(top)) else { continue };
                let line = (posed.placed.world(goal.table.node).position() - top.position()).normalize_or_zero();
                let way =
                    (posed.placed.point(goal.table.parent, goal.table.position) - top.position()).normalize_or_zero();
                // Where it stays in line, any plane will do: X for a leg, and Z for an arm.
                let usual = if line.x.abs() > 0.7 { Vec3::Z } else { Vec3::X };
                normals.push((line.cross(way) + usual * 1e-6, top.rotation));
            }
        }
        let mean = |normals: Vec<(Vec3, anim_math::Rotation)>| {
            let Some(&(surest, frame)) = normals.iter().max_by(|a, b| a.0.length().total_cmp(&b.0.length())) else {
                return Vec3::Z;
            };
            let guide = frame.inverse() * surest * surest[surest.abs().max_position()].signum();
            let own = normals.iter().map(|(normal, frame)| frame.inverse() * *normal);
            own.map(|normal| normal * normal.dot(guide).signum()).sum::<Vec3>().normalize_or(Vec3::Z)
        };
        Ok(normals.into_iter().map(mean).collect())
    }

    /// Goes through the starts and the ends of parent constraints up to a time, posing each with the grips of those before.
    fn take_grips(&self, known: &mut Known, until: f64, results: &Results) -> Result<()> {
        let constraints = &self.parts.rigging.constraints;
        let spans = constraints.iter().enumerate().filter_map(|(index, own)| Some((index, own.span()?)));
        let mut moments: Vec<(f64, bool, usize)> = spans
            .flat_map(|(index, [start, end])| {
                [(if start.is_finite() { start } else { end.min(0.0) }, false, index), (end, true, index)]
            })
            .filter(|moment| moment.0 <= until)
            .collect();
        moments.sort_by(|a, b| a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        let mut grips = vec![None; constraints.len()];
        for batch in moments.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            known.grips = grips.as_slice().into();
            let posed = Posing::new(self, results, known).pose(&self.scopes.held, batch[0].0)?;
            let (pose, values) = (posed.placed.pose(), &posed.placed.values);
            for &(_, _, index) in batch {
                grips[index] = Some(match grips[index] {
                    None => constraints[index].take_hold(self.hierarchy(), pose, values),
                    Some(grip) => constraints[index].let_go(grip, posed.keyed[index], self.hierarchy(), pose, values),
                });
            }
        }
        known.grips = grips.into();
        Ok(())
    }

    /// The shapes that have a `skin`, by their nodes. Their meshes are in the world, and their bones are the scene's frames.
    pub fn skins(&self) -> Result<Arc<BTreeMap<JointId, Part>>> {
        found(&self.derived.skins, || {
            let mut parts = BTreeMap::new();
            for (&node, binding) in &self.parts.skins.bindings {
                let pose = match binding.time {
                    Some(time) => self.keyed_at(time)?.placed,
                    None => {
                        let values = Values::unanimated(&self.registry);
                        let pose = self.hierarchy().pose(&self.scopes.whole.subtree, &values);
                        Placed::new(0.0, values, pose)
                    }
                };
                parts.extend(binding.bind(self.hierarchy(), &pose)?.map(|part| (node, part)));
            }
            Ok(Arc::new(parts))
        })
    }
}
