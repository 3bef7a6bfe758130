//! `[aim]`.

use anim_document::{Item, Name, join_path};
use anim_math::Vec3;

use crate::Result;
use crate::effects::Effects;
use crate::property::{Keyed, Reader};
use crate::tables::settings::Settings;
use crate::tables::task;

const MOST_STEPS: f64 = 20_000.0;

/// The search for the velocity that sends an emitter's particle to a place.
#[derive(Debug)]
pub struct AimTask {
    /// Its name, and where that is written.
    pub name: Name,
    /// Its keys.
    pub table: task::Aim,
    /// The emitter's place among the scene's.
    pub emitter: usize,
    /// The emitter's velocity, which its answer sets.
    pub velocity: Keyed<Vec3>,
    /// When the particle is born, in seconds.
    pub launch: f64,
}

impl AimTask {
    pub(crate) fn read_all(
        root: &Item,
        settings: &Settings,
        effects: &Effects,
        reader: &mut Reader,
    ) -> Result<Vec<Self>> {
        let names = effects.emitters.iter().map(|source| source.name.text.clone()).zip(0..).collect();
        let mut aims = Vec::<Self>::new();
        for (name, table) in reader.group::<task::Aim>(root, "aim")? {
            let emitter = table.emitter.find("emitter", &names)?;
            let source = &effects.emitters[emitter].table;
            let launch = table.launch.or(source.bursts.iter().flatten().next().map(|burst| burst.0)).unwrap_or(0.0);
            let fault = match effects.systems[source.particles.0].particles() {
                _ if !table.enabled => continue,
                _ if aims.iter().any(|other| other.emitter == emitter) => "its emitter already has an aim".to_owned(),
                _ if source.speed.is_some() => {
                    "its emitter has a `speed`, which would replace the one that is found".to_owned()
                }
                _ if launch < -settings.preroll || table.time <= launch || table.time > settings.duration => {
                    format!("it must arrive after its launch at {launch} s, and both within the scene")
                }
                _ if (table.time - launch) * f64::from(settings.steps_per_second) > MOST_STEPS => {
                    format!("its flight has a limit of {MOST_STEPS} steps")
                }
                Some(particles) if !particles.collide => {
                    aims.push(Self { name, table, emitter, velocity: source.velocity, launch });
                    continue;
                }
                _ => "only particles that do not collide with each other can be aimed".to_owned(),
            };
            return Err(name.origin.error(format!("`{}` cannot be solved: {fault}", name.text)));
        }
        Ok(aims)
    }

    /// The path of its table.
    pub fn table(&self) -> String {
        join_path("aim", &self.name.text)
    }
}
