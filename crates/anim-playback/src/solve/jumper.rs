//! `[jumper]`: from nodes and their shapes to a planar chain.

use std::f64::consts::TAU;

use anim_document::Name;
use anim_math::glam::DVec2;
use anim_math::{DVec3, Vec3};
use anim_model::tables::task::Jumper;
use anim_model::tasks::{Answer, JumpTask, Rest, Task, failure};
use anim_model::{Model, Result, State};
use anim_skeleton::JointId;
use anim_spacetime::{Constraint, Contact, Jump, Link};

use super::context::SolveContext;
use super::stage::Stage;

/// The directions in which a link's outline is found, and the points on it for each length of the whole chain.
const DIRECTIONS: u32 = 16;
const POINTS_IN_A_LENGTH: f64 = 20.0;

/// What the shapes of a link add up to, about a point.
#[derive(Default)]
struct Solid {
    volume: f64,
    first_moment: DVec2,
    /// The second moment of mass about Z.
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
            let volume = sign * a.dot(b.cross(c)) / 6.0;
            let [a, b, c] = [a, b, c].map(DVec3::truncate);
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
            let from = ends[0];
            let to = ends[1];
            let count = (ends[0].distance(ends[1]) / gap).ceil().min(64.0);
            (0..count as u32).map(move |step| from.lerp(to, f64::from(step) / count))
        };
        corners.windows(2).flat_map(side).collect()
    }
}

fn solids(table: &Jumper, state: &State<'_>) -> Vec<Solid> {
    let skeleton = &state.model.hierarchy().skeleton;
    let links = &table.links;
    let mut solids: Vec<Solid> = links.iter().map(|_| Solid::default()).collect();
    for node in skeleton.ids() {
        let owner = skeleton.ancestry(node).find_map(|above| links.iter().position(|link| link.node == above));
        if let Some((owner, shape)) =
            owner.and_then(|owner| Some((owner, state.shape_of(node, state.world(node).affine)?)))
        {
            let [origin, foot] = [owner, 0].map(|link| state.world(links[link].node).position());
            solids[owner].add(&shape, origin, foot.z);
        }
    }
    solids
}

fn chain(table: &Jumper, state: &State<'_>, name: &Name) -> Result<(Jump, Rest)> {
    let hierarchy = state.model.hierarchy();
    let solids = solids(table, state);
    let origin = |node: JointId| state.world(node).position().as_dvec3().truncate();
    let reach = |solid: &Solid| solid.points.iter().map(|point| point.length()).fold(0.0, f64::max);
    let gap = solids.iter().map(reach).sum::<f64>() / POINTS_IN_A_LENGTH;
    let lowest = solids[0].points.iter().map(|point| point.y).fold(f64::INFINITY, f64::min);
    let sole = solids[0].points.iter().filter(|point| point.y < lowest + 0.02 * gap).map(|point| point.x);
    let [heel, toe] = [sole.clone().fold(f64::INFINITY, f64::min), sole.fold(f64::NEG_INFINITY, f64::max)];

    let mut rest = Rest { origin: -DVec2::new(heel.midpoint(toe), lowest), ..Rest::default() };
    let mut links = Vec::new();
    let mut below = origin(table.links[0].node) - rest.origin;
    for (index, (own, solid)) in table.links.iter().zip(&solids).enumerate() {
        let joint = &hierarchy.skeleton.joints()[own.node.index()].name;
        let node = hierarchy.node(own.node);
        let degrees = node.map_or([0.0; 3], |node| [0, 1, 2].map(|axis| state.number(node.place.rotation.id(axis))));
        if degrees[..2] != [0.0; 2] {
            return Err(name
                .origin
                .error(format!("`{joint}` is turned about X or Y, and a jumper's links turn only about Z")));
        } else if !(solid.volume > 0.0 && solid.volume.is_finite()) {
            return Err(name
                .origin
                .error(format!("`{joint}` needs a solid shape, on it or hanging from it, to carry its mass")));
        }
        let shift = if index == 0 { rest.origin } else { DVec2::ZERO };
        let center = solid.first_moment / solid.volume;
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
            return Err(name.origin.error(format!("`{joint}` starts at {} degrees, outside its `dof`", degrees[2])));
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

pub(super) fn solve(own: &JumpTask, model: &Model, task: &Task, context: &mut SolveContext<'_>) -> Result<Answer> {
    let (jump, rest) = chain(&own.table, &model.keyed_at(own.times()[0])?, &task.name)?;
    jump.check().map_err(|error| failure(&task.name, &error, |_, _| None))?;
    let stage = Stage::new(model, own.table.links[0].node, own.times())?;
    let inputs = (&jump, stage.digest);
    let part = |constraint: Constraint, part: usize| match constraint {
        Constraint::Clearance => stage.name(part),
        _ => Some(model.hierarchy().skeleton.joints()[own.table.links.get(part)?.node.index()].name.clone()),
    };
    let outcome = context.answer(&task.table(), inputs, |guess, on_progress| jump.solve(&stage, guess, on_progress))?;
    Ok(Answer { solution: outcome.map_err(|error| failure(&task.name, &error, part))?, rest })
}
