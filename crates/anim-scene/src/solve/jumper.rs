//! `[jumper]`: from nodes and their shapes to a planar chain, and back.

use std::f64::consts::TAU;

use anim_math::glam::DVec2;
use anim_math::{DVec3, Rotation, Transform, Vec3};
use anim_skeleton::JointId;
use anim_spacetime::{Constraint, Contact, Jump, Link};

use super::stage::Stage;
use super::{Answer, Desk, Task, failure};
use crate::property::{Name, Values};
use crate::scene::Hierarchy;
use crate::tables::task::Jumper;
use crate::{Result, Scene, State};

/// The directions in which a link's outline is found, and the points on it for each length of the whole chain.
const DIRECTIONS: u32 = 16;
const POINTS_IN_A_LENGTH: f64 = 20.0;

#[derive(Debug)]
pub(crate) struct JumpTask {
    pub(crate) table: Jumper,
}

/// The pose from which a jumper's angles are measured.
#[derive(Clone, Debug, Default)]
pub(super) struct Rest {
    /// Of each link, about Z.
    degrees: Vec<f64>,
    /// The first node's origin, from the middle of its sole.
    origin: DVec2,
}

/// What the shapes of a link add up to, about a point.
#[derive(Default)]
struct Solid {
    volume: f64,
    first_moment: DVec2,
    /// About Z.
    second_moment: f64,
    points: Vec<DVec2>,
    /// The farthest that it reaches along Z.
    half_width: f64,
}

impl Solid {
    /// Each triangle is the base of a tetrahedron whose tip is `origin`. `plane` is the chain's Z.
    fn add(&mut self, shape: &anim_raster::Instance, origin: Vec3, plane: f32) {
        let points: Vec<DVec3> = shape
            .mesh
            .positions()
            .iter()
            .map(|&point| (shape.affine.transform_point3(point) - origin).as_dvec3())
            .collect();
        let is_closed = shape.mesh.open_edge().is_none();
        let sign = f64::from((shape.mesh.volume() * shape.affine.matrix3.determinant()).signum());
        for [a, b, c] in shape
            .mesh
            .triangles()
            .iter()
            .filter(|_| is_closed)
            .map(|corners| corners.map(|vertex| points[vertex as usize]))
        {
            let (volume, [a, b, c]) = (sign * a.dot(b.cross(c)) / 6.0, [a, b, c].map(DVec3::truncate));
            self.volume += volume;
            self.first_moment += (a + b + c) * (volume / 4.0);
            self.second_moment += (a.dot(a + b) + b.dot(b + c) + c.dot(c + a)) * (volume / 10.0);
        }
        let depth = f64::from(origin.z - plane);
        self.half_width = points.iter().map(|point| (point.z + depth).abs()).fold(self.half_width, f64::max);
        self.points.extend(points.into_iter().map(DVec3::truncate));
    }

    /// Points round its convex hull, at most `gap` apart.
    fn outline(&self, gap: f64) -> Vec<DVec2> {
        let farthest = |step: u32| {
            let (sin, cos) = libm::sincos(TAU * (f64::from(step) + 0.1) / f64::from(DIRECTIONS));
            self.points
                .iter()
                .copied()
                .max_by(|a, b| a.dot(DVec2::new(cos, sin)).total_cmp(&b.dot(DVec2::new(cos, sin))))
        };
        let mut corners: Vec<DVec2> = (0..=DIRECTIONS).filter_map(|step| farthest(step % DIRECTIONS)).collect();
        corners.dedup_by(|a, b| a.distance(*b) < 1e-3 * gap);
        let side = |ends: &[DVec2]| {
            let (from, to, count) = (ends[0], ends[1], (ends[0].distance(ends[1]) / gap).ceil().min(64.0));
            (0..count as u32).map(move |step| from.lerp(to, f64::from(step) / count))
        };
        corners.windows(2).flat_map(side).collect()
    }
}

