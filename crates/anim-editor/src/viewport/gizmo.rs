//! The handles on the selected node.

use std::f32::consts::{PI, TAU};

use anim_math::{Placement, Rotation, Vec3};
use anim_scene::edit::Command;
use egui::{Color32, Painter, Pos2, Rect, Stroke, Vec2, vec2};

use super::Screen;
use crate::session::Session;
use crate::tool::Tool;
use crate::widgets::{AXES, GOLD};

/// These are in points: the length of an axis, and how near the pointer must be to a part.
const LENGTH: f32 = 70.0;
const NEAR: f32 = 8.0;

/// A press must move this far to change anything.
const SLACK: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Axis(usize),
    /// Acts across the view, or for scaling, along every axis.
    Middle,
}

#[derive(Clone)]
pub(super) struct Gizmo {
    tool: Tool,
    screen: Screen,
    place: Placement,
    /// The paths of its scale's numbers, and their values.
    scale: Vec<(String, f64)>,
    middle: Pos2,
    depth: f32,
    /// The axes in the world, each as long as it is drawn.
    axes: [Vec3; 3],
}

/// Everything is measured from where the drag began, so errors do not add up.
pub(super) struct Drag {
    gizmo: Gizmo,
    part: Part,
    start: Pos2,
    last: Pos2,
    /// Radians round the middle so far, which may be several turns.
    turned: f32,
}

impl Gizmo {
    pub(super) fn of(session: &Session, screen: Screen, tool: Tool) -> Option<Self> {
        let scene = session.scene();
        let state = session.scene().keyed_at(session.time()).ok()?;
        let place = state.placement_of(&session.selected).filter(|_| tool != Tool::Cage)?;
        let (middle, depth) = screen.of(place.position())?;
        let length = screen.point(middle + vec2(LENGTH, 0.0), depth).distance(place.position());
        let axes = Vec3::AXES.map(|axis| if tool == Tool::Scale { place.rotation * axis } else { axis } * length);
        let scale = scene.components(&format!("{}.scale", session.selected)).unwrap_or_default();
        let scale = scale.into_iter().map(|id| (scene[id].path().to_owned(), state.number(id))).collect();
        Some(Self { tool, screen, place, scale, middle, depth, axes })
    }

    /// An axis, or the ring round it.
    fn outline(&self, axis: usize) -> Vec<Pos2> {
        let offsets = match self.tool {
            Tool::Move | Tool::Scale => vec![self.axes[axis] * 0.2, self.axes[axis]],
            Tool::Rotate => (0..=48)
                .map(|step| {
                    Rotation::from_axis_angle(Vec3::AXES[axis], step as f32 * TAU / 48.0) * self.axes[(axis + 1) % 3]
                })
                .collect(),
            Tool::Reach | Tool::Cage => Vec::new(),
        };
        offsets.into_iter().filter_map(|offset| Some(self.screen.of(self.place.position() + offset)?.0)).collect()
    }

    pub(super) fn part_at(&self, pointer: Pos2) -> Option<Part> {
        if self.tool != Tool::Rotate && pointer.distance(self.middle) <= 1.3 * NEAR {
            return Some(Part::Middle);
        }
        let distance = |axis: usize| {
            self.outline(axis)
                .windows(2)
                .map(|pair| distance_to_segment(pointer, pair[0], pair[1]))
                .fold(f32::MAX, f32::min)
        };
        (0..3)
            .map(|axis| (distance(axis), axis))
            .filter(|found| found.0 <= NEAR)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|found| Part::Axis(found.1))
    }

    pub(super) fn grab(self, pointer: Pos2) -> Option<Drag> {
        self.part_at(pointer).map(|part| Drag { part, ..self.grab_whole(pointer) })
    }

    pub(super) fn grab_whole(self, pointer: Pos2) -> Drag {
        Drag { gizmo: self, part: Part::Middle, start: pointer, last: pointer, turned: 0.0 }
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
        let color = if lit == Some(Part::Middle) { GOLD } else { Color32::WHITE };
        painter.circle(
            self.middle,
            if self.tool == Tool::Rotate { 2.0 } else { 7.0 },
            Color32::from_black_alpha(90),
            Stroke::new(1.5, color),
        );
    }
}

impl Drag {
    pub(super) fn part(&self) -> Part {
        self.part
    }

    pub(super) fn follow(&mut self, session: &mut Session, pointer: Pos2) {
        if pointer == self.last || (self.last == self.start && pointer.distance(self.start) < SLACK) {
            return;
        }
        let Gizmo { tool, screen, place, scale, middle, depth, axes } = &self.gizmo;
        let moved = pointer - self.start;
        self.turned += ((self.last - *middle).angle() - (pointer - *middle).angle() + PI).rem_euclid(TAU) - PI;
        self.last = pointer;
        session.clock.is_playing = false;
        // How many of an axis's lengths the pointer has gone along it. One that is seen end on moves slowly, not wildly.
        let along = |axis: usize| {
            let way = screen.of(place.position() + axes[axis]).map_or(Vec2::ZERO, |tip| tip.0 - *middle);
            moved.dot(way) / way.length_sq().max(200.0)
        };
        let table = session.selected.clone();
        let time = session.time();
        let keying = session.keying();
        let position = match self.part {
            Part::Axis(axis) => place.position() + axes[axis] * along(axis),
            Part::Middle => screen.point(*middle + moved, *depth),
        };
        let command = match (tool, self.part) {
            (Tool::Reach, _) => Command::Reach { table, position, time, keying },
            (Tool::Rotate, Part::Axis(axis)) => {
                let towards_eye = axes[axis].dot(screen.camera.position - place.position()).signum();
                Command::Turn {
                    table,
                    rotation: Rotation::from_axis_angle(Vec3::AXES[axis], self.turned * towards_eye) * place.rotation,
                    time,
                    keying,
                }
            }
            (Tool::Scale, Part::Axis(axis)) if scale.len() == 3 => Command::SetNumbers {
                numbers: vec![(scale[axis].0.clone(), scale[axis].1 * f64::from(1.0 + along(axis)))],
                time,
                keying,
            },
            (Tool::Scale, _) => {
                let factor = f64::from(libm::exp2f((moved.x - moved.y) / LENGTH));
                Command::SetNumbers {
                    numbers: scale.iter().map(|(path, value)| (path.clone(), value * factor)).collect(),
                    time,
                    keying,
                }
            }
            _ => Command::Move { table, position, time, keying },
        };
        session.apply(&command);
    }
}

fn distance_to_segment(point: Pos2, from: Pos2, to: Pos2) -> f32 {
    let along = ((point - from).dot(to - from) / from.distance_sq(to).max(1e-6)).clamp(0.0, 1.0);
    point.distance(from.lerp(to, along))
}
