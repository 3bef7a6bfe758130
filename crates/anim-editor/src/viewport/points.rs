//! Handles on the selected table's own points: a cage's vertices, edges and faces, or corners, targets and waypoints.

use anim_math::Vec3;
use anim_scene::State;
use anim_scene::edit::{CageOutline, Command, Point, PointKind};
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

/// A point, or a face's points, being dragged across the view.
pub(super) struct Grip {
    /// Each with its place at the start.
    points: Vec<(usize, Vec3)>,
    screen: Screen,
    /// Where the handle was seen, its depth, and where the pointer was.
    start: (Pos2, f32, Pos2),
    last: Pos2,
}

pub(super) struct Handles {
    points: Vec<Point>,
    cage: Option<CageOutline>,
    /// The edges that have some sharpness now.
    creases: Vec<[u32; 2]>,
    /// For each face, whether it is turned to the eye.
    fronts: Vec<bool>,
    screen: Screen,
}

impl Handles {
    /// A cage has handles only if it `is_wanted`, as they would hide the node's own.
    pub(super) fn of(session: &Session, state: &State<'_>, screen: Screen, is_wanted: bool) -> Option<Self> {
        let cage = CageOutline::of(session.scene(), session.active());
        if cage.is_some() && !is_wanted {
            return None;
        }
        let points = session.editor.points(state, session.active());
        let creases = cage.iter().flat_map(|cage| &cage.creases).filter(|crease| state.number(crease.1) > 0.0);
        let mut handles =
            Self { creases: creases.map(|crease| crease.0).collect(), points, cage, fronts: Vec::new(), screen };
        handles.fronts = handles.fronts();
        Some(handles).filter(|handles| !handles.points.is_empty())
    }

    /// Outwards is taken from the sign of the volume, and a sheet that is seen from behind is all front.
    fn fronts(&self) -> Vec<bool> {
        let center = self.points.iter().map(|point| point.position).sum::<Vec3>() / self.points.len() as f32;
        let plane = |face: &Vec<u32>| {
            let middle = self.middle(face);
            let arm = |vertex: u32| self.points[vertex as usize].position - middle;
            (middle, sides(face).map(|[a, b]| arm(a).cross(arm(b))).sum::<Vec3>())
        };
        let volume: f32 = self.faces().map(plane).map(|(middle, area)| area.dot(middle - center)).sum();
        let is_front =
            |(middle, area): (Vec3, Vec3)| area.dot(self.screen.camera.position - middle) * volume.signum() > 0.0;
        let fronts: Vec<bool> = self.faces().map(plane).map(is_front).collect();
        if fronts.contains(&true) { fronts } else { vec![true; fronts.len()] }
    }

    fn middle(&self, vertices: &[u32]) -> Vec3 {
        vertices.iter().map(|&vertex| self.points[vertex as usize].position).sum::<Vec3>() / vertices.len() as f32
    }

    fn faces(&self) -> impl Iterator<Item = &Vec<u32>> {
        self.cage.iter().flat_map(|cage| &cage.faces)
    }

    fn front_faces(&self) -> impl Iterator<Item = (usize, &Vec<u32>)> {
        self.faces().enumerate().filter(|(index, _)| self.fronts[*index])
    }

    /// Each handle but those on the far side of a cage, where it is seen, and its depth.
    fn all(&self) -> impl Iterator<Item = (Handle, (Pos2, f32))> {
        // A thing's one place has the gizmo instead.
        let has_one_place = self.points.iter().filter(|point| point.kind == PointKind::Place).count() == 1;
        let is_own = |point: &Point| self.cage.is_none() && !(has_one_place && point.kind == PointKind::Place);
        let mut is_shown: Vec<bool> = self.points.iter().map(is_own).collect();
        self.front_faces().flat_map(|face| face.1).for_each(|&vertex| is_shown[vertex as usize] = true);
        let points = self.points.iter().enumerate().filter(move |(index, _)| is_shown[*index]);
        let points = points.map(|(index, point)| (Handle::Point(index), point.position));
        let edges = self.front_faces().flat_map(|face| sides(face.1));
        let edges = edges.map(|[a, b]| (Handle::Edge([a.min(b), a.max(b)]), self.middle(&[a, b])));
        let faces = self.front_faces().map(|(index, face)| (Handle::Face(index), self.middle(face)));
        points.chain(edges).chain(faces).filter_map(|(handle, place)| Some((handle, self.screen.of(place)?)))
    }

