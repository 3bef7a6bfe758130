//! The keys at the top of a scene, and controls.

use anim_document::{Data, Item, Name, Origin, join_path};

use crate::Result;
use crate::property::{Keyed, Reader, declare, number, optional, raw, required};

/// The most frames that a scene or a film may have.
pub const MOST_FRAMES: f64 = 1e7;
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
        /// Names for times, which the editor shows. They change nothing else.
        markers: Option<Vec<(f64, Name)>> = optional(raw("a list of `[time, \"NAME\"]`", read_markers)),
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

fn read_markers(item: &Item, key: &str) -> Result<Vec<(f64, Name)>> {
    let marker = |marker: &Item| match marker.whole(key)? {
        Data::List(pair) if pair.len() == 2 => Ok((
            required().check(pair[0].number("a marker's time")?, key, &pair[0].origin)?,
            Name::of(&pair[1], "a marker's name")?,
        )),
        _ => Err(marker.origin.error("a marker is a time and a name, such as `[2.5, \"lands\"]`")),
    };
    item.list(key, "a list of `[time, \"NAME\"]`")?.iter().map(marker).collect()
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

    /// The steps in which it is simulated.
    pub fn clock(&self) -> Clock {
        let rate = f64::from(self.steps_per_second);
        let endless = Clock { rate, first_step: -((self.preroll * rate - 1e-6).ceil() as i64), last_step: i64::MAX };
        Clock { last_step: endless.steps_around(self.duration)[1], ..endless }
    }
}

/// The steps of a scene's simulation. Step 0 starts at time 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    /// Steps a second.
    pub rate: f64,
    /// The step at which simulation starts.
    pub first_step: i64,
    /// The first step that does not start before the scene's end.
    pub last_step: i64,
}

impl Clock {
    /// The time at which a step starts.
    pub fn time_of(self, step: i64) -> f64 {
        step as f64 / self.rate
    }

    /// The steps on each side of `time`; one step twice, if it is within a microsecond.
    pub fn steps_around(self, time: f64) -> [i64; 2] {
        let place = time * self.rate;
        let is_exact = (place - place.round()).abs() <= 1e-6 * self.rate;
        (if is_exact { [place.round(); 2] } else { [place.floor(), place.ceil()] }).map(|step| step as i64)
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
