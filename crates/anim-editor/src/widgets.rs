//! Small parts that several panels use.

use anim_scene::edit::Command;
use egui::{
    Color32, ComboBox, DragValue, Key, Pos2, Response, Sense, Shape, Stroke, TextEdit, Ui, WidgetInfo, WidgetType, vec2,
};

use crate::outline::Setting;
use crate::session::Session;

/// The colour of keys, and of what is selected.
pub(crate) const GOLD: Color32 = Color32::from_rgb(255, 196, 64);

/// The colours of X, Y and Z.
pub(crate) const AXES: [Color32; 3] =
    [Color32::from_rgb(240, 90, 90), Color32::from_rgb(110, 210, 90), Color32::from_rgb(90, 155, 255)];

pub(crate) fn diamond(center: Pos2, radius: f32, fill: Color32, outline: Color32) -> Shape {
    let corners =
        [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)].map(|corner| center + corner * radius);
    Shape::convex_polygon(corners.to_vec(), fill, Stroke::new(1.0, outline))
}

/// A button that its caller paints. The fonts have no signs for playing or keying.
pub(crate) fn painted_button(ui: &mut Ui, width: f32, label: &str) -> Response {
    let (_, response) = ui.allocate_exact_size(vec2(width, ui.spacing().interact_size.y), Sense::CLICK);
    named(&response, WidgetType::Button, label);
    response
}

/// Gives a widget that shows no name one for screen readers.
pub(crate) fn named(response: &Response, kind: WidgetType, label: &str) {
    response.widget_info(|| WidgetInfo::labeled(kind, true, label));
}

/// A line of text that gives what was typed once that is entered or left. Escape takes it back.
pub(crate) fn entry(ui: &mut Ui, label: &str, current: &str, hint: &str) -> Option<String> {
    let id = ui.id().with(label);
    let mut text = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_else(|| current.to_owned());
    let response =
        ui.add(TextEdit::singleline(&mut text).id(id).hint_text(hint).desired_width(ui.available_width() - 8.0));
    response.widget_info(|| WidgetInfo { label: Some(label.to_owned()), ..WidgetInfo::new(WidgetType::TextEdit) });
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
        return None;
    }
    ui.data_mut(|data| data.remove::<String>(id));
    (response.lost_focus() && text != current && !ui.input(|input| input.key_pressed(Key::Escape))).then_some(text)
}

/// How a field shows a number.
pub(crate) fn shown(value: f64) -> String {
    if value == 0.0 || (1e-3..1e7).contains(&value.abs()) {
        ((value * 1e3).round() / 1e3 + 0.0).to_string()
    } else {
        format!("{value:.2e}")
    }
}

/// Reads what is typed into a field that holds `current`. The rounded text that it showed, left as it was, is no change.
pub(crate) fn typed(current: f64) -> impl Fn(&str) -> Option<f64> {
    move |text| text.trim().replace(',', ".").parse().ok().filter(|_| text.trim() != shown(current))
}

/// A field whose number is dragged or typed.
pub(crate) fn number_field(value: &mut f64, speed: f64) -> DragValue<'_> {
    let parser = typed(*value);
    let field = DragValue::new(value).speed(speed).clamp_existing_to_range(false).update_while_editing(false);
    field.custom_formatter(|value, _| shown(value)).custom_parser(parser)
}

/// A field to filter a list by.
pub(crate) fn search(ui: &mut Ui, text: &mut String, label: &str) {
    let response = ui.add(TextEdit::singleline(text).hint_text(label).desired_width(f32::INFINITY));
    response.widget_info(|| WidgetInfo { label: Some(label.to_owned()), ..WidgetInfo::new(WidgetType::TextEdit) });
}

/// A drop-down list, and the place in `choices` of any that was chosen.
pub(crate) fn choose<'a>(
    ui: &mut Ui,
    label: &str,
    current: &str,
    choices: impl IntoIterator<Item = &'a str>,
) -> Option<usize> {
    let list = ComboBox::from_id_salt(label)
        .selected_text(current)
        .height(400.0)
        .truncate()
        .width(ui.available_width().min(130.0))
        .show_ui(ui, |ui| {
            choices
                .into_iter()
                .enumerate()
                .filter(|(_, choice)| ui.selectable_label(*choice == current, *choice).clicked())
                .last()
                .map(|(place, _)| place)
        });
    named(&list.response, WidgetType::ComboBox, label);
    list.inner.flatten()
}

/// A TOML value without its line ends, and so without the comments that those close.
fn on_one_line(value: &str) -> String {
    let code = |line: &str| {
        let mut quote = None;
        let is_code = |&c: &char| {
            quote = if quote == Some(c) { None } else { quote.or(Some(c).filter(|c| ['"', '\''].contains(c))) };
            c != '#' || quote.is_some()
        };
        line.chars().take_while(is_code).collect::<String>().trim().to_owned()
    };
    if value.contains('\n') { value.lines().map(code).collect::<Vec<_>>().join(" ") } else { value.to_owned() }
}

/// The control for a setting that is not made of numbers: a box to tick, a list, or its text.
pub(crate) fn word_setting(ui: &mut Ui, session: &mut Session, setting: &Setting) {
    let Setting { path, written, default, choices, form, .. } = setting;
    let value = written.as_ref().or(default.as_ref());
    let is_optional = default.is_none();
    let new = match &choices[..] {
        [] => entry(ui, path, &on_one_line(written.as_deref().unwrap_or_default()), default.as_ref().unwrap_or(form)),
        [no, _] if no.value == "false" => {
            let mut is_on = value.is_some_and(|value| value == "true");
            let response = ui.checkbox(&mut is_on, "");
            named(&response, WidgetType::Checkbox, path);
            response.changed().then(|| is_on.to_string())
        }
        _ => {
            let current = choices.iter().find(|choice| {
                value.is_some_and(|value| *value == choice.value || value.trim_matches('\'') == choice.label)
            });
            let labels = choices.iter().map(|choice| choice.label.as_str()).chain(is_optional.then_some("none"));
            let chosen = choose(ui, path, current.map_or("none", |choice| &choice.label), labels)
                .map(|place| choices.get(place));
            chosen
                .filter(|chosen| *chosen != current)
                .map(|chosen| chosen.map(|choice| choice.value.clone()).unwrap_or_default())
        }
    };
    if let Some(value) = new {
        session.apply(&if value.trim().is_empty() {
            Command::Reset { path: path.clone() }
        } else {
            Command::Set { path: path.clone(), value }
        });
    }
}

/// A value that is worked out again only when what it depends on changes.
pub(crate) struct Memo<K, V>(Option<(K, V)>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq, V> Memo<K, V> {
    pub(crate) fn get(&mut self, key: K, make: impl FnOnce() -> V) -> &V {
        self.0.take_if(|(known, _)| *known != key);
        &self.0.get_or_insert_with(|| (key, make())).1
    }
}
