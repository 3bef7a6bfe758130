//! The curve editor: a list of numbers, their curves together, and the options of one.

mod channel;
mod draw;
mod gestures;
mod list;
mod options;
mod selection;

use egui::{Panel, Sense, Ui};

use crate::axes::Axes;
pub(crate) use channel::Channel;
use gestures::Gesture;
use list::List;
use selection::{Copied, Selection};

use crate::outline::Setting;
use crate::session::{Revision, Session};
use crate::shortcuts::{Action, Asked};
use crate::widgets::Memo;

pub(crate) struct Graph {
    /// The numbers that are shown.
    pub(crate) channels: Vec<Channel>,
    /// The path of the one that a click adds keys to.
    pub(crate) active: String,
    pub(crate) axes: Axes,
    selection: Selection,
    gesture: Option<Gesture>,
    /// What it last put on the clipboard, as text and number by number.
    copied: (String, Vec<Copied>),
    pub(crate) snaps: bool,
    /// How far a drawn curve may be from the true one, as a share of its range.
    flatness: f64,
    /// The scene's length when it was last fitted to the view. None asks for a fit.
    fitted: Option<f64>,
    list: List,
    options: Memo<(Revision, String), Vec<Setting>>,
}

impl Default for Graph {
    fn default() -> Self {
        let (channels, active, axes, selection, gesture, copied, fitted, list, options) = Default::default();
        Self { channels, active, axes, selection, gesture, copied, snaps: true, flatness: 1e-3, fitted, list, options }
    }
}

impl Graph {
    pub(crate) fn key_times(&self) -> Vec<f64> {
        self.active_channel().into_iter().flat_map(|channel| &channel.points).map(|point| point.time).collect()
    }

    fn active_channel(&self) -> Option<&Channel> {
        self.channels.iter().find(|channel| channel.path == self.active)
    }

    pub(crate) fn carry_out(&mut self, action: Action) {
        match action {
            Action::Fit => self.fitted = None,
            Action::Snap => self.snaps ^= true,
            _ => self.select_where(|_| true),
        }
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, session: &mut Session, asked: &mut Asked) {
        self.follow_selection(session);
        self.refresh(session);
        let bare = egui::Frame::NONE.inner_margin(3.0);
        Panel::left("numbers")
            .frame(bare)
            .default_size(164.0)
            .min_size(100.0)
            .show(ui, |ui| self.show_list(ui, session));
        Panel::right("curve")
            .frame(bare)
            .default_size(190.0)
            .min_size(190.0)
            .show(ui, |ui| self.show_options(ui, session, asked));
        let (rect, response) =
            ui.allocate_exact_size(ui.available_size().max(egui::vec2(20.0, 30.0)), Sense::CLICK | Sense::DRAG);
        self.axes.rect = rect;
        self.take_pointer(ui, session, &response);
        self.refresh(session);
        self.draw(&ui.painter_at(rect), session);
    }

    /// Brings the channels up to date with the scene.
    fn refresh(&mut self, session: &Session) {
        let is_held = self.gesture.is_some();
        let duration = session.scene().duration();
        self.channels.retain_mut(|channel| channel.refresh(session, is_held));
        if self.active_channel().is_none() {
            self.active = self.channels.first().map(|channel| channel.path.clone()).unwrap_or_default();
        }
        if self.fitted.replace(duration) != Some(duration) {
            self.channels.iter_mut().for_each(Channel::fit);
            let times = self.channels.iter().flat_map(|channel| &channel.points).map(|point| point.time);
            self.axes.fit(times.fold([0.0, duration], |[start, end], time| [time.min(start), time.max(end)]));
        }
    }

    /// The time of the nearest frame, if keys snap.
    fn snapped(&self, session: &Session, time: f64) -> f64 {
        if self.snaps { (time * session.scene().fps()).round() / session.scene().fps() } else { time }
    }
}
