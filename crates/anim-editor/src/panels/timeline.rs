//! The transport, and the time slider with its bake, its sound and its keys.

use anim_scene::edit::Keying;
use egui::{Color32, Rect, Sense, Shape, Stroke, Ui, WidgetType, pos2, vec2};

use crate::pictures::Pictures;
use crate::session::Session;
use crate::shortcuts::{Action, Asked};
use crate::sound::Sound;
use crate::widgets::{GOLD, MARKER, diamond, named, number_field, painted_button};

/// The pointer snaps to a camera key within this many points.
const SNAP: f32 = 6.0;

pub(crate) const BAKED: Color32 = Color32::from_rgb(70, 170, 110);
pub(crate) const WAVE: Color32 = Color32::from_rgb(85, 105, 145);
const CAMERA: Color32 = Color32::from_rgb(120, 200, 255);

#[derive(Default)]
pub(crate) struct Timeline {
    /// Where the slider was last shown.
    pub(crate) track: Option<Rect>,
    /// The frame that the pointer asks for. It is gone to last, so that a value which was being typed lands at its own time.
    pub(crate) sought: Option<u32>,
}

impl Timeline {
    pub(crate) fn camera_keys(session: &Session) -> Vec<f64> {
        let scene = session.scene();
        let paths = session.camera_paths();
        let mut times: Vec<f64> = paths
            .iter()
            .filter_map(|path| scene.curve_of(scene.property(path).ok()?))
            .flat_map(|curve| curve.key_times())
            .collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }

    /// `keys` are the times of those of the curves that are shown.
    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        asked: &mut Asked,
        (is_editing, is_free): (bool, bool),
        (pictures, sound, keys): (&Pictures, &Sound, &[f64]),
    ) {
        ui.horizontal(|ui| {
            ui.set_height(30.0);
            let buttons = if is_editing {
                &[Action::ToStart, Action::Back, Action::Play, Action::Forward, Action::ToEnd][..]
            } else {
                &[Action::Play]
            };
            asked
                .actions
                .extend(buttons.iter().filter(|&&action| transport_button(ui, action, session.clock.is_playing)));
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                asked.button(ui, Action::ShowPanels, is_editing);
                let is_scene = session.editor.film().is_none();
                is_scene.then(|| asked.button(ui, Action::SwitchCamera, is_free));
                (is_editing && is_scene).then(|| asked.button(ui, Action::Simulate, session.simulates));
                is_editing.then(|| asked.button(ui, Action::Loop, session.clock.loops));
                (is_editing && is_scene).then(|| length(ui, session));
                let rate = session.clock.pictures_per_second().map_or("-".to_owned(), |rate| format!("{rate:.0}"));
                ui.monospace(format!("{:6.2} s  frame {:<4} {rate:>3} fps", session.time(), session.frame()));
                let cameras = if is_editing { Self::camera_keys(session) } else { Vec::new() };
                let track = self.slider(ui, session, asked, &cameras);
                paint(ui, track, session, (pictures, sound), [keys, &cameras]);
            });
        });
    }

    fn slider(&mut self, ui: &mut Ui, session: &Session, asked: &mut Asked, cameras: &[f64]) -> Rect {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width().max(40.0), 28.0), Sense::CLICK | Sense::DRAG);
        named(&response, WidgetType::Slider, "Time");
        let track = *self.track.insert(rect.shrink2(vec2(5.0, 0.0)));
        let scene = session.scene();
        response.context_menu(|ui| asked.menu_items(ui, &[Action::PlayFromHere, Action::PlayToHere, Action::PlayAll]));
        if let Some(pointer) = response
            .interact_pointer_pos()
            .filter(|_| !ui.input(|input| input.pointer.secondary_down() || input.pointer.secondary_released()))
        {
            let seconds_per_point = scene.duration() / f64::from(track.width());
            let time = f64::from(pointer.x - track.left()) * seconds_per_point;
            let mark = cameras.iter().copied().min_by(|a, b| (a - time).abs().total_cmp(&(b - time).abs()));
            let time = mark.filter(|mark| (mark - time).abs() <= f64::from(SNAP) * seconds_per_point).unwrap_or(time);
            self.sought = Some(session.frame_at(time));
        }
        track
    }
}

