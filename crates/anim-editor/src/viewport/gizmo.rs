//! The handles that move, turn and scale what is selected.

use std::f32::consts::{PI, TAU};

use anim_document::split_path;
use anim_math::{Placement, Rotation, Vec3};
use anim_scene::State;
use anim_scene::edit::{Command, PointKind, Posture};
use egui::{Color32, Painter, Pos2, Rect, Stroke, Vec2, vec2};

use super::Screen;
use crate::session::Session;
use crate::tool::Tool;
use crate::widgets::{AXES, GOLD, distance_to_segment};

/// These are in points: the length of an axis, the radius of the ring that turns about the line of sight, and how near the
/// pointer must be to a part.
const LENGTH: f32 = 70.0;
const OUTER: f32 = 86.0;
const NEAR: f32 = 8.0;

/// A press must move this far to change anything.
const SLACK: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Axis(usize),
    /// Acts across the view, or for scaling, along every axis.
    Middle,
}

pub(super) struct Gizmo {
    tool: Tool,
    screen: Screen,
    origin: Vec3,
    middle: Pos2,
    depth: f32,
    /// The axes in the world, each as long as it is drawn.
    axes: [Vec3; 3],
    is_local: bool,
    /// The one point of the active table that it moves, if it does not move all that is selected.
    point: Option<usize>,
}

/// A selected node or figure, as it was when a drag began.
struct Held {
    posture: Posture,
    parent: Placement,
    /// Whether it hangs from another that is selected, and so moves with that.
    is_carried: bool,
}

/// Everything is measured from where the drag began, so errors do not add up.
pub(super) struct Drag {
    gizmo: Gizmo,
    part: Part,
    frames: Vec<Held>,
    /// Each other table, with its points and their places.
    points: Vec<(String, Vec<(usize, Vec3)>)>,
    start: Pos2,
    last: Pos2,
    /// Radians round the middle so far, which may be several turns.
    turned: f32,
}

/// The points that move a table which is no node: the one `picked`, or else all that say where it is.
fn points_of(session: &Session, state: &State<'_>, table: &str, picked: Option<usize>) -> Vec<(usize, Vec3)> {
    let points = session.editor.points(state, table).into_iter().enumerate();
    let is_moved = |index: usize, kind: PointKind| {
        picked.map_or([PointKind::Place, PointKind::Waypoint].contains(&kind), |own| own == index)
    };
    points.filter(|(index, point)| is_moved(*index, point.kind)).map(|(index, point)| (index, point.position)).collect()
}

impl Gizmo {
    /// It stands on the active table, or on the `point` of that. What is no node can only be moved.
    pub(super) fn of(
        session: &Session,
        state: &State<'_>,
        screen: Screen,
        tool: Tool,
        is_local: bool,
        point: Option<usize>,
    ) -> Option<Self> {
        let (tool, origin, rotation) = match state.placement_of(session.active()).filter(|_| point.is_none()) {
            _ if tool == Tool::Cage && session.active().starts_with("node.") => return None,
            Some(place) => (tool, place.position(), place.rotation),
            None => {
                let points = points_of(session, state, session.active(), point);
                (Tool::Move, points.iter().map(|point| point.1).sum::<Vec3>() / points.len() as f32, Rotation::IDENTITY)
            }
        };
        let (middle, depth) = screen.of(origin)?;
        let length = screen.point(middle + vec2(LENGTH, 0.0), depth).distance(origin);
        let axes = Vec3::AXES.map(|axis| if is_local || tool == Tool::Scale { rotation * axis } else { axis } * length);
        Some(Self { tool, screen, origin, middle, depth, axes, is_local, point })
    }

    /// An axis, or the ring round it. An axis that is seen end on, and a ring that is seen edge on, are of no use.
    fn outline(&self, axis: usize) -> Vec<Pos2> {
        let way = self.axes[axis].normalize_or_zero();
        let facing = way.dot(self.screen.towards_eye(self.origin)).abs();
        let offsets = match self.tool {
            Tool::Move | Tool::Scale if facing < 0.995 => vec![self.axes[axis] * 0.2, self.axes[axis]],
            Tool::Rotate if facing > 0.05 => (0..=48)
                .map(|step| Rotation::from_axis_angle(way, step as f32 * TAU / 48.0) * self.axes[(axis + 1) % 3])
                .collect(),
            _ => Vec::new(),
        };
        offsets.into_iter().filter_map(|offset| Some(self.screen.of(self.origin + offset)?.0)).collect()
    }

