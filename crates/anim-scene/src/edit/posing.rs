//! Posing nodes and figures: directly, or by inverse kinematics.

use anim_document::split_path;
use anim_math::{DVec3, Rotation, Transform, Vec3};
use anim_model::Placed;
use anim_model::goals::freedom;
use anim_model::hierarchy::{Hierarchy, Role};
use anim_model::property::Keyed;
use anim_skeleton::{Goal, JointId};

use super::draft::Draft;
use super::keying::Wanted;
use super::{Keyframe, Keying, Posture, refusal};
use crate::{Model, Result, State};

/// The joints above a hand or a foot that bend to move it, from the nearest up: two, or three in a leg like a dog's.
pub fn limb(state: &State<'_>, end: JointId) -> Vec<JointId> {
    let hierarchy = state.model.hierarchy();
    let skeleton = &hierarchy.skeleton;
    let mut above: Vec<JointId> =
        skeleton.ancestry(end).skip(1).take_while(|&id| hierarchy.node(id).is_some()).collect();
    // A figure's root would take all of it along.
    above.truncate(above.len().saturating_sub(usize::from(hierarchy.character_of(end).is_some())).min(3));
    let length = |from: JointId, to: JointId| state.world(from).position().distance(state.world(to).position());
    let has_three = matches!(above[..], [first, second, third]
        if skeleton.children(third).len() == 1 && length(second, third) > 0.4 * (length(end, first) + length(first, second)));
    above.truncate(if has_three { 3 } else { 2 });
    above
}

/// A posture that gives a joint the rotation that it has in `locals`.
pub(super) fn turned(hierarchy: &Hierarchy, joint: JointId, locals: &[Transform]) -> Posture {
    Posture { table: hierarchy.table_of(joint), rotation: Some(locals[joint.index()].rotation), ..Posture::default() }
}

impl Posture {
    /// All that a node's or a figure's own numbers say of it in a pose, which is from [`Model::animated_at`].
    pub fn of(model: &Model, pose: &Placed<'_>, id: JointId) -> Self {
        let hierarchy = model.hierarchy();
        let role = &hierarchy.roles[id.index()];
        let offset = hierarchy.offset(id).unwrap_or_default();
        let scale = match role {
            Role::Stand { character } => Vec3::splat(pose.get(hierarchy.characters[*character].table.scale)),
            _ => pose.local(id).scale,
        };
        Self {
            table: hierarchy.table_of(id),
            position: Some(pose.get(hierarchy.place_of(role).position) * hierarchy.unit(id, &pose.values)),
            rotation: Some(offset.rotation.inverse() * pose.local(id).rotation),
            scale: Some(scale),
        }
    }
}

