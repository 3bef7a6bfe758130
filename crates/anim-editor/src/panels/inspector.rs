//! A control for every key of the selected table.

use anim_model::property::Takes;
use anim_scene::edit::{Command, Keying};
use anim_scene::{Property, PropertyId};
use egui::{Color32, Label, Response, ScrollArea, Slider, SliderClamping, Ui, WidgetType, vec2};

use crate::fields;
use crate::outline::{OutlineItem, Setting};
use crate::session::{Revision, Session};
use crate::shortcuts::{Action, Asked};
use crate::widgets::{
    GOLD, Memo, choose, diamond, entry, focus_entry, named, number_field, painted_button, shown, sign_button, typed,
};

/// A range wider than this gets a field to drag instead of a slider.
const WIDEST_SLIDER: f64 = 360.0;

const LABEL_WIDTH: f32 = 86.0;

/// These are listed first.
const FOREMOST: [&str; 6] = ["position", "rotation", "scale", "parent", "file", "clip"];

#[derive(Default)]
pub(crate) struct Inspector {
    contents: Memo<(Revision, String), (Vec<OutlineItem>, Vec<Setting>)>,
}

impl Inspector {
    pub(crate) fn show(&mut self, ui: &mut Ui, session: &mut Session, asked: &mut Asked) {
        ui.add_space(4.0);
        if session.editor.is_bare() {
            ui.label("This is a bare capture or mesh. To edit it, put it in a scene.");
            return asked.actions.extend(ui.button("Make a scene of it").clicked().then_some(Action::Import));
        }
        let revision = session.revision();
        let (things, settings) = self.contents.get((revision, session.active().to_owned()), || {
            let mut settings = crate::outline::settings(&session.editor, session.active());
            settings
                .sort_by_key(|setting| FOREMOST.iter().position(|key| *key == setting.label).unwrap_or(FOREMOST.len()));
            (crate::outline::outline(&session.editor), settings)
        });
        session.prune(|table| things.iter().any(|thing| thing.table == table));
        let Some(thing) = things.iter().find(|thing| thing.table == session.active()) else { return };
        let scene = session.scene().clone();
        let time = session.time();
        let state = scene.animated_at(time).ok();
        ui.horizontal(|ui| heading(ui, session, asked, thing));
        ui.separator();
        ScrollArea::vertical().id_salt(&thing.table).auto_shrink(false).show(ui, |ui| {
            for setting in settings {
                let number = |&id: &PropertyId| Number {
                    property: &scene[id],
                    value: state.as_ref().map_or(scene[id].value(), |state| state.number(id)),
                };
                let numbers: Vec<Number<'_>> = setting.numbers.iter().map(number).collect();
                ui.push_id(&setting.path, |ui| {
                    ui.horizontal(|ui| {
                        ui.spacing_mut().item_spacing.x = 3.0;
                        let is_keyable = numbers.first().is_some_and(|number| number.property.is_keyable());
                        label(ui, session, setting, if is_keyable { LABEL_WIDTH } else { LABEL_WIDTH + 17.0 });
                        match &numbers[..] {
                            [] if setting.label == "parent" && thing.group != "goal" => {
                                parent(ui, session, thing, setting, things)
                            }
                            [] => fields::control(ui, session, asked, setting),
                            _ => {
                                if is_keyable {
                                    key_button(ui, session, setting, &scene);
                                }
                                if setting.is_optional() && sign_button(ui, "×", &format!("Clear {}", setting.path)) {
                                    reset(session, setting);
                                }
                                number_fields(ui, session, setting, &numbers);
                            }
                        }
                    });
                    if numbers.is_empty() && fields::is_tall(setting) {
                        fields::rows(ui, session, setting);
                    }
                });
            }
            scene.warnings().iter().take(5).for_each(|warning| drop(ui.colored_label(GOLD, warning.message())));
        });
    }
}

struct Number<'a> {
    property: &'a Property,
    value: f64,
}