    pub(super) fn part_at(&self, pointer: Pos2) -> Option<Part> {
        let from_middle = pointer.distance(self.middle);
        if if self.tool == Tool::Rotate { (from_middle - OUTER).abs() <= 0.8 * NEAR } else { from_middle <= 1.3 * NEAR }
        {
            return Some(Part::Middle);
        }
        let distance = |axis: usize| {
            self.outline(axis)
                .windows(2)
                .map(|pair| distance_to_segment(pointer, pair[0], pair[1]))
                .fold(f32::MAX, f32::min)
        };
        let near = (0..3).map(|axis| (distance(axis), axis)).filter(|found| found.0 <= NEAR);
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|found| Part::Axis(found.1))
    }

    pub(super) fn grab(self, session: &Session, state: &State<'_>, part: Part, pointer: Pos2) -> Option<Drag> {
        let scene = session.scene();
        let hierarchy = scene.hierarchy();
        let now = scene.animated_at(state.time).ok()?;
        let selected: Vec<_> = session.frames().filter(|_| self.point.is_none()).collect();
        let hold = |&id: &anim_skeleton::JointId| Held {
            posture: Posture::of(scene, &now, id),
            parent: state.frame(hierarchy.skeleton.joints()[id.index()].parent)
                * hierarchy.offset(id).unwrap_or_default(),
            is_carried: hierarchy.skeleton.ancestry(id).skip(1).any(|above| selected.contains(&above)),
        };
        let is_moved = |table: &&String| match self.point {
            Some(_) => *table == session.active(),
            None => hierarchy.frame_of(&split_path(table)).is_none(),
        };
        let points = session
            .selection()
            .iter()
            .filter(is_moved)
            .map(|table| (table.clone(), points_of(session, state, table, self.point)))
            .collect();
        Some(Drag {
            frames: selected.iter().map(hold).collect(),
            points,
            gizmo: self,
            part,
            start: pointer,
            last: pointer,
            turned: 0.0,
        })
    }

    pub(super) fn paint(&self, painter: &Painter, lit: Option<Part>) {
        for (axis, color) in AXES.into_iter().enumerate() {
            let outline = self.outline(axis);
            let color = if lit == Some(Part::Axis(axis)) { GOLD } else { color };
            match (self.tool, outline.last()) {
                (Tool::Move, Some(&tip)) => _ = painter.circle_filled(tip, 5.0, color),
                (Tool::Scale, Some(&tip)) => {
                    _ = painter.rect_filled(Rect::from_center_size(tip, Vec2::splat(9.0)), 0.0, color)
                }
                _ => {}
            }
            painter.line(outline, Stroke::new(2.2, color));
        }
        let stroke = Stroke::new(1.5, if lit == Some(Part::Middle) { GOLD } else { Color32::WHITE });
        if self.tool == Tool::Rotate {
            painter.circle_stroke(self.middle, OUTER, stroke);
        } else {
            painter.circle(self.middle, 7.0, Color32::from_black_alpha(90), stroke);
        }
    }
}

impl Drag {
    pub(super) fn part(&self) -> Part {
        self.part
    }

    pub(super) fn has_moved(&self) -> bool {
        self.last != self.start
    }

    pub(super) fn follow(&mut self, session: &mut Session, pointer: Pos2) {
        if pointer == self.last || (!self.has_moved() && pointer.distance(self.start) < SLACK) {
            return;
        }
        let Gizmo { tool, screen, origin, middle, depth, axes, .. } = self.gizmo;
        let moved = pointer - self.start;
        self.turned += ((self.last - middle).angle() - (pointer - middle).angle() + PI).rem_euclid(TAU) - PI;
        self.last = pointer;
        session.clock.is_playing = false;
        // How many of an axis's lengths the pointer has gone along it. One that is seen nearly end on moves slowly, not wildly.
        let along = |axis: usize| {
            let way = screen.of(origin + axes[axis]).map_or(Vec2::ZERO, |tip| tip.0 - middle);
            moved.dot(way) / way.length_sq().max(200.0)
        };
        let (shift, stretch) = match self.part {
            Part::Axis(axis) => (axes[axis] * along(axis), Vec3::ONE + Vec3::AXES[axis] * along(axis)),
            Part::Middle => {
                (screen.point(middle + moved, depth) - origin, Vec3::splat(libm::exp2f((moved.x - moved.y) / LENGTH)))
            }
        };
        let time = session.time();
        let keying = session.keying();
        if tool == Tool::Reach {
            session.apply(&Command::Reach {
                table: session.active().to_owned(),
                position: origin + shift,
                time,
                keying,
            });
            return;
        }
        let posture = |held: &Held| {
            let mut posture = Posture { table: held.posture.table.clone(), ..Posture::default() };
            match tool {
                Tool::Rotate => posture.rotation = Some(self.turn(held)?),
                _ if held.is_carried => return None,
                // A figure has one scale.
                Tool::Scale if posture.table.starts_with("figure.") => {
                    posture.scale = Some(
                        held.posture.scale?
                            * if self.part == Part::Middle { stretch.x } else { stretch.element_product() },
                    );
                }
                Tool::Scale => posture.scale = Some(held.posture.scale? * stretch),
                _ => {
                    posture.position =
                        Some(held.posture.position? + held.parent.affine.inverse().transform_vector3(shift))
                }
            }
            Some(posture)
        };
        let mut commands =
            vec![Command::Pose { postures: self.frames.iter().filter_map(posture).collect(), time, keying }];
        commands.extend(self.points.iter().filter(|_| tool == Tool::Move).map(|(table, points)| {
            let moves = points.iter().map(|&(index, place)| (index, place + shift)).collect();
            Command::MovePoints { table: table.clone(), moves, time, keying }
        }));
        session.apply(&Command::All(commands));
    }

    /// Each turns about its own origin, so that several joints of a tail curl it.
    fn turn(&self, held: &Held) -> Option<Rotation> {
        let Gizmo { screen, origin, axes, is_local, .. } = self.gizmo;
        let eye = screen.towards_eye(origin);
        let way = if let Part::Axis(axis) = self.part { axes[axis].normalize_or_zero() } else { eye };
        let angle = self.turned * way.dot(eye).signum();
        Some(match self.part {
            Part::Axis(axis) if is_local => held.posture.rotation? * Rotation::from_axis_angle(Vec3::AXES[axis], angle),
            _ => Rotation::from_axis_angle(held.parent.rotation.inverse() * way, angle) * held.posture.rotation?,
        })
    }
}
