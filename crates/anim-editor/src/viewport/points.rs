//! Handles on the selected table's own points: a cage's vertices, edges and faces, or a task's waypoints.

use anim_math::Vec3;
use anim_scene::edit::{CageOutline, Command, Point};
use egui::{Color32, Painter, Pos2, Shape, Stroke};

use super::Screen;
use crate::session::Session;
use crate::widgets::GOLD;

/// How near the pointer must be to a handle, in points.
const NEAR: f32 = 9.0;

const WIRE: Color32 = Color32::from_rgb(150, 200, 255);
const CREASE: Color32 = Color32::from_rgb(255, 90, 200);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Handle {
    Point(usize),
    Edge([u32; 2]),
    Face(usize),
}

/// A point that is being dragged across the view.
pub(super) struct Grip {
    index: usize,
    screen: Screen,
    /// Where the point was seen, its depth, and where the pointer was.
    start: (Pos2, f32, Pos2),
    last: Pos2,
}

pub(super) struct Handles {
    pub(super) points: Vec<Point>,
    pub(super) cage: Option<CageOutline>,
    screen: Screen,
}

impl Handles {
    /// A cage has handles only if it `is_wanted`, as they would hide the node's own.
    pub(super) fn of(session: &Session, screen: Screen, is_wanted: bool) -> Option<Self> {
        if session.selected.starts_with("node.") && !is_wanted {
            return None;
        }
        let points = session.scene().keyed_at(session.time()).ok()?.points_of(&session.selected);
        (!points.is_empty()).then(|| Self { points, cage: session.scene().cage_of(&session.selected), screen })
    }

    fn middle(&self, vertices: &[u32]) -> Vec3 {
        vertices.iter().map(|&vertex| self.points[vertex as usize].position).sum::<Vec3>() / vertices.len() as f32
    }

    fn faces(&self) -> impl Iterator<Item = &Vec<u32>> {
        self.cage.iter().flat_map(|cage| &cage.faces)
    }

    fn edges(&self) -> impl Iterator<Item = [u32; 2]> {
        self.faces().flat_map(|face| (0..face.len()).map(|corner| [face[corner], face[(corner + 1) % face.len()]]))
    }

    /// Each handle, where it is seen, and its depth.
    fn all(&self) -> impl Iterator<Item = (Handle, (Pos2, f32))> {
        let points = self.points.iter().enumerate().map(|(index, point)| (Handle::Point(index), point.position));
        let edges = self.edges().map(|[a, b]| (Handle::Edge([a.min(b), a.max(b)]), self.middle(&[a, b])));
        let faces = self.faces().enumerate().map(|(index, face)| (Handle::Face(index), self.middle(face)));
        points.chain(edges).chain(faces).filter_map(|(handle, place)| Some((handle, self.screen.of(place)?)))
    }

    /// Of those that are about as near to the pointer, a point before anything else, and then the nearest to the eye.
    pub(super) fn at(&self, pointer: Pos2) -> Option<Handle> {
        let rank = |(handle, (seen, depth)): &(Handle, (Pos2, f32))| {
            (!matches!(handle, Handle::Point(_)), (seen.distance(pointer) / 4.0) as u32, depth.to_bits())
        };
        self.all().filter(|(_, (seen, _))| seen.distance(pointer) <= NEAR).min_by_key(rank).map(|own| own.0)
    }

    pub(super) fn grip(&self, index: usize, pointer: Pos2) -> Option<Grip> {
        let (seen, depth) = self.screen.of(self.points.get(index)?.position)?;
        Some(Grip { index, screen: self.screen, start: (seen, depth, pointer), last: pointer })
    }

    pub(super) fn paint(&self, painter: &Painter, lit: [Option<Handle>; 2]) {
        let seen = |vertex: u32| Some(self.screen.of(self.points[vertex as usize].position)?.0);
        let creases = self.cage.iter().flat_map(|cage| &cage.creases).map(|&edge| (edge, Stroke::new(2.5, CREASE)));
        for ([a, b], stroke) in
            self.edges().map(|edge| (edge, Stroke::new(1.0, WIRE.gamma_multiply(0.5)))).chain(creases)
        {
            painter.extend(seen(a).zip(seen(b)).map(|ends| Shape::line_segment(ends.into(), stroke)));
        }
        for (handle, (place, _)) in self.all() {
            let (is_lit, radius) = (lit.contains(&Some(handle)), if self.cage.is_some() { 3.5 } else { 6.0 });
            match handle {
                Handle::Point(_) => {
                    _ = painter.circle(
                        place,
                        radius,
                        if is_lit { GOLD } else { Color32::WHITE },
                        Stroke::new(1.0, Color32::BLACK),
                    )
                }
                _ if is_lit => _ = painter.circle_filled(place, 5.0, GOLD),
                Handle::Face(_) => _ = painter.circle_filled(place, 1.8, WIRE),
                Handle::Edge(_) => {}
            }
        }
    }
}

impl Grip {
    pub(super) fn follow(&mut self, session: &mut Session, pointer: Pos2) {
        let (seen, depth, start) = self.start;
        if pointer == self.last || (self.last == start && pointer.distance(start) < 2.0) {
            return;
        }
        let mut position = self.screen.point(seen + (pointer - start), depth);
        // A jumper's contact slides along the ground, in its own plane.
        if session.selected.starts_with("jumper.") {
            position = self.screen.point(seen, depth).with_x(position.x);
        }
        (self.last, session.clock.is_playing) = (pointer, false);
        let (table, time, keying) = (session.selected.clone(), session.time(), session.keying());
        session.apply(&Command::MovePoint { table, index: self.index, position, time, keying });
    }
}