fn heading(ui: &mut Ui, session: &mut Session, asked: &mut Asked, thing: &OutlineItem) {
    let wants_name = std::mem::take(&mut asked.wants_name);
    if session.selection().len() > 1 {
        ui.weak(format!("1 of {}", session.selection().len()));
    }
    match thing.group {
        "" => _ = ui.strong(&thing.name),
        "shot" => _ = ui.strong(format!("shot {}", thing.name)),
        _ if thing.is_joint => _ = ui.add(Label::new(egui::RichText::new(&thing.name).strong()).truncate()),
        group => {
            ui.strong(group);
            let renamed = ui.allocate_ui(ui.available_size() - vec2(60.0, 0.0), |ui| {
                wants_name.then(|| focus_entry(ui, "Name", &thing.name));
                entry(ui, "Name", &thing.name, "")
            });
            let rename = |name: &String| Command::Rename { table: thing.table.clone(), name: name.clone() };
            if let Some(name) = renamed.inner.filter(|name| session.apply(&rename(name))) {
                session.choose(&anim_document::join_path(group, name.trim()), false);
            }
            if ui.button("Delete").clicked() {
                session.apply(&Command::Delete { tables: vec![thing.table.clone()], time: session.time() });
            }
        }
    }
}

/// What the file gives is brighter than a default.
fn label(ui: &mut Ui, session: &mut Session, setting: &Setting, width: f32) {
    let size = vec2(width, ui.spacing().interact_size.y);
    let color = if setting.written.is_some() { ui.visuals().strong_text_color() } else { ui.visuals().text_color() };
    let text = egui::RichText::new(setting.label.replace('_', " ")).color(color);
    let layout = egui::Layout::left_to_right(egui::Align::Center);
    let response = ui.allocate_ui_with_layout(size, layout, |ui| {
        ui.set_min_size(size);
        ui.add(Label::new(text).truncate().show_tooltip_when_elided(false).sense(egui::Sense::CLICK))
    });
    response.inner.on_hover_text(format!("{}\n{}", setting.path, setting.description.replace('`', ""))).context_menu(
        |ui| {
            if ui.button("Reset").clicked() {
                reset(session, setting);
            }
            if !setting.numbers.is_empty() && ui.button("Remove its curves").clicked() {
                session.apply(&Command::RemoveKeys { paths: vec![setting.path.clone()], time: None });
            }
        },
    );
}

/// A number that is gone without a value cannot keep its curve.
fn reset(session: &mut Session, setting: &Setting) {
    let paths =
        if setting.is_optional() && !setting.numbers.is_empty() { vec![setting.path.clone()] } else { Vec::new() };
    session.apply(&Command::All(vec![
        Command::RemoveKeys { paths, time: None },
        Command::Reset { path: setting.path.clone() },
    ]));
}

/// Hollow, it has no curve; gold, it has a key at this time, which a click removes.
fn key_button(ui: &mut Ui, session: &mut Session, setting: &Setting, scene: &anim_scene::Scene) {
    let curves = setting.numbers.iter().map(|&id| scene.curve_of(id));
    let time = session.time();
    let is_on_key = curves
        .clone()
        .all(|curve| curve.is_some_and(|curve| curve.key_times().iter().any(|key| (key - time).abs() < 1e-5)));
    let response = painted_button(ui, 14.0, &format!("Key {}", setting.path));
    let outline = if curves.flatten().next().is_some() {
        GOLD
    } else {
        ui.style().interact(&response).fg_stroke.color.gamma_multiply(0.6)
    };
    ui.painter().add(diamond(
        response.rect.center(),
        5.0,
        if is_on_key { GOLD } else { Color32::TRANSPARENT },
        outline,
    ));
    match response.on_hover_text(if is_on_key { "Remove this key" } else { "Key it at this time" }).clicked() {
        true if is_on_key => {
            _ = session.apply(&Command::RemoveKeys { paths: vec![setting.path.clone()], time: Some(time) })
        }
        true => session.key(vec![setting.path.clone()]),
        false => {}
    }
}

