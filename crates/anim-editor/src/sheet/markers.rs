//! Names for times.

use anim_document::edits;
use anim_scene::edit::{Command, Keyframe};

use crate::session::Session;

/// Has `change` edit the scene's markers.
pub(super) fn change(session: &mut Session, change: impl FnOnce(&mut Vec<(f64, String)>)) {
    // The list is written whole, so it must have every earlier change.
    session.catch_up();
    let mut markers = session.markers();
    change(&mut markers);
    let marker = |(time, name): &(f64, String)| {
        format!("[{}, {}]", edits::number(Keyframe::tidy_time(*time)), edits::quoted(name))
    };
    let path = "markers".to_owned();
    session.apply(&match markers.iter().map(marker).collect::<Vec<_>>().join(", ") {
        list if list.is_empty() => Command::Reset { path },
        list => Command::Set { path, value: format!("[{list}]") },
    });
}

/// Adds one at the current time, unless there is one, and returns its index.
pub(super) fn add(session: &mut Session) -> usize {
    let time = session.time();
    let markers = session.markers();
    markers.iter().position(|marker| (marker.0 - time).abs() < 1e-5).unwrap_or_else(|| {
        change(session, |all| all.push((time, format!("marker {}", all.len() + 1))));
        markers.len()
    })
}
