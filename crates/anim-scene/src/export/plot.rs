//! Curves, their keys and axes, as SVG.

use std::io::Write;
use std::path::Path;

use anim_curves::{Flattening, Key};
use anim_document::write_atomically;
use anim_model::animator::Source;

use crate::{Cause, Diagnostic, PropertyId, Result, Scene};
use anim_model::tables::curve::Driver;

const WIDTH: f64 = 860.0;
const LEFT: f64 = 70.0;
const RIGHT: f64 = WIDTH - 20.0;
const TOP: f64 = 16.0;
const BOTTOM: f64 = 400.0;
const LEGEND_LINE: f64 = 19.0;

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLORS: [&str; 8] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"];

/// The steps at which a number with no keys is drawn, unless others are asked for.
const USUAL_STEPS: usize = 1200;
const MOST_STEPS: usize = 1_000_000;

/// What was drawn for one number.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlottedCurve {
    /// The number's path.
    pub path: String,
    /// How many points its polyline has.
    pub points: usize,
    /// Whether they were placed adaptively, rather than at even steps.
    pub is_adaptive: bool,
}

struct Series {
    label: String,
    line: Vec<Key>,
    keys: Vec<Key>,
    is_adaptive: bool,
}

/// Plots numbers over the whole scene, on one pair of axes. Curves with keys are flattened as asked; by default,
/// adaptively, to about a tenth of a pixel. Anything else is sampled at even steps.
pub fn plot(
    scene: &Scene,
    ids: &[PropertyId],
    flattening: Option<Flattening>,
    path: &Path,
) -> Result<Vec<PlottedCurve>> {
    crate::Protected::new(scene.inputs()).check(path)?;
    let all = ids.iter().map(|&id| series(scene, id, flattening)).collect::<Result<Vec<_>>>()?;
    let values = all.iter().flat_map(|series| series.line.iter().chain(&series.keys)).map(|key| key.value);
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let margin = ((high - low) * 0.05).max(high.abs() * 1e-9).max(if high > low { 1e-30 } else { 0.5 });
    let svg = draw(
        &all,
        Axis { from: 0.0, to: scene.duration(), pixels: [LEFT, RIGHT] },
        Axis { from: low - margin, to: high + margin, pixels: [BOTTOM, TOP] },
    );
    write_atomically(path, |file| {
        file.write_all(svg.as_bytes()).map_err(|error| Diagnostic::io("write", path, &error))
    })?;
    Ok(ids
        .iter()
        .zip(all)
        .map(|(&id, series)| PlottedCurve {
            path: scene[id].path().to_owned(),
            points: series.line.len(),
            is_adaptive: series.is_adaptive,
        })
        .collect())
}

fn series(scene: &Scene, id: PropertyId, flattening: Option<Flattening>) -> Result<Series> {
    let animator = scene.animator();
    let property = &scene[id];
    let duration = scene.duration();
    let animation =
        if let Some(Source::Animation(index)) = animator.source(id) { Some(&animator.animations[index]) } else { None };
    let label = animation
        .map_or_else(|| property.path().to_owned(), |animation| format!("{} ({})", property.path(), animation.kind));
    let at = |time: f64| Ok(Key::new(time, scene.at(time)?.number(id)));
    let sampled = |steps: usize| {
        (0..=steps).map(|step| at(duration * step as f64 / steps.max(1) as f64)).collect::<Result<Vec<_>>>()
    };
    let is_shown = |key: &Key| (0.0..=duration).contains(&key.time) && key.value.is_finite();

    // An additive curve is only a part of its number.
    let driver = animator.driver(id).filter(|_| animation.is_some_and(|animation| !animation.is_additive));
    let (mut line, mut keys) = match (driver, flattening) {
        (_, Some(Flattening::Fixed { steps: MOST_STEPS.. })) => {
            return Err(Diagnostic::new(Cause::Input, format!("a plot has a limit of {MOST_STEPS} steps")));
        }
        (Some(Driver::Keys(curve, keys)), ..) => {
            let heights = keys.iter().map(|key| (key.value - keys[0].value).abs());
            let usual = Flattening::Adaptive { flatness: (heights.fold(0.0, f64::max) * 3e-4).max(1e-12) };
            let line = curve
                .flatten(0.0..=duration, flattening.unwrap_or(usual))
                .map_err(|error| Diagnostic::new(Cause::Input, error))?;
            (line, keys.clone())
        }
        (_, flattening) => {
            let times = animation.map(|animation| animation.key_times()).unwrap_or_default();
            let steps = if let Some(Flattening::Fixed { steps }) = flattening { steps } else { USUAL_STEPS };
            (sampled(steps)?, times.iter().map(|&time| at(time)).collect::<Result<_>>()?)
        }
    };
    line.iter_mut()
        .for_each(|point| point.value = point.value.clamp(*property.range().start(), *property.range().end()));
    line.retain(|point| point.value.is_finite());
    keys.retain(is_shown);
    if line.is_empty() {
        return Err(Diagnostic::new(
            Cause::Input,
            format!("`{}` is infinite, so it cannot be plotted", property.path()),
        ));
    }
    let is_adaptive = matches!(driver, Some(Driver::Keys(..))) && !matches!(flattening, Some(Flattening::Fixed { .. }));
    Ok(Series { label, line, keys, is_adaptive })
}