fn paint(
    ui: &Ui,
    track: Rect,
    session: &Session,
    (pictures, sound): (&Pictures, &Sound),
    [keys, cameras]: [&[f64]; 2],
) {
    let painter = ui.painter();
    let duration = session.scene().duration();
    let x_of = |time: f64| track.left() + (time / duration) as f32 * track.width();
    painter.rect_filled(track, 2.0, ui.visuals().extreme_bg_color);
    for column in 0..track.width() as u32 {
        let times = [column, column + 1].map(|column| f64::from(column as f32 / track.width()) * duration);
        if let Some(peak) = sound.peak(times).filter(|peak| *peak > 0.0) {
            let middle = pos2(track.left() + column as f32 + 0.5, track.center().y);
            painter.rect_filled(Rect::from_center_size(middle, vec2(1.0, 1.0 + peak.min(1.0) * 20.0)), 0.0, WAVE);
        }
    }
    if pictures.baked > 0.0 {
        painter.rect_filled(track.with_max_y(track.top() + 4.0).with_max_x(x_of(pictures.baked)), 0.0, BAKED);
    }
    let mut columns: Vec<i32> =
        keys.iter().filter(|time| (0.0..=duration).contains(*time)).map(|&time| x_of(time).round() as i32).collect();
    columns.sort_unstable();
    columns.dedup();
    columns
        .into_iter()
        .for_each(|x| _ = painter.vline(x as f32, track.bottom() - 7.0..=track.bottom(), Stroke::new(1.0, GOLD)));
    for &time in cameras.iter().filter(|time| (0.0..=duration).contains(*time)) {
        painter.add(diamond(pos2(x_of(time), track.center().y), 5.0, CAMERA, Color32::BLACK));
    }
    for (time, _) in session.markers().into_iter().filter(|marker| (0.0..=duration).contains(&marker.0)) {
        painter.vline(x_of(time), track.top()..=track.top() + 10.0, Stroke::new(2.0, MARKER));
    }
    if session.clock.range.is_some() {
        let [first, last] = session.clock.ends(session.scene());
        for outside in [
            track.with_max_x(x_of(session.scene().time_of(first))),
            track.with_min_x(x_of(session.scene().time_of(last + 1))),
        ] {
            painter.rect_filled(outside, 0.0, Color32::from_white_alpha(28));
        }
    }
    painter.vline(x_of(session.time()), track.y_range(), Stroke::new(2.0, Color32::WHITE));
}

fn length(ui: &mut Ui, session: &mut Session) {
    let mut seconds = session.scene().duration();
    let response = ui.add(number_field(&mut seconds, 0.05).range(0.01..=1e6).prefix("of ").suffix(" s"));
    named(&response, WidgetType::DragValue, "Length");
    if response.on_hover_text("The scene's length").changed() {
        session.set_numbers(vec![("duration".to_owned(), seconds)], Keying::IfKeyed);
    }
}

fn transport_button(ui: &mut Ui, action: Action, is_playing: bool) -> bool {
    let response = painted_button(ui, 20.0, action.label());
    let middle = response.rect.center();
    let color = ui.style().interact(&response).fg_stroke.color;
    let bar =
        |x: f32, size: egui::Vec2| Shape::rect_filled(Rect::from_center_size(middle + vec2(x, 0.0), size), 0.0, color);
    let arrow = |size: f32| {
        Shape::convex_polygon(
            [vec2(-0.7, -1.0), vec2(1.0, 0.0), vec2(-0.7, 1.0)].map(|corner| middle + corner * size).to_vec(),
            color,
            Stroke::NONE,
        )
    };
    ui.painter().extend(match action {
        Action::Play if is_playing => vec![bar(-4.0, vec2(4.0, 14.0)), bar(4.0, vec2(4.0, 14.0))],
        Action::Play => vec![arrow(8.0)],
        Action::Back => vec![arrow(-4.5)],
        Action::Forward => vec![arrow(4.5)],
        Action::ToStart => vec![arrow(-5.0), bar(-6.0, vec2(2.0, 10.0))],
        _ => vec![arrow(5.0), bar(6.0, vec2(2.0, 10.0))],
    });
    response.on_hover_text(action.hint(ui)).clicked()
}