impl Draft<'_> {
    pub(super) fn frame(&self, table: &str) -> Result<JointId> {
        let frame = self.scene.hierarchy().frame_of(&split_path(table));
        frame.ok_or_else(|| refusal(format!("`{table}` is neither a node nor a figure")))
    }

    pub(super) fn pose(&mut self, postures: &[Posture], time: f64, keying: Keying) -> Result<()> {
        let now = self.scene.animated_at(time)?;
        let mut vectors = Vec::new();
        let mut keyed = Vec::new();
        for posture in postures {
            let id = self.frame(&posture.table)?;
            self.check_free(id, posture, &now)?;
            // Without a key, moving what has been put down would move where it was picked up.
            let is_put_down = self.scene.constraints_on(id).any(|hold| hold.span.is_some_and(|span| span[1] < time));
            let list = if is_put_down && keying == Keying::IfKeyed { &mut keyed } else { &mut vectors };
            list.extend(self.vectors_for(id, posture, &now));
        }
        self.set_vectors(keyed, time, Keying::Auto)?;
        self.set_vectors(vectors, time, keying)
    }

    /// A change that a constraint would hide is refused.
    fn check_free(&self, id: JointId, posture: &Posture, now: &Placed<'_>) -> Result<()> {
        let mut holds = self.scene.constraints_on(id).filter(|hold| {
            let is_overruled = (hold.moves && posture.position.is_some()) || (hold.turns && posture.rotation.is_some());
            is_overruled
                && now.get(hold.influence) == 1.0
                && hold.span.is_none_or(|[start, end]| start < now.time && now.time <= end)
        });
        match holds.next().filter(|_| self.scene.hierarchy().character_of(id).is_none()) {
            Some(hold) => {
                let name = self.scene.hierarchy().name_of(id);
                Err(refusal(format!("the constraint `{}` places `{name}` at this time", hold.name)))
            }
            None => Ok(()),
        }
    }

    pub(super) fn vectors_for(&self, id: JointId, posture: &Posture, now: &Placed<'_>) -> Vec<Wanted> {
        let hierarchy = self.scene.hierarchy();
        let role = &hierarchy.roles[id.index()];
        let place = hierarchy.place_of(role);
        let figure = if let Role::Stand { character } = role { Some(&hierarchy.characters[*character]) } else { None };
        let position = posture.position.map(|position| {
            let position = (position / hierarchy.unit(id, &now.values)).as_dvec3();
            self.wanted(now, place.position, position, 1e-5 * position.length().max(1.0))
        });
        let rotation = posture.rotation.map(|rotation| {
            let rotation = rotation * figure.map_or(Rotation::IDENTITY, |figure| figure.upright().inverse());
            let order = hierarchy.skeleton.joints()[id.index()].order;
            let near = DVec3::from(place.rotation.ids().map(|angle| now.number(angle).to_radians()));
            let degrees = order.nearest(rotation.to_euler(order), near).map(f64::to_degrees);
            Wanted { rotation: Some(rotation), ..self.wanted(now, place.rotation, degrees, 1e-3) }
        });
        let scale = posture.scale.and_then(|scale| match figure {
            Some(figure) => Some(Wanted { numbers: vec![(figure.table.scale.id(0), scale.x.into())], rotation: None }),
            None => Some(self.wanted(now, role.node()?.scale, scale.as_dvec3(), 1e-5)),
        });
        [position, rotation, scale].into_iter().flatten().collect()
    }

    /// A number that is within `tolerance` of what it is stays exactly that, so that rounding writes nothing.
    fn wanted<T>(&self, now: &Placed<'_>, vector: Keyed<T>, values: DVec3, tolerance: f64) -> Wanted {
        let number = |axis: usize| {
            let id = vector.id(axis);
            let has_formula = self.scene.curve_of(id).is_some_and(|curve| !curve.has_keys());
            match values[axis] {
                value if (value - now.number(id)).abs() <= tolerance => (!has_formula).then(|| (id, now.number(id))),
                value => Some((id, if value.abs() < tolerance { 0.0 } else { value })),
            }
        };
        Wanted { numbers: (0..3).filter_map(number).collect(), rotation: None }
    }

    pub(super) fn reset_pose(&mut self, tables: &[String], time: f64) -> Result<()> {
        let scene = self.scene;
        for animation in scene.animator().animations.iter().filter(|animation| animation.has_keys()) {
            let path = split_path(&animation.path);
            let is_of_pose =
                path.get(2).is_some_and(|key| ["position", "rotation", "scale", "morph"].contains(&key.as_str()));
            if !is_of_pose || !tables.iter().any(|table| split_path(table) == path[..2]) {
                continue;
            }
            let curve = self.editor.curve_at(&animation.path)?;
            let mut values: Vec<f64> =
                animation.ids().map(|id| if animation.is_additive { 0.0 } else { scene[id].value() }).collect();
            if let Some(order) = animation.order.filter(|_| curve.component().is_none()) {
                let rest = Rotation::from_euler(order, DVec3::from_slice(&values).map(f64::to_radians));
                values = rest.to_xyzw().map(f64::from).into();
            }
            self.add_key(&curve, Keyframe::tidy_time(time), values)?;
        }
        Ok(())
    }

    pub(super) fn reach(&mut self, table: &str, position: Vec3, time: f64, keying: Keying) -> Result<()> {
        let id = self.frame(table)?;
        let state = self.scene.keyed_at(time)?;
        let hierarchy = self.scene.hierarchy();
        let goals = self.scene.goals().of(id).map(|(_, goal)| (state.get(goal.influence), goal));
        if let Some((_, goal)) = goals.filter(|goal| goal.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0)) {
            let own = state.frame(goal.parent).affine.inverse().transform_point3(position).as_dvec3();
            return self.set_vectors(vec![self.wanted(&state, goal.position, own, 1e-5)], time, keying);
        }
        let is_free = |joint: &JointId| hierarchy.node(*joint).is_some_and(|node| node.dof.is_some());
        let mut chain: Vec<JointId> = hierarchy.skeleton.ancestry(id).skip(1).filter(is_free).collect();
        if chain.is_empty() {
            chain = limb(&state, id);
        }
        if chain.is_empty() {
            let parent = state.frame(hierarchy.skeleton.joints()[id.index()].parent);
            let position = Some(parent.affine.inverse().transform_point3(position));
            return self.pose(&[Posture { table: table.to_owned(), position, ..Posture::default() }], time, keying);
        }
        let mut freedoms: Vec<_> = chain.iter().map(|&joint| freedom(hierarchy, joint, &state.values)).collect();
        freedoms.iter_mut().for_each(|freedom| freedom.slides = false);
        let mut pose = state.locals().to_vec();
        hierarchy.skeleton.solve(&mut pose, &freedoms, &[Goal::new(id).at(position)]).map_err(refusal)?;
        self.pose(&chain.into_iter().map(|joint| turned(hierarchy, joint, &pose)).collect::<Vec<_>>(), time, keying)
    }
}
