//! Controls for the settings that are not numbers with paths. Each is made from the form of its value, so none takes TOML.

use std::path::Path;

use anim_document::{edits, split_path};
use anim_model::property::{Section, Takes};
use anim_scene::edit::{Command, Editor};
use egui::{CollapsingHeader, Color32, Ui, WidgetType, vec2};
use toml_edit::{Array, InlineTable, Value};

use crate::outline::{Setting, extensions_for, first_value, names_for, next_item};
use crate::session::Session;
use crate::shortcuts::{Asked, FileWish};
use crate::widgets::{choose, entry, named, number_field, sign_button};

/// A longer list starts folded, and shows no more than [`MOST_ITEMS`] at once.
const SHORT_LIST: usize = 8;
const MOST_ITEMS: usize = 200;

/// The keys whose numbers count or index things.
const WHOLE: [&str; 9] = ["faces", "corners", "count", "seed", "edge", "at", "pins", "pairs", "size"];

/// Whether a setting's control needs rows of its own, under its label.
pub(crate) fn is_tall(setting: &Setting) -> bool {
    let is_list = setting.field.value.starts_with("a list") || setting.field.value.starts_with("a table");
    is_list && setting.written.as_ref().is_some_and(|value| value.starts_with(['[', '{']))
}

/// The control that stands beside a setting's label.
pub(crate) fn control(ui: &mut Ui, session: &mut Session, asked: &mut Asked, setting: &Setting) {
    let path = split_path(&setting.path);
    let key = path[path.len() - 1].as_str();
    let value = setting.written.as_deref().or(setting.default_value()).and_then(|value| value.parse::<Value>().ok());
    let has_choices = !setting.choices.is_empty() || matches!(setting.field.takes, Takes::Node | Takes::System);
    if has_choices {
        let none = if key == "clip" { "first" } else { "none" };
        let labels =
            setting.choices.iter().map(|choice| choice.label.as_str()).chain(setting.is_optional().then_some(none));
        let current = setting.chosen().map(|choice| choice.label.as_str());
        let chosen = choose(ui, &setting.path, current.or(setting.written.as_deref()).unwrap_or(none), labels);
        let chosen = chosen
            .map(|place| setting.choices.get(place))
            .filter(|&chosen| chosen != setting.chosen() || chosen.is_none());
        return chosen
            .into_iter()
            .for_each(|choice| change(session, setting, choice.map(|choice| choice.value.clone())));
    }
    let is_file =
        setting.field.takes == Takes::File || (key == "reference" && value.as_ref().is_none_or(Value::is_str));
    if is_file {
        let name = value.as_ref().and_then(Value::as_str).and_then(|name| Path::new(name).file_name());
        let button = ui.add(
            egui::Button::new(name.map_or("Choose...".into(), |name| name.to_string_lossy()))
                .truncate()
                .min_size(vec2(70.0, 0.0)),
        );
        named(&button, WidgetType::Button, &setting.path);
        if button.on_hover_text(value.as_ref().and_then(Value::as_str).unwrap_or("Choose a file")).clicked() {
            asked.file = Some(FileWish { path: setting.path.clone(), extensions: extensions_for(&path) });
        }
    }
    match value {
        None if setting.field.takes == Takes::File => {}
        None if sign_button(ui, "+", &format!("Give {}", setting.path)) => {
            change(
                session,
                setting,
                Some(first_value(&session.editor, &path, key, &setting.field.takes, session.time())),
            );
        }
        Some(mut value) => {
            if setting.is_optional() && sign_button(ui, "×", &format!("Clear {}", setting.path)) {
                return change(session, setting, None);
            }
            if !is_file && !is_tall(setting) && Form::of(session, &path).value(ui, &setting.path, key, &mut value) {
                change(session, setting, Some(value.to_string()));
            }
        }
        None => {}
    }
}

/// The rows of a setting that [`is_tall`].
pub(crate) fn rows(ui: &mut Ui, session: &mut Session, setting: &Setting) {
    let path = split_path(&setting.path);
    let key = path[path.len() - 1].as_str();
    let Some(mut value) = setting.written.as_ref().and_then(|value| value.parse::<Value>().ok()) else { return };
    let section = if let Takes::Tables(section) = &setting.field.takes { Some(section) } else { None };
    let form = Form { section, ..Form::of(session, &path) };
    let shown = ui.indent("rows", |ui| match &mut value {
        Value::Array(list) if list.len() > SHORT_LIST => {
            let header = CollapsingHeader::new(format!("{} items", list.len())).id_salt("long");
            header.show(ui, |ui| form.list(ui, &setting.path, key, list)).body_returned == Some(true)
        }
        Value::Array(list) => form.list(ui, &setting.path, key, list),
        Value::InlineTable(table) => form.map(ui, &setting.path, key, table),
        _ => false,
    });
    if shown.inner {
        let is_empty =
            value.as_array().is_some_and(Array::is_empty) || value.as_inline_table().is_some_and(InlineTable::is_empty);
        change(session, setting, (!(is_empty && setting.is_optional())).then(|| value.to_string()));
    }
}

