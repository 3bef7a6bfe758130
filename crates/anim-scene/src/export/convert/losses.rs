//! What a format cannot hold of a scene.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anim_document::split_path;
use anim_math::Vec3;
use anim_model::hierarchy::Character;
use anim_skeleton::{Part, Skinning};

use super::Job;
use anim_model::effects::System;
use anim_model::tables::light::LightKind;
use anim_model::tables::node::Node;

/// More names than this in one warning are counted.
const MOST_NAMED: usize = 30;

/// The keys of tables that change how something looks, where a file has one value for all time.
const LOOKS: [&str; 16] = [
    "color",
    "emission",
    "emission_strength",
    "roughness",
    "specular",
    "metallic",
    "opacity",
    "transmission",
    "ior",
    "attenuation_color",
    "attenuation_distance",
    "fov",
    "height",
    "intensity",
    "angle",
    "feather",
];

#[derive(Default)]
pub(super) struct Losses {
    /// Each kind of thing that is left out, with the names of those.
    left_out: BTreeMap<String, BTreeSet<String>>,
    others: BTreeSet<String>,
}

impl Losses {
    pub(super) fn in_bvh(job: &Job<'_>) -> Self {
        let mut losses = Self::of_stage(job);
        let scene = job.scene;
        losses.note_nodes(job, "shapes", |node| node.shape.is_some());
        losses.note_figures(job, "the meshes of figures", |character| !character.file.model.parts.is_empty());
        scene.effects().systems.iter().for_each(|system| losses.note_system(system));
        let is_scaled = |node: &Node| {
            let ids = [0, 1, 2].map(|axis| node.scale.id(axis));
            ids.iter().any(|&id| scene.is_animated(id) || scene[id].value() != 1.0)
        };
        losses.note_nodes(job, "scales, but for their effect on the lengths of bones", is_scaled);
        if !job.copyright().is_empty() {
            losses.note("the copyright", job.copyright());
        }
        losses
    }

    pub(super) fn in_obj(job: &Job<'_>) -> Self {
        let mut losses = Self::of_stage(job);
        let scene = job.scene;
        let moves = scene.is_simulated() || scene.properties().any(|(id, _)| scene.is_animated(id));
        if moves && job.conversion.at.is_none() {
            losses.warn(format!(
                "it leaves out motion, and has all as it is at {} s; `--at` chooses the time",
                job.start
            ));
        }
        let parts = |character: &Character, has: fn(&Part) -> bool| character.file.model.parts.iter().any(has);
        losses.note_figures(job, "the joints and skins of figures", |character| {
            character.file.model.parts.is_empty() || parts(character, |part| part.skin.is_some())
        });
        losses.note_figures(job, "the morph targets of figures", |character| {
            parts(character, |part| !part.morphs.is_empty())
        });
        losses.note_figures(job, "the opacity of vertices, and texture coordinates after the first", |character| {
            parts(character, |part| {
                part.mesh.paint().is_some_and(|paint| {
                    !paint.more_coordinates.is_empty() || paint.opacities.iter().any(|&own| own < 1.0)
                })
            })
        });
        losses
    }

