//! What each action does.

use anim_scene::edit::Command;

use super::App;
use crate::panels::Timeline;
use crate::posing;
use crate::shortcuts::Action;

impl App {
    /// Says whether anything was asked for.
    pub(super) fn act(&mut self) -> bool {
        let wish = self.asked.file.take();
        let actions = std::mem::take(&mut self.asked.actions);
        actions.iter().for_each(|&action| self.carry_out(action));
        wish.map(|wish| self.files.choose_for(wish, &self.session)).is_some() || !actions.is_empty()
    }

    fn carry_out(&mut self, action: Action) {
        use Action::*;
        let session = &mut self.session;
        match action {
            ShowPanels => {
                self.is_editing ^= true;
                session.clock.is_playing &= !self.is_editing;
            }
            Help => self.shows_help ^= true,
            Play | Back | Forward | ToStart | ToEnd | PreviousKey | NextKey | Loop | PlayFromHere | PlayToHere
            | PlayAll => self.move_clock(action),
            Simulate => session.simulates ^= true,
            Stepped => session.is_stepped ^= true,
            AutoKey => session.keys_automatically ^= true,
            Undo => session.undo(),
            Redo => session.redo(),
            Paste | PasteMirrored if self.asked.pasted.is_none() => self.clipboard.awaited = Some(action),
            Copy | Cut | Paste | PasteMirrored | CopyPose | Duplicate | Delete => self.edit_selection(action),
            Rename => self.asked.wants_name = true,
            SelectChildren => {
                let hierarchy = session.scene().hierarchy();
                let tops: Vec<_> = session.frames().collect();
                let under = hierarchy.listed.iter().filter(|&&id| {
                    !tops.contains(&id) && hierarchy.skeleton.ancestry(id).any(|above| tops.contains(&above))
                });
                session.choose_all(
                    under.map(|&id| hierarchy.table_of(id)).chain(session.selection().to_vec()).collect::<Vec<_>>(),
                );
            }
            Unparent => {
                let time = session.time();
                let free = |table: &String| Command::Reparent { table: table.clone(), parent: None, time };
                session.apply(&Command::All(session.selection().iter().map(free).collect()));
            }
            KeySolved => session.start(Command::KeySolved),
            KeyBodies => session.start(Command::KeyBodies),
            KeyPose => posing::key(session),
            MirrorPose => posing::mirror(session),
            ResetPose => posing::reset(session),
            Pin => posing::pin(session),
            PickUp => posing::pick_up(session, self.viewport.camera(&self.pictures)),
            PutDown | Throw => posing::let_go(session, action == Throw),
            RemoveCameraKey | RemoveCameraKeys => {
                let time = Some(session.time()).filter(|_| action == RemoveCameraKey);
                session.apply(&Command::RemoveKeys { paths: session.camera_paths(), time });
            }
            DopeSheet | Curves => self.shows_curves = action == Curves,
            Fit if !self.is_over_keys => self.viewport.carry_out(FrameSelection, session, &self.pictures),
            Snap => self.graph.carry_out(action),
            Fit | SelectAll if self.shows_curves => self.graph.carry_out(action),
            Fit | SelectAll | Ease(_) | Marker => {
                self.shows_curves = false;
                self.sheet.carry_out(action, session);
            }
            SwitchCamera | SceneCamera | LookFrom(_) | FrameSelection | Use(_) | LocalAxes | Key | Finer | Coarser
            | Extrude | SetCameraKey | MotionPath | OnionSkins | Bones | Guides | Grid => {
                self.viewport.carry_out(action, session, &self.pictures)
            }
            New | Open | Import | Save | SaveAs | SaveMovie | Close | AddShot | AddCard | OpenShot => {
                self.is_editing |= matches!(action, New | Import);
                self.files.carry_out(action, session);
            }
        }
    }

    fn move_clock(&mut self, action: Action) {
        let keys = self.key_times();
        let session = &mut self.session;
        let frame = session.frame();
        let [first, last] = session.clock.ends(session.scene());
        let times = keys
            .into_iter()
            .chain(Timeline::camera_keys(session))
            .chain(session.markers().into_iter().map(|marker| marker.0));
        let stops: Vec<u32> = times.map(|time| session.frame_at(time)).collect();
        let clock = &mut session.clock;
        match action {
            Action::Play => clock.toggle(session.editor.scene()),
            Action::Back => clock.go_to(frame.saturating_sub(1)),
            Action::Forward => clock.go_to((frame + 1).min(session.editor.scene().frames() - 1)),
            Action::ToStart => clock.go_to(first),
            Action::ToEnd => clock.go_to(last),
            Action::PreviousKey => clock.go_to(stops.into_iter().filter(|&stop| stop < frame).max().unwrap_or(frame)),
            Action::NextKey => clock.go_to(stops.into_iter().filter(|&stop| stop > frame).min().unwrap_or(frame)),
            Action::Loop => clock.loops ^= true,
            Action::PlayFromHere => {
                clock.range =
                    Some([frame, clock.range.map(|range| range[1]).filter(|&own| own >= frame).unwrap_or(u32::MAX)])
            }
            Action::PlayToHere => clock.range = Some([if first <= frame { first } else { 0 }, frame]),
            _ => clock.range = None,
        }
    }

    /// It is of the selected keys if there are any, and otherwise of the selected things.
    pub(super) fn edit_selection(&mut self, action: Action) {
        let Self { session, graph, sheet, clipboard, .. } = self;
        let has_keys = if self.shows_curves { graph.has_selection() } else { sheet.has_selection() };
        let mut copy_keys = || if self.shows_curves { graph.copy(session) } else { sheet.copy(session) };
        let time = session.time();
        match action {
            Action::Copy if has_keys => clipboard.put(Some(copy_keys())),
            Action::Copy => clipboard.copy_selection(session),
            Action::CopyPose => clipboard.put(posing::copy(session, None)),
            Action::Cut => [Action::Copy, Action::Delete].into_iter().for_each(|action| self.edit_selection(action)),
            Action::Duplicate if has_keys && self.shows_curves => {
                copy_keys();
                graph.paste(session);
            }
            Action::Delete if has_keys && self.shows_curves => graph.delete_selection(session),
            Action::Duplicate | Action::Delete if has_keys => sheet.carry_out(action, session),
            Action::Delete if self.viewport.has_picked(session) => {
                session.message =
                    Some("A part of a cage cannot be deleted. Choose another tool to delete the node.".to_owned());
            }
            Action::Duplicate | Action::Delete if posing::selected_joints(session).is_some() => {
                session.message =
                    Some("A joint is a part of its figure's file. Select the figure, or keys of the joint.".to_owned());
            }
            Action::Duplicate | Action::Delete => {
                let tables: Vec<String> =
                    session.selection().iter().filter(|table| table.contains('.')).cloned().collect();
                match action {
                    _ if tables.is_empty() => {}
                    Action::Duplicate => {
                        _ = session.apply(&Command::Paste { text: session.editor.copy(&tables), time })
                    }
                    _ if session.apply(&Command::Delete { tables, time }) => session.choose_all([]),
                    _ => {}
                }
            }
            _ => {
                self.asked.pasted.take().into_iter().for_each(|text| clipboard.text = text);
                if self.shows_curves && graph.has_copied(&clipboard.text) {
                    graph.paste(session);
                } else {
                    clipboard.paste(session, action == Action::PasteMirrored);
                }
            }
        }
    }
}
