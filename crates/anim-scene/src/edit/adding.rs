//! Adding things, with what they need in order to work at once.

use std::path::Path;

use anim_document::{edits, join_path, split_path};
use anim_math::Vec3;
use anim_model::effects::SYSTEM_GROUPS;
use anim_raster::{Camera, Color, LightKind};
use anim_skeleton::JointId;

use super::draft::{Draft, child};
use super::posing::limb;
use super::template::Need;
use super::{Keyframe, Template, refusal};
use crate::{Result, Scene, State};

fn vector(vector: Vec3) -> String {
    edits::list_of(vector.as_dvec3().to_array().map(|part| (part * 1e3).round() / 1e3 + 0.0))
}

fn hexadecimal(color: Color) -> String {
    let [red, green, blue] = color.to_srgb8();
    format!("\"#{red:02x}{green:02x}{blue:02x}\"")
}

/// What a template's blanks are filled from.
struct Selected {
    /// The first that a constraint could move: the key for its kind, and its name.
    subject: Option<(&'static str, String)>,
    /// The last node, other than a subject that the template has.
    node: Option<JointId>,
    figure: Option<String>,
}

impl Selected {
    fn of(scene: &Scene, tables: &[String], template: Template) -> Self {
        let hierarchy = scene.hierarchy();
        let paths: Vec<Vec<String>> = tables.iter().map(|table| split_path(table)).collect();
        let subject = paths.iter().find_map(|path| {
            let key = ["node", "figure", "camera", "light", "goal"]
                .into_iter()
                .find(|key| path[0].trim_end_matches('s') == *key)?;
            Some((key, path[path.len() - 1].clone()))
        });
        let subject = subject.filter(|_| template.text.contains("$subject"));
        let nodes =
            paths.iter().filter(|path| path[0] == "node" && subject != Some(("node", path[path.len() - 1].clone())));
        let node = nodes.filter_map(|path| hierarchy.frame_of(path)).next_back();
        let named = paths.iter().rfind(|path| path[0] == "figure").map(|path| path[1].clone());
        let own = node.and_then(|node| hierarchy.character_of(node)).or(hierarchy.characters.first().map(|own| &**own));
        Self { subject, node, figure: named.or(own.map(|figure| figure.name.text.clone())) }
    }
}

impl Draft<'_> {
    pub(super) fn add(&mut self, template: Template, tables: &[String], view: &Camera, time: f64) -> Result<()> {
        let lacks_gas = template.need == Need::Gas && self.editor.document.root.get("gas").is_none();
        let template = Template::find("gas", "smoke").filter(|_| lacks_gas).unwrap_or(template);
        let state = self.scene.keyed_at(time)?;
        let selected = Selected::of(self.scene, tables, template);
        let text = match template.stand_in.filter(|_| selected.node.is_none()) {
            Some((name, node)) => format!("{node}{}", template.text.replace("$node", name)),
            None => template.text.to_owned(),
        };
        // Names go in after the template's own have been made free, so that they are not renamed with those.
        let blanks = blanks(&state, &selected, view);
        let mut filled = String::new();
        for line in self.with_free_names(&text)?.lines() {
            let line = blanks.iter().fold(line.to_owned(), |line, (blank, value)| line.replace(blank, value));
            if line.contains("?\"") && line.contains("\"$") {
                continue;
            }
            if ["$node", "$joint", "$figure", "$subject"].iter().any(|blank| line.contains(&format!("\"{blank}\""))) {
                return Err(refusal(template.hint()));
            }
            filled += &format!("{line}\n");
        }
        if template.group() == "light" {
            self.keep_usual_light(&state, template, view)?;
        }
        let added = self.add_tables(&filled)?;
        let movers = added.iter().filter(|[group, _]| {
            SYSTEM_GROUPS.contains(&group.as_str()) || (group == "node" && filled.contains("body"))
        });
        let mut movers: Vec<String> = movers.map(|[_, name]| name.clone()).collect();
        let hierarchy = self.scene.hierarchy();
        match (template.need, selected.node, &selected.subject) {
            (Need::Body, Some(node), _) => {
                movers.push(hierarchy.name_of(node).to_owned());
                if hierarchy.node(node).is_some_and(|own| own.body.is_none()) {
                    self.set(&child(&split_path(&hierarchy.table_of(node)), "body"), "{}");
                }
            }
            // A body that is loose cannot be held, so it follows its keys until it is let go.
            (Need::Grip, _, Some(("node", name))) => {
                let table = ["node".to_owned(), name.clone()];
                let body = hierarchy.frame_of(&table).and_then(|id| hierarchy.node(id)?.body.as_ref());
                if body.is_some_and(|body| !body.keyed && body.release.is_none_or(|release| release < time)) {
                    self.set(&child(&child(&table, "body"), "release"), &edits::number(self.scene.duration()));
                }
            }
            _ => {}
        }
        match template.need {
            Need::Weight | Need::Body => self.give_weight(&movers),
            Need::WeightAndFloor => self.give_weight_and_floor(&movers),
            Need::Nothing | Need::Grip | Need::Gas => Ok(()),
        }
    }