    pub(super) fn in_glb(job: &Job<'_>) -> Self {
        let mut losses = Self::of_any_format(job);
        let scene = job.scene;
        let keyed = scene.properties().filter(|(id, _)| job.count > 1 && scene.is_animated(*id));
        for (_, property) in keyed {
            let keys = split_path(property.path());
            let own = if keys[0] == "camera" { 1 } else { 2 };
            let is_drawn =
                ["node", "figure", "cloth", "soft", "strand", "light", "camera", "cameras"].contains(&&*keys[0]);
            if is_drawn
                && keys.get(own).is_some_and(|key| LOOKS.contains(&&**key) || (keys[0] == "figure" && key == "scale"))
            {
                losses.note("all but the first value of what is keyed", keys[..=own].join("."));
            }
        }
        losses.note_nodes(job, "keyed visibility, so these show throughout", |node| {
            job.count > 1 && scene.is_animated(node.place.visible.id(0))
        });
        losses.note_figures(job, "keyed visibility, so these show throughout", |own| {
            job.count > 1 && scene.is_animated(own.table.place.visible.id(0))
        });
        losses.note_nodes(job, "skinning by dual quaternions", |node| {
            node.skin.as_ref().is_some_and(|skin| skin.skinning != Skinning::Linear)
        });
        let picture = scene.picture();
        for (name, light) in &picture.lights {
            match &light.kind {
                LightKind::Ambient(_) => losses.note("ambient light", &name.text),
                LightKind::Environment(_) => losses.note("the sky", &name.text),
                LightKind::Spot(spot) if scene[spot.angle.id(0)].value() > 90.0 => {
                    losses.note("the cones of spots that are wider than 90 degrees, which become points", &name.text)
                }
                _ => {}
            }
        }
        for (name, camera) in picture.cameras.all() {
            if scene[camera.aperture.id(0)].value() > 0.0 || scene.is_animated(camera.aperture.id(0)) {
                losses.note("the depth of field of cameras", name);
            }
        }
        let fovs: BTreeSet<u64> =
            picture.cameras.all().map(|(_, camera)| scene[camera.fov.id(0)].value().to_bits()).collect();
        if picture.cameras.has_cuts() && fovs.len() > 1 {
            losses
                .warn("the camera `cuts` keeps its first field of view, and each other camera has its own".to_owned());
        }
        losses.note_figures(job, "skinning by dual quaternions", |character| {
            character.table.skinning != Skinning::Linear
        });
        if !job.is_bare() {
            losses.note_figures(job, "the limbs that are drawn between joints", |character| {
                character.file.model.parts.is_empty()
            });
            losses.note_file_stages(job);
        }
        if job.conversion.up.is_none() && scene.up() != Vec3::Y {
            losses.warn("glTF has Y up, and this motion does not; `--up y` turns it".to_owned());
        }
        losses
    }

    /// What is lost for a format with no cameras, lights or clips.
    fn of_stage(job: &Job<'_>) -> Self {
        let mut losses = Self::of_any_format(job);
        let picture = job.scene.picture();
        picture.lights.iter().for_each(|(name, _)| losses.note("lights", &name.text));
        for (name, camera) in picture.cameras.all().filter(|_| !job.is_bare()) {
            let numbers = [camera.position.id(0), camera.look_at.id(0), camera.fov.id(0)];
            let is_stated = numbers.iter().any(|&id| job.scene[id].origin().is_given() || job.scene.is_animated(id));
            if is_stated || camera.node.or(camera.target).is_some() {
                losses.note("cameras", name);
            }
        }
        job.scene.hierarchy().characters.iter().for_each(|character| losses.note_other_clips("other clips", character));
        losses.note_file_stages(job);
        losses
    }

    fn of_any_format(job: &Job<'_>) -> Self {
        let mut losses = Self::default();
        let scene = job.scene;
        let picture = scene.picture();
        losses.note_nodes(job, "haloes", |node| node.halo.is_some());
        losses.note_nodes(job, "chequers", |node| scene[node.checker.id(0)].value() > 0.0);
        picture.lines.iter().for_each(|(name, _)| losses.note("lines", &name.text));
        picture.sound.iter().for_each(|sound| losses.note("the sound", sound.file.path.display()));
        for (_, property) in scene.properties().filter(|(_, property)| property.origin().is_given()) {
            let key = property.path().strip_prefix("render.").and_then(|rest| rest.split('.').next());
            key.filter(|key| ["background", "fog", "exposure", "bloom", "shutter"].contains(key))
                .inspect(|key| losses.note("settings of `render`", key));
        }
        for table in scene.hierarchy().characters.iter().map(|character| &character.table) {
            let motion = table.motion.as_ref().filter(|motion| motion.path != table.file.path);
            let Some(model) = motion.and_then(|motion| scene.assets().model(&motion.path)) else { continue };
            let played = table.take.clip_of(model);
            for (index, clip) in
                model.clips.iter().enumerate().filter(|own| !played.is_some_and(|played| std::ptr::eq(played, own.1)))
            {
                losses.note(
                    "the other clips of the motion's file",
                    if clip.name().is_empty() { format!("#{index}") } else { clip.name().to_owned() },
                );
            }
            for part in model.parts.iter().filter(|part| !part.morphs.is_empty()) {
                losses.note(
                    "the morph animation of the motion's file",
                    &model.skeleton.joints()[part.joint.index()].name,
                );
            }
        }
        for file in scene.inputs() {
            for what in scene.assets().unread.get(file).into_iter().flatten() {
                losses.warn(format!("of `{}`, it leaves out {what}", file.file_name().unwrap_or_default().display()));
            }
        }
        losses
    }