impl JumpTask {
    pub(super) fn new(name: &Name, table: Jumper, hierarchy: &Hierarchy) -> Result<Self> {
        let (joints, mut parent) = (hierarchy.skeleton.joints(), None);
        for link in &table.links {
            let joint = &joints[link.node.index()];
            if joint.parent != parent.replace(link.node) {
                let error =
                    name.origin.error(format!("`{}` is not in its place in the chain of `{}`", joint.name, name.text));
                return Err(error.with_help("each link hangs from the one before, and the first from nothing"));
            }
        }
        if table.links.len() < 2 || table.contacts.len() < 2 {
            return Err(name
                .origin
                .error("a jumper needs at least two `links`, and two `contacts`: one to leave and one to land on"));
        }
        if table.contacts.iter().any(|contact| contact.position.z != table.contacts[0].position.z) {
            return Err(name.origin.error("a jumper moves in a plane, so all its contacts must have one Z"));
        }
        Ok(Self { table })
    }

    fn solids(&self, state: &State<'_>) -> Vec<Solid> {
        let (skeleton, links) = (&state.scene.parts.hierarchy.skeleton, &self.table.links);
        let mut solids: Vec<Solid> = links.iter().map(|_| Solid::default()).collect();
        for node in skeleton.ids() {
            let owner = skeleton.ancestry(node).find_map(|above| links.iter().position(|link| link.node == above));
            if let Some((owner, shape)) =
                owner.and_then(|owner| Some((owner, state.shape_of(node, state.world[node.index()].affine)?)))
            {
                let [origin, foot] = [owner, 0].map(|link| state.world[links[link].node.index()].position());
                solids[owner].add(&shape, origin, foot.z);
            }
        }
        solids
    }

    fn chain(&self, state: &State<'_>, name: &Name) -> Result<(Jump, Rest)> {
        let (hierarchy, table, solids) = (&state.scene.parts.hierarchy, &self.table, self.solids(state));
        let origin = |node: JointId| state.world[node.index()].position().as_dvec3().truncate();
        let reach = |solid: &Solid| solid.points.iter().map(|point| point.length()).fold(0.0, f64::max);
        let gap = solids.iter().map(reach).sum::<f64>() / POINTS_IN_A_LENGTH;
        let lowest = solids[0].points.iter().map(|point| point.y).fold(f64::INFINITY, f64::min);
        let sole = solids[0].points.iter().filter(|point| point.y < lowest + 0.02 * gap).map(|point| point.x);
        let [heel, toe] = [sole.clone().fold(f64::INFINITY, f64::min), sole.fold(f64::NEG_INFINITY, f64::max)];

        let (mut rest, mut links) =
            (Rest { origin: -DVec2::new(heel.midpoint(toe), lowest), ..Rest::default() }, Vec::new());
        let mut below = origin(table.links[0].node) - rest.origin;
        for (index, (own, solid)) in table.links.iter().zip(&solids).enumerate() {
            let (joint, node) = (&hierarchy.skeleton.joints()[own.node.index()].name, hierarchy.node(own.node));
            let degrees =
                node.map_or([0.0; 3], |node| [0, 1, 2].map(|axis| state.number(node.place.rotation.id(axis))));
            if degrees[..2] != [0.0; 2] {
                return Err(name
                    .origin
                    .error(format!("`{joint}` is turned about X or Y, and a jumper's links turn only about Z")));
            } else if !(solid.volume > 0.0 && solid.volume.is_finite()) {
                return Err(name
                    .origin
                    .error(format!("`{joint}` needs a solid shape, on it or hanging from it, to carry its mass")));
            }
            let (shift, center) =
                (if index == 0 { rest.origin } else { DVec2::ZERO }, solid.first_moment / solid.volume);
            let inertia = own.mass * (solid.second_moment / solid.volume - center.length_squared()).max(0.0);
            let hinge = origin(own.node) - shift;
            let mut link = Link::new(hinge - std::mem::replace(&mut below, hinge), own.mass, center + shift, inertia);
            (link.outline, link.strength) =
                (solid.outline(gap).into_iter().map(|point| point + shift).collect(), own.max_torque);
            if let Some(limits) =
                node.and_then(|node| node.dof.as_ref()?.z).map(|limits| state.get(limits)).filter(|_| index > 0)
            {
                link.limits = (f64::from(*limits.start()) - degrees[2]).to_radians()
                    ..=(f64::from(*limits.end()) - degrees[2]).to_radians();
            }
            if !link.limits.contains(&0.0) {
                return Err(name
                    .origin
                    .error(format!("`{joint}` starts at {} degrees, outside its `dof`", degrees[2])));
            }
            links.push(link);
            rest.degrees.push(degrees[2]);
        }
        let contacts = table.contacts.iter().map(|own| {
            let mut contact = Contact::new(own.from..=own.to, own.position.as_dvec3().truncate());
            (contact.slope, contact.slides) = (own.slope.to_radians(), own.slide);
            contact
        });
        let mut jump = Jump::new(links, 0.5 * (heel - toe)..=0.5 * (toe - heel), contacts.collect());
        (jump.friction, jump.rate, jump.depth) = (table.friction, table.rate, table.contacts[0].position.z.into());
        jump.half_width = solids.iter().map(|solid| solid.half_width).fold(0.0, f64::max);
        Ok((jump, rest))
    }