    /// Has gravity act on the systems and the bodies with these names. Others that were weightless stay so.
    fn give_weight(&mut self, names: &[String]) -> Result<()> {
        let forces = self.editor.document.root.get("force").into_iter().flat_map(|forces| &forces.entries);
        let gravities: Vec<_> = forces.filter(|force| force.item.word("kind") == Some("gravity")).collect();
        let mut affected: Vec<String> = names.iter().map(|name| edits::quoted(name)).collect();
        let table = match gravities.first() {
            _ if gravities.iter().any(|force| force.item.get("affects").is_none()) => return Ok(()),
            Some(force) => {
                let old = force.item.get("affects").map_or(Ok(&[][..]), |list| list.list("affects", "a list"))?;
                let old: Vec<String> = old.iter().map(|name| name.to_toml()).collect();
                affected.retain(|name| !old.contains(name));
                affected.splice(0..0, old);
                ["force".to_owned(), force.key.clone()]
            }
            None => ["force".to_owned(), self.free_name("force", "gravity")],
        };
        if gravities.is_empty() {
            self.set(&child(&table, "kind"), "\"gravity\"");
        }
        if !names.is_empty() && (self.scene.is_simulated() || !gravities.is_empty()) {
            self.set_list(&child(&table, "affects"), &affected);
        }
        Ok(())
    }

    /// The same, and a floor to land on unless the scene has one.
    pub(super) fn give_weight_and_floor(&mut self, names: &[String]) -> Result<()> {
        self.give_weight(names)?;
        let root = &self.editor.document.root;
        let members = |group: &str| root.get(group).into_iter().flat_map(|group| &group.entries);
        if members("collider").any(|own| own.item.word("kind") == Some("plane")) {
            return Ok(());
        }
        let is_plane = |node: &&anim_document::Entry| {
            node.item.get("shape").is_some_and(|shape| shape.word("kind") == Some("plane"))
        };
        let Some(node) = members("node").find(is_plane) else {
            return Template::find("node", "floor").map_or(Ok(()), |floor| self.paste(floor.text, 0.0));
        };
        let table = ["collider".to_owned(), self.free_name("collider", "floor")];
        self.set(&child(&table, "kind"), "\"plane\"");
        self.set(&child(&table, "node"), &edits::quoted(&node.key));
        Ok(())
    }

    /// A scene with no lights has a sun and a sky, which its first light would put out. They become tables.
    fn keep_usual_light(&mut self, state: &State<'_>, template: Template, view: &Camera) -> Result<()> {
        if !self.scene.picture().lights.is_empty() {
            return Ok(());
        }
        let mut text = String::new();
        for light in state.lights().iter().filter(|_| template.name() != "sun") {
            if let LightKind::Sun { direction } = light.kind {
                text += &format!(
                    "[light.sun]\nkind = 'sun'\ndirection = {}\ncolor = {}\n",
                    vector(direction),
                    hexadecimal(light.color)
                );
            }
        }
        if let Some(sky) = state.sky(view).filter(|_| template.name() != "sky") {
            let [color, zenith, nadir] = [sky.horizon, sky.zenith, sky.nadir].map(hexadecimal);
            let reach = edits::number((f64::from(sky.reach) * 100.0).ceil() / 100.0);
            text += &format!(
                "[light.sky]\nkind = 'environment'\ncolor = {color}\nzenith = {zenith}\nnadir = {nadir}\nreach = {reach}\n"
            );
        }
        self.add_tables(&text).map(drop)
    }

