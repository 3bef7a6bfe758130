//! Effects that are allowed, but are unlikely to be what was meant.

use super::{Effects, Kind, Stuff};
use crate::property::Values;
use crate::tables::force::ForceKind;
use crate::tables::settings::Settings;
use crate::{Diagnostic, ParticleSystemId};

impl Effects {
    pub(super) fn warnings(&self, settings: &Settings, values: &Values<'_>) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for source in &self.emitters {
            if let Some((time, _)) =
                source.table.bursts.iter().flatten().find(|burst| burst.0 < -settings.preroll - 1e-9)
            {
                let warning =
                    source.name.origin.warning(format!("the burst at {time} s is before the simulation starts"));
                warnings.push(warning.with_help(format!("set `preroll = {}`", -time)));
            }
        }
        for (id, system) in (0..).map(ParticleSystemId).zip(&self.systems) {
            let name = &system.name.text;
            let forces = self
                .forces
                .iter()
                .filter(|(force, _)| force.affects.as_ref().is_none_or(|listed| listed.contains(&id)));
            let is_heated = self.heaters.iter().any(|heater| heater.velocity.is_none());
            if matches!(system.kind, Kind::Matter(Stuff::Gas(..)))
                && is_heated
                && !forces.clone().any(|(force, _)| matches!(force.kind, ForceKind::Gravity(_)))
            {
                warnings.push(
                    system.name.origin.warning(format!("no gravity acts on `{name}`, so its heat does not rise")),
                );
            }
            let Some(table) = system.particles() else { continue };
            let mut sources = self.emitters.iter().filter(|source| source.table.particles == id).peekable();
            // A scene may include a system that only other scenes use.
            let is_used = table.initial.is_some() || sources.peek().is_some();
            let can_die =
                values.get(table.lifetime).is_finite() || sources.any(|source| source.table.lifetime.is_some());
            if is_used
                && !can_die
                && (table.appearance.color_over_life.is_some()
                    || table.appearance.opacity_over_life.is_some()
                    || table.appearance.size_over_life.is_some())
            {
                warnings.push(
                    system.name.origin.warning(format!("`{name}` has no `lifetime`, so nothing changes over its life")),
                );
            }
            let drag = forces.map(|(force, _)| match &force.kind {
                ForceKind::Drag(drag) => values.get(drag.linear),
                ForceKind::Wind(wind) => values.get(wind.linear),
                _ => 0.0,
            });
            let rate = drag.sum::<f32>() / values.get(table.mass);
            if rate > 2.0 * settings.steps_per_second as f32 {
                let warning = system
                    .name
                    .origin
                    .warning(format!("drag on `{name}` is too stiff for the step, and may speed it up"));
                warnings.push(warning.with_help(format!("raise `steps_per_second` to {rate:.0}, or raise `mass`")));
            }
        }
        warnings
    }
}
