//! How many particles a scene will have, as far as that can be told without simulating it.

use anim_particles::{Event, MOST_MATTER_PARTICLES, MOST_PARTICLES};

use super::{Effects, Kind, MatterKind, Source};
use crate::tables::settings::Settings;
use crate::{Diagnostic, ParticleSystemId, Placed, Result};

/// Deaths are followed through this many equal periods of the scene.
const PERIODS: usize = 1024;

impl Effects {
    /// Refuses at once a scene whose emitters would flood a system. `keyed_at` poses it.
    pub(crate) fn check_population<'a>(
        &self,
        settings: &Settings,
        keyed_at: impl Fn(f64) -> Result<Placed<'a>>,
    ) -> Result<()> {
        const SAMPLES: u32 = 64;
        let start = -settings.preroll;
        let length = settings.preroll + settings.duration;
        let mut counts: Vec<f64> = self.systems.iter().map(|system| system.initial_count() as f64).collect();
        let times = (0..SAMPLES).map(|sample| start + length * (f64::from(sample) + 0.5) / f64::from(SAMPLES));
        let states = times.take_while(|_| !self.emitters.is_empty()).map(keyed_at).collect::<Result<Vec<_>>>()?;
        for Source { name, table, .. } in &self.emitters {
            let alive = |state: &Placed<'_>| {
                let own =
                    table.lifetime.map(|range| state.get(range)).map(|range| range.start().midpoint(*range.end()));
                let lifetime = own
                    .or(self.systems[table.particles.0].newborn(&state.values).map(|usual| usual.lifetime))
                    .unwrap_or(0.0);
                state.get(table.rate) * f64::from(lifetime).max(1.0 / f64::from(settings.steps_per_second)).min(length)
            };
            let burst = table.bursts.iter().flatten().map(|burst| burst.1).max().unwrap_or(0);
            let count = &mut counts[table.particles.0];
            *count += states.iter().map(alive).sum::<f64>() / f64::from(SAMPLES) + f64::from(burst);
            let is_liquid = matches!(self.systems[table.particles.0].kind, Kind::Matter(MatterKind::Liquid(..)));
            let most = if is_liquid { MOST_MATTER_PARTICLES } else { MOST_PARTICLES };
            if *count > most as f64 {
                let message = format!(
                    "emitter `{}` would keep {count:.2e} particles alive, which is past the limit of {most}",
                    name.text
                );
                return Err(name
                    .origin
                    .error(message)
                    .with_help("lower its `rate`, or give the particles a `lifetime`"));
            }
        }
        self.check_chain_reactions(settings, &states, length)
    }

    /// Follows the births that deaths trigger. Every guess is of fewer and later births than the true ones, so only a
    /// sure flood is refused. `states` are spread evenly over the `length` of the simulation.
    fn check_chain_reactions(&self, settings: &Settings, states: &[Placed<'_>], length: f64) -> Result<()> {
        let on_death = |source: &&Source| source.table.trigger.as_ref().is_some_and(|own| own.on == Event::Death);
        if !self.emitters.iter().any(|source| on_death(&source)) {
            return Ok(());
        }
        let period_of = |seconds: f64| (seconds / length * PERIODS as f64).ceil().max(1.0) as usize;
        let life_of = |system: ParticleSystemId, source: Option<&Source>| {
            let at = |state: &Placed<'_>| match source.and_then(|source| source.table.lifetime) {
                Some(range) => *state.get(range).end(),
                None => self.systems[system.0].newborn(&state.values).map_or(f32::INFINITY, |usual| usual.lifetime),
            };
            let step = 1.0 / f64::from(settings.steps_per_second);
            period_of(f64::from(states.iter().map(at).fold(0.0, f32::max)) + step)
        };
        let mut deaths = vec![vec![0.0; self.systems.len()]; PERIODS];
        let add = |deaths: &mut [Vec<f64>], system: ParticleSystemId, birth: usize, life: usize, count: f64| {
            deaths.get_mut(birth.saturating_add(life)).into_iter().for_each(|counts| counts[system.0] += count);
        };
        for (id, system) in (0..).map(ParticleSystemId).zip(&self.systems) {
            let has_fill = system.particles().is_some_and(|table| table.fill.is_some());
            add(&mut deaths, id, 0, life_of(id, None), system.initial_count().max(has_fill.into()) as f64);
        }
        let lives: Vec<usize> = self.emitters.iter().map(|own| life_of(own.table.particles, Some(own))).collect();
        for (Source { table, .. }, &life) in self.emitters.iter().zip(&lives) {
            let start = -settings.preroll;
            for &(time, count) in table.bursts.iter().flatten().filter(|burst| burst.0 >= start) {
                add(&mut deaths, table.particles, period_of(time - start), life, count.into());
            }
            let span = length / states.len() as f64;
            for (end, state) in (1..).zip(states) {
                add(&mut deaths, table.particles, period_of(f64::from(end) * span), life, state.get(table.rate) * span);
            }
        }
        for period in 0..PERIODS {
            for (source, &life) in self.emitters.iter().zip(&lives).filter(|own| on_death(&own.0)) {
                let trigger = source.table.trigger.iter();
                let births: f64 = trigger.map(|own| deaths[period][own.particles.0] * f64::from(own.count)).sum();
                // Deaths that are spread over a sample's span are counted here as if they all came at once.
                if births > (MOST_PARTICLES * PERIODS) as f64 {
                    let message = format!(
                        "the trigger of `{}` multiplies its particles past the limit of {MOST_PARTICLES}",
                        source.name.text
                    );
                    return Err(source.name.origin.error(message).with_help(CHAIN_HELP));
                }
                add(&mut deaths, source.table.particles, period, life, births);
            }
        }
        Ok(())
    }

    /// A warning for each emitter whose particles, by hitting things, can lead it to make more of them than it loses.
    pub(crate) fn runaway_hits(&self) -> impl Iterator<Item = Diagnostic> {
        let warn = |source: &Source| {
            let trigger = source.table.trigger.as_ref().filter(|trigger| trigger.on == Event::Hit)?;
            let dies = self.systems[trigger.particles.0].particles()?.die_on_hit;
            let message = format!("each hit has `{}` make more particles that can hit, without end", source.name.text);
            (trigger.count > u32::from(dies) && self.leads_to(source.table.particles, trigger.particles))
                .then(|| source.name.origin.warning(message).with_help(CHAIN_HELP))
        };
        self.emitters.iter().filter_map(warn)
    }

    /// Whether particles of one system are, or by triggers give rise to, those of another.
    fn leads_to(&self, from: ParticleSystemId, to: ParticleSystemId) -> bool {
        let mut reached = vec![false; self.systems.len()];
        let mut waiting = vec![from];
        while let Some(system) = waiting.pop() {
            if !std::mem::replace(&mut reached[system.0], true) {
                let watches = |own: &&Source| own.table.trigger.as_ref().is_some_and(|own| own.particles == system);
                waiting.extend(self.emitters.iter().filter(watches).map(|source| source.table.particles));
            }
        }
        reached[to.0]
    }
}

const CHAIN_HELP: &str = "have it emit into a system that triggers nothing, or lower its `count`";
