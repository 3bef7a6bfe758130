//! Effects that are allowed, but are unlikely to be what was meant.

use super::{Effects, Kind, MatterKind};
use crate::property::Values;
use crate::tables::force::ForceKind;
use crate::tables::settings::Settings;
use crate::{Diagnostic, ParticleSystemId};

impl Effects {
    pub(crate) fn warnings(&self, settings: &Settings, values: &Values<'_>) -> Vec<Diagnostic> {
        let mut warnings: Vec<_> = self.runaway_hits().collect();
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
            let mut forces = self
                .forces
                .iter()
                .map(|force| &force.table)
                .filter(|force| force.affects.as_ref().is_none_or(|listed| listed.contains(&id)));
            let is_heated = self.heaters.iter().any(|heater| heater.velocity.is_none());
            if matches!(system.kind, Kind::Matter(MatterKind::Gas(..)))
                && is_heated
                && !forces.any(|force| matches!(force.kind, ForceKind::Gravity(_)))
            {
                warnings.push(
                    system.name.origin.warning(format!("no gravity acts on `{name}`, so its heat does not rise")),
                );
            }
            let Some(table) = system.particles() else { continue };
            let emitters = self.islands[self.places[id.0].0].emitters.iter().map(|&index| &self.emitters[index]);
            let mut sources = emitters.filter(|source| source.table.particles == id).peekable();
            // A scene may include a system that only other scenes use.
            let is_used = table.initial.is_some() || table.fill.is_some() || sources.peek().is_some();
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
        }
        warnings
    }
}
