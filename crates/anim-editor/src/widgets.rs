//! Small parts that several panels use.

use egui::text::{CCursor, CCursorRange};
use egui::{
    Color32, ComboBox, DragValue, Key, Pos2, Response, Sense, Shape, Stroke, TextEdit, Ui, WidgetInfo, WidgetType, vec2,
};

/// The colour of keys, and of what is selected.
pub(crate) const GOLD: Color32 = Color32::from_rgb(255, 196, 64);

pub(crate) const MARKER: Color32 = Color32::from_rgb(235, 130, 175);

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

/// Gives the [`entry`] with this label the keyboard, with all its text selected.
pub(crate) fn focus_entry(ui: &Ui, label: &str, current: &str) {
    let id = ui.id().with(label);
    let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(current.chars().count()))));
    state.store(ui.ctx(), id);
    ui.memory_mut(|memory| memory.request_focus(id));
}

/// A small button with a sign on it, and a name for screen readers.
pub(crate) fn sign_button(ui: &mut Ui, sign: &str, label: &str) -> bool {
    let response = ui.add(egui::Button::new(sign).small().sense(Sense::CLICK));
    named(&response, WidgetType::Button, label);
    response.clicked()
}

pub(crate) fn distance_to_segment(point: Pos2, from: Pos2, to: Pos2) -> f32 {
    let along = ((point - from).dot(to - from) / from.distance_sq(to).max(1e-6)).clamp(0.0, 1.0);
    point.distance(from.lerp(to, along))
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
        .width((ui.available_width() - 24.0).clamp(60.0, 150.0))
        .show_ui(ui, |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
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
