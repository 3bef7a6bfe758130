//! The column beside the curves: the selected key's numbers, and the active curve's options.

use anim_curves::{Continuity, Ease};
use anim_scene::edit::{Command, CurveOf};
use egui::{ScrollArea, Slider, Ui, WidgetType};

use super::Graph;
use crate::axes::Spot;
use crate::fields;
use crate::outline::Setting;
use crate::session::Session;
use crate::shortcuts::Asked;
use crate::widgets::{choose, named, number_field};

const CONTINUITIES: [(&str, Continuity); 3] =
    [("broken", Continuity::Broken), ("aligned", Continuity::Aligned), ("c2", Continuity::C2)];
const EASES: [(&str, Option<Ease>); 5] = [
    ("auto", None),
    ("in", Some(Ease::In)),
    ("out", Some(Ease::Out)),
    ("in-out", Some(Ease::InOut)),
    ("hold", Some(Ease::Hold)),
];
const WRAPS: [(&str, &str); 3] = [("hold", "false"), ("repeat", "true"), ("ping-pong", "\"ping-pong\"")];

fn row<T>(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let row = ui.horizontal(|ui| {
        let width = ui.label(label).rect.width();
        ui.add_space((54.0 - width).max(0.0));
        ui.spacing_mut().slider_width = 58.0;
        contents(ui)
    });
    row.inner
}