/// A change to a figure's motion may retarget and mend all of that again, so it is not waited for.
fn change(session: &mut Session, setting: &Setting, value: Option<String>) {
    let path = setting.path.clone();
    let is_slow = ["clip", "mend", "map", "cycle"].contains(&setting.label.as_str());
    let command = match value {
        Some(value) => Command::Set { path, value },
        None => Command::Reset { path },
    };
    if is_slow { session.start(command) } else { _ = session.apply(&command) }
}

/// What the controls inside one setting go by. Each of them says whether it has changed its value.
struct Form<'a> {
    editor: &'a Editor,
    path: &'a [String],
    time: f64,
    /// The keys of the tables that it lists.
    section: Option<&'a Section>,
}

/// Puts in a new value, and keeps the comments and spaces around the old.
fn replace(value: &mut Value, text: &str) -> bool {
    let Ok(mut new) = text.parse::<Value>() else { return false };
    *new.decor_mut() = value.decor().clone();
    *value = new;
    true
}

impl<'a> Form<'a> {
    fn of(session: &'a Session, path: &'a [String]) -> Self {
        Self { editor: &session.editor, path, time: session.time(), section: None }
    }

    fn value(&self, ui: &mut Ui, label: &str, key: &str, value: &mut Value) -> bool {
        let new = match value {
            Value::Boolean(flag) => {
                let mut is_on = *flag.value();
                let response = ui.checkbox(&mut is_on, "");
                named(&response, WidgetType::Checkbox, label);
                response.changed().then(|| is_on.to_string())
            }
            Value::Integer(number) => self.number(ui, label, *number.value() as f64, self.is_whole(label, key)),
            Value::Float(number) => self.number(ui, label, *number.value(), false),
            Value::String(text) => self.text(ui, label, key, text.value()).map(|text| edits::quoted(&text)),
            Value::Array(row) => {
                let parts = row.iter_mut().enumerate();
                return parts
                    .fold(false, |any, (index, part)| any | self.value(ui, &format!("{label}.{index}"), key, part));
            }
            Value::InlineTable(table) => return ui.vertical(|ui| self.table(ui, label, table)).inner,
            Value::Datetime(_) => None,
        };
        new.is_some_and(|new| replace(value, &new))
    }

    fn is_whole(&self, label: &str, key: &str) -> bool {
        let is_length = key == "pairs" && label.matches('.').count() > self.path.len() && label.ends_with(".2");
        (WHOLE.contains(&key) && !is_length)
            || (key == "bursts" && label.ends_with(".1"))
            || (key == "to" && self.path[0] == "cloth")
    }

    fn number(&self, ui: &mut Ui, label: &str, old: f64, is_whole: bool) -> Option<String> {
        let mut number = old;
        let speed = if is_whole || label.contains(".rotation.") { 0.25 } else { (old.abs() * 0.005).max(0.005) };
        let response = ui.add_sized(vec2(50.0, ui.spacing().interact_size.y), number_field(&mut number, speed));
        named(&response, WidgetType::DragValue, label);
        let number = if is_whole { number.round() } else { edits::rounded(number) };
        (response.changed() && number != old).then(|| edits::number(number))
    }

    fn text(&self, ui: &mut Ui, label: &str, key: &str, old: &str) -> Option<String> {
        if let Some(names) = names_for(self.editor, self.path, key) {
            let chosen = choose(ui, label, old, names.iter().map(String::as_str));
            return chosen.map(|place| names[place].clone()).filter(|name| name != old);
        }
        let Some(color) = Color32::from_hex(old).ok().filter(|_| key.contains("color") || key == "background") else {
            // A line of text cannot hold the end of a line, so that is typed as a bar.
            let has_lines = ["text", "title", "subtitle"].contains(&key);
            let typed = entry(ui, label, &if has_lines { old.replace('\n', " | ") } else { old.to_owned() }, "")?;
            return Some(if has_lines { typed.replace(" | ", "\n") } else { typed });
        };
        let mut bytes = [color.r(), color.g(), color.b()];
        let response = ui.color_edit_button_srgb(&mut bytes);
        named(&response, WidgetType::ColorButton, label);
        response.changed().then(|| format!("#{:02x}{:02x}{:02x}", bytes[0], bytes[1], bytes[2]))
    }