fn number_fields(ui: &mut Ui, session: &mut Session, setting: &Setting, numbers: &[Number<'_>]) {
    let mut values: Vec<f64> = numbers.iter().map(|number| number.value).collect();
    if numbers.len() == 3 && numbers[0].property.path().ends_with(".r") {
        let mut bytes = [0, 1, 2].map(|part| (values[part] * 255.0).round() as u8);
        let response = ui.color_edit_button_srgb(&mut bytes);
        let typed = entry(ui, &setting.path, &format!("#{:02x}{:02x}{:02x}", bytes[0], bytes[1], bytes[2]), "");
        let typed = typed.and_then(|text| Color32::from_hex(&format!("#{}", text.trim().trim_start_matches('#'))).ok());
        if let Some(bytes) =
            typed.map(|color| [color.r(), color.g(), color.b()]).or(response.changed().then_some(bytes))
        {
            let all = numbers
                .iter()
                .zip(bytes)
                .map(|(number, byte)| (number.property.path().to_owned(), f64::from(byte) / 255.0));
            session.set_numbers(all.collect(), session.keying());
        }
        return;
    }
    for (number, value) in numbers.iter().zip(&mut values) {
        let response = field(ui, value, number.property, setting, numbers.len());
        named(&response, WidgetType::DragValue, number.property.path());
        if response.changed() && *value != number.value {
            let keying = if number.property.is_keyable() { session.keying() } else { Keying::IfKeyed };
            session.set_numbers(vec![(number.property.path().to_owned(), *value)], keying);
        }
    }
}

fn field(ui: &mut Ui, value: &mut f64, property: &Property, setting: &Setting, count: usize) -> Response {
    let range = property.range();
    // A morph's slider runs from 0 to 1, though it may be given more.
    let (reach, clamping) = match &setting.field.takes {
        Takes::Numbers { range: usual, .. } if setting.field.value.is_empty() => (usual.clone(), SliderClamping::Never),
        _ => (range.clone(), SliderClamping::Edits),
    };
    let least_speed = if setting.is_whole() || setting.label.ends_with("rotation") { 0.25 } else { 0.005 };
    if count == 1 && reach.end() - reach.start() <= WIDEST_SLIDER {
        ui.spacing_mut().slider_width = (ui.available_width() - 66.0).max(30.0);
        let parser = typed(*value);
        let slider = Slider::new(value, reach).clamping(clamping).update_while_editing(false).custom_parser(parser);
        let slider = if setting.is_whole() { slider.step_by(1.0) } else { slider };
        return ui.add(slider.custom_formatter(|value, _| shown(value)));
    }
    let speed = (value.abs() * 0.005).clamp(least_speed, 1e6);
    let field = number_field(value, speed).range(range).max_decimals(if setting.is_whole() { 0 } else { 15 });
    ui.add_sized(vec2(if setting.is_optional() { 50.0 } else { 56.0 }, ui.spacing().interact_size.y), field)
}

fn parent(ui: &mut Ui, session: &mut Session, thing: &OutlineItem, setting: &Setting, things: &[OutlineItem]) {
    let nodes: Vec<&str> = things
        .iter()
        .filter(|other| other.group == "node" && other.table != thing.table)
        .map(|other| other.name.as_str())
        .collect();
    let none = if thing.is_joint { "its own" } else { "none" };
    let current = setting.written.as_deref().map_or(none, |name| name.trim_matches(['"', '\'']));
    if let Some(place) = choose(ui, &setting.path, current, [none].into_iter().chain(nodes.iter().copied())) {
        let parent = place.checked_sub(1).map(|place| nodes[place].to_owned());
        session.apply(&Command::Reparent { table: thing.table.clone(), parent, time: session.time() });
    }
}