    fn note_file_stages(&mut self, job: &Job<'_>) {
        self.note_figures(job, "the cameras and lights in the files of figures", |character| {
            !(character.file.model.cameras.is_empty() && character.file.model.lights.is_empty())
        });
    }

    fn note_nodes(&mut self, job: &Job<'_>, what: &str, has: impl Fn(&Node) -> bool) {
        let hierarchy = job.scene.hierarchy();
        for (role, joint) in hierarchy.roles.iter().zip(hierarchy.skeleton.joints()) {
            role.node().filter(|node| has(node)).inspect(|_| self.note(what, &joint.name));
        }
    }

    /// A bare file's figure goes by the file's name.
    fn note_figures(&mut self, job: &Job<'_>, what: &str, has: impl Fn(&Character) -> bool) {
        for character in job.scene.hierarchy().characters.iter().filter(|character| has(character)) {
            let file = character.table.file.path.file_name().unwrap_or_default().to_string_lossy();
            self.note(what, if job.is_bare() { &*file } else { &character.name.text });
        }
    }

    pub(super) fn note_other_clips(&mut self, what: &str, character: &Character) {
        character.other_clips().for_each(|(name, _)| self.note(what, name));
    }

    pub(super) fn note_system(&mut self, system: &System) {
        self.note(&format!("what is simulated as `[{}]`", system.group), &system.name.text);
    }

    pub(super) fn of_materials<'a>(&mut self, losses: impl Iterator<Item = (String, &'a str)>) {
        let mut by_material = BTreeMap::<&str, BTreeSet<String>>::new();
        losses.for_each(|(what, material)| _ = by_material.entry(material).or_default().insert(what));
        for (material, lost) in by_material {
            let material = if material.is_empty() { "(unnamed)" } else { material };
            self.note(&format!("{}, in the materials", Vec::from_iter(lost).join(", ")), material);
        }
    }

    pub(super) fn withhold(&mut self, picture: &Path) {
        self.warn(format!(
            "it leaves out `{}`, which is outside the model's folders; if it belongs to the model, give `--allow-folder {}`",
            picture.display(),
            picture.parent().unwrap_or(picture).display()
        ));
    }

    fn note(&mut self, what: &str, name: impl ToString) {
        self.left_out.entry(what.to_owned()).or_default().insert(name.to_string());
    }

    pub(super) fn warn(&mut self, warning: String) {
        self.others.insert(warning);
    }

    pub(super) fn into_warnings(self) -> Vec<String> {
        let line = |(what, names): (String, BTreeSet<String>)| {
            let named: Vec<String> = names.iter().take(MOST_NAMED).map(|name| format!("`{name}`")).collect();
            let more = (names.len() > MOST_NAMED).then(|| format!(", and {} more", names.len() - MOST_NAMED));
            format!("it leaves out {what}: {}{}", named.join(", "), more.unwrap_or_default())
        };
        self.left_out.into_iter().map(line).chain(self.others).collect()
    }
}
