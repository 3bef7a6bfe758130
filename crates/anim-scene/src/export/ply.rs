//! Particle frames as binary PLY point clouds.

use std::ops::Range;
use std::path::Path;

use super::{create_folder, write_atomically};
use crate::{Diagnostic, ParticleSystemId, Player, Result};

/// Writes `frame_0000.ply` and so on, by frame number: a vertex for each living particle, in order of id, with the
/// radius and colour that it is drawn in. `on_progress` is told how many of the frames are done.
pub fn write_ply_frames(
    player: &mut Player,
    system: ParticleSystemId,
    frames: Range<u32>,
    folder: &Path,
    mut on_progress: impl FnMut(u32),
) -> Result<()> {
    player.scene().check_frames(&frames)?;
    create_folder(folder)?;
    for (done, frame) in (1..).zip(frames) {
        let (time, path) = (player.scene().time_of(frame), folder.join(format!("frame_{frame:04}.ply")));
        let (snapshot, state) = (player.particles(system, time)?, player.scene().at(time)?);
        let appearance =
            player.scene().parts.effects.systems[system.0].appearance().map(|own| own.particle(&state.values, time));
        let look = |particle: &anim_particles::SnapshotParticle| {
            let Some(sphere) = appearance.as_ref().map(|appearance| appearance(particle)) else {
                return (particle.radius, [255; 4]);
            };
            let [red, green, blue] = sphere.color.to_srgb8();
            (sphere.radius, [red, green, blue, (sphere.opacity * 255.0).round() as u8])
        };
        write_atomically(&path, |file| {
            snapshot.write_ply(file, look).map_err(|error| Diagnostic::io("write", &path, &error))
        })?;
        on_progress(done);
    }
    Ok(())
}