    fn list(&self, ui: &mut Ui, label: &str, key: &str, list: &mut Array) -> bool {
        let mut is_changed = false;
        let mut removed = None;
        let mut first =
            ui.data(|data| data.get_temp::<usize>(ui.id())).unwrap_or(0).min(list.len().saturating_sub(MOST_ITEMS));
        if list.len() > MOST_ITEMS {
            ui.add(egui::DragValue::new(&mut first).range(0..=list.len() - MOST_ITEMS).prefix("from item "));
            ui.data_mut(|data| data.insert_temp(ui.id(), first));
        }
        for (index, item) in list.iter_mut().enumerate().skip(first).take(MOST_ITEMS) {
            ui.horizontal_top(|ui| {
                ui.spacing_mut().item_spacing.x = 3.0;
                removed = removed.or(sign_button(ui, "×", &format!("Remove {label}.{index}")).then_some(index));
                is_changed |= self.value(ui, &format!("{label}.{index}"), key, item);
            });
        }
        if sign_button(ui, "+", &format!("Add to {label}")) {
            let item = next_item(self.editor, self.path, key, list, self.time).parse::<Value>();
            is_changed |= item.map(|item| list.push(item)).is_ok();
        }
        if let Some(index) = removed {
            let decor = list.remove(index).decor().clone();
            list.get_mut(index).filter(|_| index == 0).into_iter().for_each(|next| *next.decor_mut() = decor.clone());
        }
        is_changed || removed.is_some()
    }

    /// A table in a list: the keys that it has, and a menu of those that it could.
    fn table(&self, ui: &mut Ui, label: &str, table: &mut InlineTable) -> bool {
        let mut is_changed = false;
        let fields = self.section.map_or(&[][..], |section| &section.fields);
        table.retain(|key, value| {
            let row = ui.horizontal(|ui| {
                ui.label(key);
                is_changed |= self.value(ui, &format!("{label}.{key}"), key, value);
                let may_go = fields.iter().any(|field| field.0 == key && field.2.default.is_some());
                !(may_go && sign_button(ui, "×", &format!("Clear {label}.{key}")))
            });
            is_changed |= !row.inner;
            row.inner
        });
        let missing: Vec<_> = fields.iter().filter(|field| !table.contains_key(field.0)).collect();
        ui.horizontal_wrapped(|ui| {
            for (key, _, field) in missing
                .into_iter()
                .filter(|field| sign_button(ui, &format!("+ {}", field.0), &format!("Give {label}.{}", field.0)))
            {
                let default = field.default.clone().filter(|default| !default.is_empty() && default != "inf");
                let value =
                    default.unwrap_or_else(|| first_value(self.editor, self.path, key, &field.takes, self.time));
                is_changed |= value.parse::<Value>().map(|value| table.insert(*key, value)).is_ok();
            }
        });
        if is_changed {
            table.fmt();
        }
        is_changed
    }

    /// A table whose keys are joints.
    fn map(&self, ui: &mut Ui, label: &str, key: &str, table: &mut InlineTable) -> bool {
        let mut pairs: Vec<(String, Value)> =
            table.iter().map(|(joint, value)| (joint.to_owned(), value.clone())).collect();
        let mut free = names_for(self.editor, self.path, key).unwrap_or_default();
        free.retain(|joint| !table.contains_key(joint));
        let mut is_changed = false;
        pairs.retain_mut(|(joint, value)| {
            let own = format!("{label}.{joint}");
            let header = ui.horizontal(|ui| {
                let stays = !sign_button(ui, "×", &format!("Remove {own}"));
                if let Some(place) = choose(ui, &format!("Joint of {own}"), joint, free.iter().map(String::as_str)) {
                    joint.clone_from(&free[place]);
                    is_changed = true;
                }
                stays
            });
            is_changed |= !header.inner
                | ui.horizontal(|ui| self.value(ui, &own, if key == "map" { "source" } else { "" }, value)).inner;
            header.inner
        });
        if let Some(joint) = free.first().filter(|_| sign_button(ui, "+", &format!("Add to {label}"))) {
            pairs.push((joint.clone(), if key == "map" { Value::from("") } else { Value::from_iter([0, 0, 0]) }));
            is_changed = true;
        }
        *table = pairs.into_iter().collect();
        table.fmt();
        is_changed
    }
}
