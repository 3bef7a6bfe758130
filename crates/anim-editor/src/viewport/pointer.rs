//! Selecting and dragging in the picture. What is drawn last is found first: handles, the gizmo, icons, bones, and then the
//! picture itself.

use anim_scene::edit::CageOutline;
use anim_scene::{State, Subject};
use egui::{Pos2, Response, Ui};

use super::gizmo::{Gizmo, Part};
use super::points::{Handle, Handles};
use super::{Screen, Viewport, bones, cage, guides};
use crate::pictures::Picture;
use crate::session::Session;
use crate::tool::Tool;

impl Viewport {
    pub(super) fn take_pointer(&mut self, ui: &Ui, session: &mut Session, response: &Response, picture: &Picture) {
        let screen = Screen { camera: picture.camera, rect: response.rect };
        let (pointer, is_down, modifiers) =
            ui.input(|input| (input.pointer.latest_pos(), input.pointer.primary_down(), input.modifiers));
        let was_dragged = self.grip.is_some() || self.drag.as_ref().is_some_and(|drag| drag.has_moved());
        if let Some(at) = pointer {
            self.grip.iter_mut().for_each(|grip| grip.follow(session, at));
            self.drag.iter_mut().for_each(|drag| drag.follow(session, at));
        }
        self.grip.take_if(|_| !is_down);
        self.drag.take_if(|_| !is_down);

        let scene = session.shown();
        let Ok(state) = scene.keyed_at(session.time()) else { return };
        let hover = pointer.filter(|_| response.hovered() && !was_dragged);
        let press = hover.filter(|_| ui.input(|input| input.pointer.primary_pressed()) && !modifiers.shift);
        let handles = Handles::of(session, &state, screen, self.tool == Tool::Cage);
        let handle = handles.as_ref().zip(hover).and_then(|(handles, at)| handles.at(at));
        let part = self.gizmo(session, &state, screen).zip(hover).and_then(|(gizmo, at)| gizmo.part_at(at));

        let painter = ui.painter();
        let bones = if self.shows_bones { bones::bones(session, &state, screen) } else { Vec::new() };
        let guides = self
            .guides
            .get((session.revision(), session.frame(), session.choices()), || guides::guides(session, &state));
        let guides = if self.shows_guides { &guides[..] } else { &[] };
        let guide = hover.and_then(|at| guides::guide_at(guides, screen, at)).map(|guide| guide.table.clone());
        let bone = hover.and_then(|at| bones::bone_at(&bones, at));
        bones::paint(painter, &bones, session, bone);
        guides::paint(painter, guides, session, screen, guide.as_deref());
        let table_at = |at: Pos2| {
            let pixel = (at - response.rect.min) * ui.pixels_per_point();
            let bone = bone.map(|id| scene.hierarchy().table_of(id));
            guide.clone().or(bone).or_else(|| {
                table_in_picture(
                    &state,
                    scene.subject(picture.objects.as_ref()?.at(pixel.x as u32, pixel.y as u32)?)?,
                    screen,
                    at,
                )
            })
        };

        match (handle, press, hover) {
            (Some(edge @ Handle::Edge(ends)), ..) if response.clicked() => {
                cage::click_edge(session, ends, self.picked(session) == Some(edge));
                self.picked = Some((session.choices(), edge));
            }
            (Some(handle @ (Handle::Point(_) | Handle::Face(_))), Some(at), _) => {
                self.grip = handles.as_ref().and_then(|handles| handles.grip(handle, at));
                self.picked = Some((session.choices(), handle));
            }
            // A tap goes down and up within one frame.
            (None, Some(at), _) if is_down => {
                // Reaching needs no click to select first.
                let reached = table_at(at).filter(|_| part.is_none() && self.tool == Tool::Reach);
                let part = part.or(reached.inspect(|table| session.choose(table, false)).map(|_| Part::Middle));
                self.drag = self
                    .gizmo(session, &state, screen)
                    .zip(part)
                    .and_then(|(gizmo, part)| gizmo.grab(session, &state, part, at));
                // What is posed between keys must be seen as it will be keyed.
                session.is_stepped &= self.drag.is_none();
            }
            // A click that does not drag goes through the gizmo, as that covers the bones around it.
            (None, _, Some(at)) if response.clicked() => {
                let table = table_at(at);
                if table.as_ref().is_some_and(|table| scene.picture().cameras.of_table(table).is_some()) {
                    self.free_camera =
                        Some((self.free_camera.map_or(screen.camera, |free| free.0), session.revision().file));
                }
                if table.is_some() || (part.is_none() && !modifiers.shift) {
                    session.choose(&table.unwrap_or_default(), modifiers.shift || modifiers.command);
                }
            }
            _ => {}
        }
        if let Some(gizmo) = self.gizmo(session, &state, screen) {
            gizmo.paint(painter, self.drag.as_ref().map(|drag| drag.part()).or(part.filter(|_| handle.is_none())));
        }
        handles.inspect(|handles| handles.paint(painter, [handle, self.picked(session)]));
    }

    fn gizmo(&self, session: &Session, state: &State<'_>, screen: Screen) -> Option<Gizmo> {
        let point = match self.picked(session) {
            Some(Handle::Point(index)) if CageOutline::of(state.model, session.active()).is_none() => Some(index),
            _ => None,
        };
        Gizmo::of(session, state, screen, self.tool, self.has_local_axes, point)
    }
}

/// The table of what is seen at a place; on a skin, that of the bone which moves it there.
fn table_in_picture(state: &State<'_>, subject: Subject<'_>, screen: Screen, at: Pos2) -> Option<String> {
    let hierarchy = state.model.hierarchy();
    let Subject::Node(name) = subject else { return Some(subject.table(state.model)) };
    let node = hierarchy.skeleton.find(name).filter(|&id| hierarchy.node(id).is_some());
    let node = hierarchy.frame_of(&["node".to_owned(), name.to_owned()]).or(node)?;
    let eye = screen.point(at, 0.0);
    Some(hierarchy.table_of(state.bone_under(node, eye, screen.point(at, 1.0) - eye).unwrap_or(node)))
}