impl Graph {
    pub(super) fn show_options(&mut self, ui: &mut Ui, session: &mut Session, asked: &mut Asked) {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let Some(curve) = self.active_channel().and_then(|channel| channel.curve.clone()) else { return };
            self.key_fields(ui, session);
            if curve.animation.has_handles() && self.has_selection() {
                self.handle_choices(ui, session);
            } else if self.has_selection() && curve.shape().is_some() && ui.button("Give it handles").clicked() {
                session.apply(&Command::SetKind { curve: curve.path().to_owned(), kind: "handles".to_owned() });
            }
            self.curve_options(ui, session, asked, &curve);
            row(ui, "flatness", |ui| {
                named(
                    &ui.add(Slider::new(&mut self.flatness, 1e-4..=0.2).logarithmic(true).max_decimals(4)),
                    WidgetType::Slider,
                    "Flatness",
                )
            });
            let (axes, flatness) = (self.axes, self.flatness);
            let active = self.channels.iter_mut().find(|channel| channel.path == self.active);
            ui.weak(format!(
                "drawn with {} points",
                active.map_or(0, |channel| channel.trace(axes, flatness).line.len())
            ));
        });
    }

    /// The selected key's fields. With several selected, the others move as the first does.
    fn key_fields(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some((channel, key)) = self.selected().next() else { return };
        let old = channel.points[key];
        let span = channel.range[1] - channel.range[0];
        let (mut time, mut value) = (old.time, old.value);
        row(ui, "key", |ui| {
            named(&ui.add(number_field(&mut time, 0.01).suffix(" s")), WidgetType::DragValue, "Key time");
            named(&ui.add(number_field(&mut value, span / 200.0)), WidgetType::DragValue, "Key value");
        });
        if (time - old.time).abs() > 1e-6 || (value - old.value).abs() > 1e-6 {
            // What is typed is taken as it is.
            let held = self.hold();
            let snaps = std::mem::replace(&mut self.snaps, false);
            let outcome = self.move_keys(session, &held, |key| Spot {
                time: key.time + (time - old.time),
                level: key.level + (value - old.value) / span,
            });
            self.snaps = snaps;
            session.report(outcome);
        }
    }

    fn handle_choices(&mut self, ui: &mut Ui, session: &mut Session) {
        let keys: Vec<_> = self
            .selected()
            .filter_map(|(channel, key)| {
                Some((channel.path.clone(), *channel.handles.get(key)?, channel.keys[key].clone()))
            })
            .collect();
        let Some((_, first, written)) = keys.first() else { return };
        let current = CONTINUITIES.iter().find(|known| known.1 == first.continuity).map_or("", |known| known.0);
        if let Some(place) =
            row(ui, "handles", |ui| choose(ui, "Continuity", current, CONTINUITIES.map(|known| known.0)))
        {
            for (path, key, _) in &keys {
                session.apply(&Command::SetContinuity {
                    path: path.clone(),
                    time: key.time,
                    continuity: CONTINUITIES[place].1,
                });
            }
        }
        let is_by_hand = written.ease.is_none() && written.handles.iter().any(Option::is_some);
        let current =
            EASES.iter().find(|known| known.1 == written.ease && !is_by_hand).map_or("by hand", |known| known.0);
        if let Some(place) = row(ui, "ease", |ui| choose(ui, "Ease", current, EASES.map(|known| known.0))) {
            self.change_keys(session, |key| {
                let mut key = key.plain();
                key.ease = EASES[place].1;
                Some(key)
            });
        }
    }

    fn curve_options(&mut self, ui: &mut Ui, session: &mut Session, asked: &mut Asked, curve: &CurveOf) {
        let table = session.editor.table_of(curve);
        let kinds = crate::outline::curve_kinds();
        if let Some(place) = row(ui, "kind", |ui| choose(ui, "Kind", curve.kind(), kinds.iter().copied())) {
            session.apply(&Command::SetKind { curve: curve.path().to_owned(), kind: kinds[place].to_owned() });
        }
        let settings =
            self.options.get((session.revision(), table.clone()), || crate::outline::settings(&session.editor, &table));
        let repeats = settings.iter().any(|setting| {
            setting.label == "wrap"
                && setting.written.as_deref().is_some_and(|wrap| wrap == "true" || wrap.contains("repeat"))
        });
        for setting in settings {
            match setting.label.as_str() {
                "keys" | "columns" | "file" | "unwrap" | "period" | "additive"
                    if setting.label == "keys"
                        || (setting.written.is_none() && !(repeats && setting.label == "period")) => {}
                "wrap" => row(ui, "wrap", |ui| wrap(ui, session, setting, &table)),
                "tension" => row(ui, "tension", |ui| tension(ui, session, setting)),
                label => {
                    ui.push_id(label, |ui| {
                        row(ui, label, |ui| fields::control(ui, session, asked, setting));
                        fields::is_tall(setting).then(|| fields::rows(ui, session, setting));
                    });
                }
            }
        }
        if let Some(mask) = curve.mask() {
            let named = ["chaikin", "lane-riesenfeld", "four-point"];
            if let Some(place) = row(ui, "scheme", |ui| choose(ui, "Scheme", "choose", named)) {
                session.apply(&Command::Set { path: format!("{table}.mask"), value: named[place].to_owned() });
            }
            let weights: Vec<String> = mask.evaluation_mask().iter().map(|weight| format!("{weight:.3}")).collect();
            ui.weak(format!("evaluation mask: {}", weights.join(", ")));
        }
    }
}

fn wrap(ui: &mut Ui, session: &mut Session, setting: &Setting, table: &str) {
    let written = setting.written.as_deref().unwrap_or("false");
    let current =
        WRAPS.iter().find(|known| known.1 == written || written.contains(known.0)).map_or("", |known| known.0);
    if let Some(place) =
        choose(ui, "Wrap", current, WRAPS.map(|known| known.0)).filter(|&place| WRAPS[place].0 != current)
    {
        let set = Command::Set { path: setting.path.clone(), value: WRAPS[place].1.to_owned() };
        session.apply(&Command::All(vec![Command::Reset { path: format!("{table}.period") }, set]));
    }
}

fn tension(ui: &mut Ui, session: &mut Session, setting: &Setting) {
    let mut tension = setting.written.as_deref().and_then(|written| written.parse().ok()).unwrap_or(0.0);
    let response = ui.add(Slider::new(&mut tension, -1.0..=1.0).clamping(egui::SliderClamping::Edits).max_decimals(2));
    named(&response, WidgetType::Slider, "Tension");
    if response.changed() {
        session.apply(&Command::Set { path: setting.path.clone(), value: f64::to_string(&tension) });
    }
}
