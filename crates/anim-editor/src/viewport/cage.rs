//! The commands of the Cage tool.

use anim_scene::edit::{CageOutline, Command};

use super::points::Handle;
use crate::session::Session;

/// Says whether a node's shape is now subdivided more or less.
pub(super) fn subdivide(session: &mut Session, by: f64) -> bool {
    let is_node = session.active().starts_with("node.");
    let path = match session.active().split('.').next() {
        Some("node") => format!("{}.shape.subdivide", session.active()),
        Some("figure" | "cloth" | "soft") => format!("{}.subdivide", session.active()),
        _ => {
            session.message = Some("Select a node, a figure, a cloth or a soft body first.".to_owned());
            return false;
        }
    };
    let levels = session.scene().property(&path).map_or(0.0, |id| session.scene()[id].value());
    session.apply(&Command::Set { path, value: (levels + by).max(0.0).to_string() }) && is_node
}

pub(super) fn extrude(session: &mut Session, picked: Option<Handle>) {
    match picked {
        Some(Handle::Face(face)) => _ = session.apply(&Command::Extrude { table: session.active().to_owned(), face }),
        _ => session.message = Some("With the Cage tool, click the dot in the middle of a face first.".to_owned()),
    }
}

/// The paths of the numbers of a part of the selected cage.
pub(super) fn paths_of(session: &Session, handle: Handle) -> Vec<String> {
    let vertex = |index: usize| format!("{}.shape.vertices.{index}", session.active());
    match handle {
        Handle::Point(index) => vec![vertex(index)],
        Handle::Edge(ends) => sharpness_of(session, ends).into_iter().collect(),
        Handle::Face(face) => {
            let corners =
                CageOutline::of(session.scene(), session.active()).and_then(|cage| cage.faces.into_iter().nth(face));
            corners.into_iter().flatten().map(|corner| vertex(corner as usize)).collect()
        }
    }
}

/// The first click on a crease only picks it, so that it can be keyed.
pub(super) fn click_edge(session: &mut Session, edge: [u32; 2], was_picked: bool) {
    match sharpness_of(session, edge).filter(|_| !was_picked) {
        Some(path) => session.message = Some(format!("K keys `{path}`. Click again to change the crease.")),
        None => _ = session.apply(&Command::ToggleCrease { table: session.active().to_owned(), edge }),
    }
}

/// The path of the sharpness of an edge of the selected cage, if it has a crease.
fn sharpness_of(session: &Session, [a, b]: [u32; 2]) -> Option<String> {
    let creases = CageOutline::of(session.scene(), session.active())?.creases;
    let (_, id) = creases.into_iter().find(|crease| [[a, b], [b, a]].contains(&crease.0))?;
    Some(session.scene()[id].path().to_owned())
}