    fn times(&self) -> [f64; 2] {
        [self.table.contacts[0].from, self.table.contacts[self.table.contacts.len() - 1].to]
    }

    pub(super) fn solve(&self, scene: &Scene, task: &Task, desk: &mut Desk<'_>) -> Result<Answer> {
        let (jump, rest) = self.chain(&scene.keyed_at(self.times()[0])?, &task.name)?;
        jump.check().map_err(|error| failure(&task.name, &error, |_, _| None))?;
        let stage = Stage::new(scene, self.table.links[0].node, self.times())?;
        let inputs = format!("{jump:?} {}", stage.digest);
        let part = |constraint: Constraint, part: usize| match constraint {
            Constraint::Clearance => stage.name(part),
            _ => Some(scene.parts.hierarchy.skeleton.joints()[self.table.links.get(part)?.node.index()].name.clone()),
        };
        let outcome =
            desk.answer((&task.table(), &inputs), |guess, on_progress| jump.solve(&stage, guess, on_progress))?;
        Ok(Answer { solution: outcome.map_err(|error| failure(&task.name, &error, part))?, rest })
    }

    /// Before and after the jump its joints follow their keys.
    pub(super) fn place(
        &self,
        answer: &Answer,
        time: f64,
        hierarchy: &Hierarchy,
        pose: &mut [Transform],
        values: &mut Values<'_>,
    ) {
        let (state, [start, end], mut below) = (Jump::state_at(&answer.solution.knots, time), self.times(), 0.0);
        for ((link, &angle), &rest) in self.table.links.iter().zip(&state.angles).zip(&answer.rest.degrees) {
            let (Some(node), turn) = (hierarchy.node(link.node), angle - std::mem::replace(&mut below, angle)) else {
                continue;
            };
            let keyed = DVec3::from([0, 1, 2].map(|axis| values.number(node.place.rotation.id(axis))));
            values.set_angles(
                node.place.rotation,
                if (start..=end).contains(&time) { DVec3::Z * rest } else { keyed } + DVec3::Z * turn.to_degrees(),
            );
            pose[link.node.index()].rotation = values.rotation(node.place.rotation);
        }
        let origin =
            Rotation::from_axis_angle(Vec3::Z, state.angles[0] as f32) * answer.rest.origin.as_vec2().extend(0.0);
        hierarchy.move_to(
            self.table.links[0].node,
            state.position.as_vec2().extend(self.table.contacts[0].position.z) + origin,
            pose,
            values,
        );
    }
}
