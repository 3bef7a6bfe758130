//! The keys at the top of a scene, and controls.

use crate::Result;
use crate::diagnostic::Origin;
use crate::document::{Data, Item, join_path};
use crate::property::{Keyed, Name, Reader, declare, number, optional, raw, required};

/// The version of the scene file that this release reads.
pub(super) const FORMAT: i64 = 1;

pub(crate) const MOST_FRAMES: f64 = 1e7;
const MOST_STEPS: f64 = 1e8;

declare! {
    /// A scene starts with `format = 1`, the version of the file format. Beside that, only `duration` is required.
    struct Settings {
        /// The scene's length, in seconds.
        duration: f64 = required().positive().limited_to(1e6),
        /// Frames a second. Frame `f` shows time `f / fps`.
        fps: f64 = number(30.0).positive().limited_to(1e6),
        /// Steps of simulation a second. Free particles take exactly these; colliding ones may subdivide them.
        steps_per_second: u32 = number(240.0).at_least(1.0).limited_to(1e6),
        /// Seconds to simulate before time 0, so that snow is already falling. Initial particles start then.
        preroll: f64 = number(0.0).at_least(0.0).limited_to(1e6),
        /// Picks the random numbers of emitters, turbulence and `noise`.
        seed: u64 = raw("a whole number", read_seed).or(1, "1"),
        /// The times at which other cameras take over.
        cuts: Option<Vec<(f64, Name)>> = optional(raw("a list of `[time, \"NAME\"]`", super::camera::read_cuts)),
        /// Other scene files, whose tables this one [starts from](films.md#sharing-a-set-or-a-character).
        include: Option<Origin> = optional(raw("a file, or a list of files", |item, _| Ok(item.origin.clone()))),
    }

    /// A number of your own for expressions to read, so that one slider or curve moves many things.
    struct Control {
        /// Its value. An expression calls it `NAME`, `control.NAME` or `control.NAME.value`.
        value: Keyed<f64> = number(0.0),
        /// The least that it may be; 0 unless the value is lower.
        min: Option<f64> = optional(required()),
        /// The most that it may be; 1 unless the value is higher.
        max: Option<f64> = optional(required()),
    }
}

/// This comes before all else: a newer format may have keys that this release does not know.
pub(crate) fn check_format(root: &Item) -> Result<()> {
    let key = "format";
    let item = root
        .get(key)
        .ok_or_else(|| root.origin.error("the scene needs `format`").with_help("start it with `format = 1`"))?;
    match item.whole(key)? {
        Data::Integer(FORMAT) => Ok(()),
        Data::Integer(newer @ 2..) => Err(item
            .origin
            .error(format!("this scene is in format {newer}, but this release reads only format {FORMAT}"))),
        _ => Err(item.must_be(key, "1")),
    }
}

fn read_seed(item: &Item, key: &str) -> Result<u64> {
    if let Data::Integer(seed) = item.whole(key)? {
        Ok(seed.cast_unsigned())
    } else {
        Err(item.must_be(key, "a whole number"))
    }
}

impl Settings {
    pub(crate) fn check_length(&self, root: &Item) -> Result<()> {
        let steps = (self.duration + self.preroll) * f64::from(self.steps_per_second);
        let steps = if root.get("particles").is_some() { steps } else { 0.0 };
        for (count, most, what) in [(self.duration * self.fps, MOST_FRAMES, "frames"), (steps, MOST_STEPS, "steps")] {
            if count > most {
                let message = format!("the scene has {count:.0} {what}, which is past the limit of {most}");
                return Err(root
                    .get(if what == "steps" && self.preroll > self.duration { "preroll" } else { "duration" })
                    .unwrap_or(root)
                    .origin
                    .error(message));
            }
        }
        Ok(())
    }

    /// The step at which simulation starts.
    pub(crate) fn first_step(&self) -> i64 {
        -((self.preroll * f64::from(self.steps_per_second) - 1e-6).ceil() as i64)
    }
}

impl Control {
    /// Gives the value its range, and its short path.
    pub(crate) fn register(&self, name: &Name, reader: &mut Reader) -> Result<()> {
        let property = &mut reader.registry.properties[self.value.id(0).0];
        let min = self.min.unwrap_or(property.value.min(self.max.unwrap_or(0.0)).min(0.0));
        let max = self.max.unwrap_or(property.value.max(min).max(1.0));
        if min > max {
            return Err(name.origin.error(format!("`min` is {min}, which is above `max`, {max}")));
        }
        if property.origin.is_given() {
            required().within(min, max).check(property.value, "value", &property.origin)?;
        }
        (property.range, property.value) = (min..=max, property.value.clamp(min, max));
        if ["t", "pi", "tau", "e"].contains(&name.text.as_str()) {
            let warning = name.origin.warning(format!("in an expression, `{}` is not this control", name.text));
            reader.warnings.push(warning.with_help(format!("rename it, or write `control.{}` there", name.text)));
        }
        reader.registry.add_alias(join_path("control", &name.text), self.value.id(0));
        Ok(())
    }
}