    pub(super) fn import(&mut self, file: &Path, name: &str) -> Result<()> {
        let bare = Scene::open(file)?;
        let written = self.name_of_file(file);
        if !bare.is_bare() {
            return Err(refusal(format!("`{}` is no figure or mesh", file.display())));
        }
        let summary = bare.summary()?;
        let figure = summary.figures.first();
        // A file in other units is brought to about the size of a person.
        let size = f64::from(summary.bounds.size().max_element());
        let guess = if (0.05..20.0).contains(&size) || !size.is_normal() {
            1.0
        } else {
            libm::exp10((0.3 - libm::log10(size)).round())
        };
        let scale = edits::rounded(figure.and_then(|figure| figure.unit).map_or(guess, f64::from));
        let table = self.new_table(if figure.is_some() { "figure" } else { "node" }, name)?;
        match figure {
            Some(_) => self.set(&child(&table, "file"), &written),
            None => self.set(&child(&table, "shape"), &format!("{{ kind = \"mesh\", file = {written} }}")),
        }
        if scale != 1.0 {
            self.set(
                &child(&table, "scale"),
                &if figure.is_some() { edits::number(scale) } else { edits::list_of([scale; 3]) },
            );
        }
        if let Some((word, _)) = anim_model::tables::figure::AXES[1..]
            .iter()
            .find(|(_, axis)| figure.is_some_and(|figure| figure.up == *axis))
        {
            self.set(&child(&table, "up"), &edits::quoted(word));
        }
        Ok(())
    }
}

/// Each blank that can be filled, and its TOML.
fn blanks(state: &State<'_>, selected: &Selected, view: &Camera) -> Vec<(String, String)> {
    let scene = state.model;
    let hierarchy = scene.hierarchy();
    let subject =
        selected.subject.as_ref().and_then(|(key, name)| hierarchy.frame_of(&[(*key).to_owned(), name.clone()]));
    let here = selected.node.map_or(view.target(), |node| state.world(node).position());
    // A joint's own axes may point any way, so those that are now forwards and up for its figure are used.
    let joint = subject.and_then(|id| Some((id, hierarchy.character_of(id)?)));
    let own_axis = |axis: Vec3| {
        let stand =
            |name: &str| state.placement_of(&join_path("figure", name)).map(|own| own.rotation).unwrap_or_default();
        joint.map_or(axis, |(id, figure)| {
            state.world(id).rotation.inverse() * stand(&figure.name.text) * figure.upright().inverse() * axis
        })
    };
    let start = subject.map_or(Vec3::ZERO, |id| state.local(id).translation);
    let way = [Vec3::ZERO, Vec3::new(0.5, 0.0, 1.0), Vec3::new(2.0, 0.0, 1.5)].map(|step| vector(start + step));
    let node = selected.node.map(|node| edits::quoted(hierarchy.name_of(node)));
    let values = [
        ("node?", node.clone()),
        ("joint", node.clone().filter(|_| selected.node.is_some_and(|id| hierarchy.character_of(id).is_some()))),
        ("node", node),
        ("figure", selected.figure.as_deref().map(edits::quoted)),
        ("time", Some(edits::number(Keyframe::tidy_time(state.time)))),
        ("end", Some(edits::number(scene.duration()))),
        ("here", Some(vector(here))),
        ("above", Some(vector(here + Vec3::new(1.0, 2.5, 1.5)))),
        ("way", Some(format!("[{}]", way.join(", ")))),
        ("chain", Some(selected.node.map_or(0, |node| limb(state, node).len()).to_string())),
        ("forwards", Some(vector(own_axis(Vec3::Z)))),
        ("up", Some(vector(own_axis(Vec3::Y)))),
        ("eye", Some(vector(view.position))),
        ("seen", Some(vector(view.target()))),
    ];
    let subject = selected
        .subject
        .iter()
        .map(|(key, name)| ("subject = \"$subject\"".to_owned(), format!("{key} = {}", edits::quoted(name))));
    values.into_iter().filter_map(|(blank, value)| Some((format!("\"${blank}\""), value?))).chain(subject).collect()
}