    /// The handle under the pointer. Of those about as near, a point comes first, and then the nearest to the eye.
    pub(super) fn at(&self, pointer: Pos2) -> Option<Handle> {
        let rank = |(handle, (seen, depth)): &(Handle, (Pos2, f32))| {
            (!matches!(handle, Handle::Point(_)), (seen.distance(pointer) / 4.0) as u32, depth.to_bits())
        };
        // The tip of a vector that is seen as nothing would hide the thing that it starts from.
        let is_at_its_start = |handle: &Handle, seen: &Pos2| {
            let Handle::Point(index) = handle else { return false };
            let point = &self.points[*index];
            matches!(point.kind, PointKind::Vector | PointKind::Direction)
                && self.screen.of(point.frame.translation).is_some_and(|start| start.0.distance(*seen) <= NEAR)
        };
        let near =
            self.all().filter(|(handle, (seen, _))| seen.distance(pointer) <= NEAR && !is_at_its_start(handle, seen));
        near.min_by_key(rank).map(|own| own.0)
    }

    pub(super) fn grip(&self, handle: Handle, pointer: Pos2) -> Option<Grip> {
        let vertices = match handle {
            Handle::Point(index) => vec![index as u32],
            Handle::Edge(ends) => ends.into(),
            Handle::Face(face) => self.faces().nth(face)?.clone(),
        };
        let (seen, depth) = self.screen.of(self.middle(&vertices))?;
        let points = vertices.iter().map(|&vertex| (vertex as usize, self.points[vertex as usize].position)).collect();
        Some(Grip { points, screen: self.screen, start: (seen, depth, pointer), last: pointer })
    }

    pub(super) fn paint(&self, painter: &Painter, lit: [Option<Handle>; 2]) {
        let seen = |vertex: u32| Some(self.screen.of(self.points[vertex as usize].position)?.0);
        let wires = self.faces().zip(&self.fronts).flat_map(|(face, &is_front)| {
            sides(face).map(move |edge| (edge, Stroke::new(1.0, WIRE.gamma_multiply(if is_front { 0.6 } else { 0.1 }))))
        });
        for ([a, b], stroke) in wires.chain(self.creases.iter().map(|&edge| (edge, Stroke::new(2.5, CREASE)))) {
            painter.extend(seen(a).zip(seen(b)).map(|ends| Shape::line_segment(ends.into(), stroke)));
        }
        for (handle, (place, _)) in self.all() {
            let is_lit = lit.contains(&Some(handle));
            let radius = if self.cage.is_some() { 3.5 } else { 6.0 };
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

fn sides(face: &[u32]) -> impl Iterator<Item = [u32; 2]> {
    (0..face.len()).map(|corner| [face[corner], face[(corner + 1) % face.len()]])
}

impl Grip {
    pub(super) fn follow(&mut self, session: &mut Session, pointer: Pos2) {
        let (seen, depth, start) = self.start;
        if pointer == self.last || (self.last == start && pointer.distance(start) < 2.0) {
            return;
        }
        let mut shift = self.screen.point(seen + (pointer - start), depth) - self.screen.point(seen, depth);
        // A jumper's contact slides along the ground, in its own plane.
        if session.active().starts_with("jumper.") {
            shift *= Vec3::X;
        }
        self.last = pointer;
        session.clock.is_playing = false;
        let moves = self.points.iter().map(|&(index, from)| (index, from + shift)).collect();
        session.apply(&Command::MovePoints {
            table: session.active().to_owned(),
            moves,
            time: session.time(),
            keying: session.keying(),
        });
    }
}
