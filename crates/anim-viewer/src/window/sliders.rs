//! A slider for every number of the scene, to try values with. They are not saved.

use anim_scene::{PropertyId, Scene};
use egui::{DragValue, ScrollArea, Slider, TextEdit, Ui};

/// A range wider than this gets a field to drag instead of a slider.
const WIDEST_SLIDER: f64 = 1000.0;

#[derive(Default)]
pub(super) struct Sliders {
    pub(super) is_open: bool,
    search: String,
}

impl Sliders {
    /// Shows the numbers as they are at `time`, and returns any change that was asked for.
    pub(super) fn show(&mut self, ui: &mut Ui, scene: &Scene, time: f64) -> Option<(PropertyId, f64)> {
        ui.add_space(4.0);
        ui.add(TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(f32::INFINITY));
        ui.weak("Changes are not saved. Grey numbers are animated.");
        let (search, state, mut change) = (self.search.to_lowercase(), scene.at(time).ok(), None);
        let shown: Vec<_> =
            scene.properties().filter(|(_, p)| p.is_keyable() && p.path().to_lowercase().contains(&search)).collect();
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            ui.spacing().interact_size.y,
            shown.len(),
            |ui, rows| {
                for &(id, property) in &shown[rows] {
                    let (mut value, range) =
                        (state.as_ref().map_or(property.value(), |state| state.number(id)), property.range());
                    let (speed, is_animated) = ((value.abs() * 0.005).clamp(0.002, 1e6), scene.is_animated(id));
                    ui.push_id(id, |ui| {
                        ui.horizontal(|ui| {
                            let response = if range.end() - range.start() <= WIDEST_SLIDER {
                                ui.add_enabled(
                                    !is_animated,
                                    Slider::new(&mut value, range).clamping(egui::SliderClamping::Edits),
                                )
                            } else {
                                ui.add_enabled(!is_animated, DragValue::new(&mut value).range(range).speed(speed))
                            };
                            change = change.or(response.changed().then_some((id, value)));
                            ui.add(egui::Label::new(property.path()).truncate()).on_hover_text(property.description());
                        })
                    });
                }
            },
        );
        change
    }
}