#[derive(Clone, Copy)]
struct Axis {
    from: f64,
    to: f64,
    pixels: [f64; 2],
}

impl Axis {
    fn pixel(self, value: f64) -> f64 {
        self.pixels[0] + (self.pixels[1] - self.pixels[0]) * (value - self.from) / (self.to - self.from)
    }

    /// Round values, 1, 2 or 5 times a power of ten apart, each with its label.
    fn ticks(self) -> impl Iterator<Item = (f64, String)> {
        let rough = (self.to - self.from) / 10.0;
        let power = libm::exp10(libm::log10(rough).floor());
        let step = [1.0, 2.0, 5.0]
            .into_iter()
            .map(|factor| factor * power)
            .find(|&step| step >= rough)
            .unwrap_or(10.0 * power);
        let decimals = (-libm::log10(step)).ceil().max(0.0) as usize;
        let values = (0..=10).map(move |index| ((self.from / step).ceil() + f64::from(index)) * step + 0.0);
        values.filter(move |&value| value <= self.to + 1e-9 * step).map(move |value| {
            (
                self.pixel(value),
                if decimals > 6 || value.abs() >= 1e7 { format!("{value:.2e}") } else { format!("{value:.decimals$}") },
            )
        })
    }
}

fn draw(all: &[Series], x: Axis, y: Axis) -> String {
    let height = BOTTOM + 52.0 + LEGEND_LINE * all.len() as f64;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\" \
         font-family=\"sans-serif\" font-size=\"13\">\n<rect width=\"{WIDTH}\" height=\"{height}\" fill=\"#fff\"/>\n"
    );
    let mut add = |element: String| svg.extend([element.as_str(), "\n"]);
    let text = |x: f64, y: f64, anchor: &str, text: &str| {
        format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{}</text>", escape(text))
    };
    let stroke = |path: String, color: &str, width: f64| {
        format!("<path d=\"{path}\" fill=\"none\" stroke=\"{color}\" stroke-width=\"{width}\"/>")
    };
    for (pixel, label) in x.ticks() {
        add(stroke(format!("M{pixel:.1} {TOP}V{BOTTOM}"), "#e4e4e4", 1.0)
            + &text(pixel, BOTTOM + 18.0, "middle", &label));
    }
    for (pixel, label) in y.ticks() {
        add(stroke(format!("M{LEFT} {pixel:.1}H{RIGHT}"), "#e4e4e4", 1.0)
            + &text(LEFT - 7.0, pixel + 4.5, "end", &label));
    }
    add(stroke(format!("M{LEFT} {TOP}V{BOTTOM}H{RIGHT}"), "#444", 1.0)
        + &text(LEFT.midpoint(RIGHT), BOTTOM + 37.0, "middle", "time (s)"));
    for ((index, series), color) in all.iter().enumerate().zip(COLORS.iter().cycle()) {
        let points: Vec<String> =
            series.line.iter().map(|point| format!("{:.2} {:.2}", x.pixel(point.time), y.pixel(point.value))).collect();
        let row = BOTTOM + 54.0 + LEGEND_LINE * index as f64;
        add(stroke(format!("M{}", points.join("L")), color, 1.8));
        add(stroke(format!("M{LEFT} {}h26", row - 4.5), color, 3.0) + &text(LEFT + 34.0, row, "start", &series.label));
    }
    for (series, color) in all.iter().zip(COLORS.iter().cycle()) {
        for key in &series.keys {
            let cx = x.pixel(key.time);
            let cy = y.pixel(key.value);
            add(format!(
                "<circle cx=\"{cx:.2}\" cy=\"{cy:.2}\" r=\"3.5\" fill=\"#fff\" stroke=\"{color}\" stroke-width=\"1.8\"/>"
            ));
        }
    }
    svg + "</svg>\n"
}

/// XML has no way to write most control characters.
fn escape(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}
