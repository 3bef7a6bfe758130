//! Particle frames as binary PLY point clouds.

use std::ops::Range;
use std::path::Path;

use anim_document::write_atomically;

use super::Stamp;
use super::numbered::Numbered;
use crate::{Diagnostic, ParticleSystemId, Player, Protected, Result};

/// Writes `frame_0000.ply` and so on, by frame number: a vertex for each living particle, in order of id, with the
/// radius and colour that it is drawn in. `on_progress` is told how many of the frames are done.
///
/// With the last frame, any that an earlier, longer scene left after it are moved to [`OUTDATED`](super::OUTDATED).
/// It returns how many.
pub fn write_ply_frames(
    player: &mut Player,
    system: ParticleSystemId,
    frames: Range<u32>,
    folder: &Path,
    mut on_progress: impl FnMut(u32),
) -> Result<usize> {
    player.scene().check_frames(&frames)?;
    let files = Numbered { folder: folder.to_owned(), prefix: "frame_", extension: "ply" };
    let inputs = Protected::new(player.scene().inputs());
    let stamp = Stamp::new(player.scene().digest(), player.scene().frames()).with(system.index());
    files.prepare(frames.clone(), &inputs)?;
    for (done, frame) in (1..).zip(frames.clone()) {
        let time = player.scene().time_of(frame);
        let path = files.path_of(frame);
        let snapshot = player.particles(system, time)?;
        let state = player.scene().at(time)?;
        let appearance =
            player.scene().effects().systems[system.index()].appearance().map(|own| own.particle(&state.values, time));
        let look = |particle: &anim_particles::SnapshotParticle| {
            let Some(sphere) = appearance.as_ref().map(|appearance| appearance(particle)) else {
                return (particle.radius, [255; 4]);
            };
            let [red, green, blue] = sphere.color.to_srgb8();
            (sphere.radius, [red, green, blue, (sphere.opacity * 255.0).round() as u8])
        };
        write_atomically(&path, |file| {
            snapshot
                .write_ply_with_comment(file, &stamp.to_string(), look)
                .map_err(|error| Diagnostic::io("write", &path, &error))
        })?;
        on_progress(done);
    }
    let tail = files.tail(&frames, player.scene().frames(), &inputs);
    files.set_aside(&tail).map(|()| tail.len())
}
