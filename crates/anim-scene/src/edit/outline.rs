//! What a scene holds, what each table can be given, and what can be added.

use super::{Editor, text};
use crate::PropertyId;
use crate::document::{Item, join_path, split_path};
use crate::property::{Section, Takes};
use crate::scene::Role;
use crate::tables::section_of;

/// The groups of named tables, other than nodes and figures, in the order in which they are listed.
const GROUPS: [&str; 23] = [
    "cameras",
    "light",
    "goal",
    "layer",
    "warp",
    "particles",
    "strand",
    "cloth",
    "soft",
    "liquid",
    "gas",
    "heater",
    "joint",
    "trajectory",
    "jumper",
    "adjust",
    "aim",
    "emitter",
    "force",
    "collider",
    "constraint",
    "control",
    "line",
];

/// A table of the scene.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Thing {
    /// Its path. That of the top level is empty.
    pub table: String,
    /// Its group, such as `node`; empty if it has no name.
    pub group: &'static str,
    /// What it is called.
    pub name: String,
    /// How many nodes and figures it hangs from.
    pub depth: usize,
}

/// A key that a table has, or could have.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Setting {
    /// Its path.
    pub path: String,
    /// The path from the table.
    pub label: String,
    /// What it means.
    pub description: &'static str,
    /// Its numbers, if it is made of numbers that have paths.
    pub numbers: Vec<PropertyId>,
    /// Whether those must be whole.
    pub is_whole: bool,
    /// As it is written, if the file itself gives it.
    pub written: Option<String>,
    /// As the reference gives it.
    pub default: Option<String>,
    /// The form of its value, in words.
    pub form: String,
    /// What it may be, where that is one of a few.
    pub choices: Vec<Choice>,
}

/// One value that a [`Setting`] may have.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Choice {
    /// What to call it.
    pub label: String,
    /// As TOML.
    pub value: String,
}

/// Something that [`Command::Add`](super::Command::Add) can add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Template {
    group: &'static str,
    name: &'static str,
    pub(super) keys: &'static [(&'static str, &'static str)],
    /// The key that puts it on a node.
    pub(super) rides_by: Option<&'static str>,
}

macro_rules! templates {
    ($($group:literal $rides_by:expr => { $($name:literal: [$($key:literal = $value:expr),*],)* })*) => {
        &[$($(Template { group: $group, name: $name, keys: &[$(($key, $value)),*], rides_by: $rides_by },)*)*]
    };
}

impl Template {
    /// All that there are, group by group.
    pub const ALL: &[Self] = templates! {
        "node" None => {
            "box": ["shape" = r#"{ kind = "box" }"#, "position" = "[0, 0.5, 0]"],
            "sphere": ["shape" = r#"{ kind = "sphere" }"#, "position" = "[0, 0.5, 0]"],
            "cylinder": ["shape" = r#"{ kind = "cylinder" }"#, "position" = "[0, 0.5, 0]"],
            "cone": ["shape" = r#"{ kind = "cone" }"#, "position" = "[0, 0.5, 0]"],
            "capsule": ["shape" = r#"{ kind = "capsule" }"#, "position" = "[0, 0.75, 0]"],
            "torus": ["shape" = r#"{ kind = "torus" }"#, "position" = "[0, 0.15, 0]"],
            "floor": ["shape" = r#"{ kind = "plane" }"#, "checker" = "1"],
            "empty": [],
            "rigid": ["shape" = r#"{ kind = "box" }"#, "position" = "[0, 2, 0]", "body" = "{ mass = 1 }"],
        }
        "emitter" Some("node") => {
            "fountain": ["rate" = "200", "velocity" = "[0, 4, 0]", "spread" = "15"],
            "trail": ["rate" = "200", "outward" = "0.15", "inherit" = "0"],
        }
        "strand" Some("node") => { "tail": ["damping" = "2"], }
        "cloth" None => {
            "sheet": ["corner" = "[-0.5, 1.5, -0.5]"],
            "curtain": ["corner" = "[-0.5, 1.5, 0]", "v" = "[0, -1, 0.05]", "pins" = "[[0, 0], [31, 0]]"],
        }
        "soft" None => { "jelly": ["shape" = r#"{ kind = "box", size = [0.5, 0.5, 0.5] }"#, "position" = "[0, 1, 0]"], }
        "liquid" None => { "water": ["min" = "[-0.3, 0.5, -0.3]", "max" = "[0.3, 1.1, 0.3]", "spacing" = "0.04"], }
        "gas" None => { "smoke": ["opacity" = "0.1"], }
        "trajectory" Some("node") => {
            "flight": ["waypoints" = "[{ time = 0, position = [-2, 0.5, 0], velocity = [0, 0, 0] }, { time = 1, position = [0, 2, 0] }, { time = 2, position = [2, 0.5, 0], velocity = [0, 0, 0] }]"],
        }
        "force" None => {
            "gravity": ["kind" = r#""gravity""#],
            "drag": ["kind" = r#""drag""#, "linear" = "0.5"],
            "wind": ["kind" = r#""wind""#],
            "turbulence": ["kind" = r#""turbulence""#],
            "attractor": ["kind" = r#""attractor""#],
            "vortex": ["kind" = r#""vortex""#],
            "jet": ["kind" = r#""jet""#],
            "flock": ["kind" = r#""flock""#],
            "n-body": ["kind" = r#""n-body""#],
        }
        "collider" None => { "ground": ["kind" = r#""plane""#], }
        "collider" Some("node") => {
            "ball": ["kind" = r#""sphere""#],
            "block": ["kind" = r#""box""#],
            "rod": ["kind" = r#""capsule""#],
        }
        "light" None => {
            "sun": ["kind" = r#""sun""#],
            "spot": ["kind" = r#""spot""#, "position" = "[0, 4, 0]", "intensity" = "16"],
            "lamp": ["kind" = r#""point""#, "position" = "[1, 2, 1]", "intensity" = "4"],
            "ambient": ["kind" = r#""ambient""#, "intensity" = "0.3"],
        }
        "cameras" None => { "view": [], }
        "control" None => { "slider": [], }
    };

    /// The group of tables that it joins.
    pub fn group(&self) -> &'static str {
        self.group
    }

    /// What to call it, and the usual name of what it makes.
    pub fn name(&self) -> &'static str {
        self.name
    }
}

impl Editor {
    /// Every table but the curves. A node comes after what it hangs from.
    #[doc(hidden)]
    pub fn outline(&self) -> Vec<Thing> {
        let (hierarchy, root) = (&self.scene.parts.hierarchy, &self.document.root);
        let singles = [("", "scene"), ("render", "render"), ("camera", "camera"), ("sound", "sound")];
        let mut things = singles
            .map(|(table, name)| Thing { table: table.to_owned(), group: "", name: name.to_owned(), depth: 0 })
            .to_vec();
        let named = |group: &'static str, name: &str, depth: usize| Thing {
            table: join_path(group, name),
            group,
            name: name.to_owned(),
            depth,
        };

        let (joints, mut waiting) = (hierarchy.skeleton.joints(), Vec::new());
        let mut children = vec![Vec::new(); joints.len()];
        for (index, joint) in joints.iter().enumerate().rev() {
            joint.parent.map_or(&mut waiting, |parent| &mut children[parent.index()]).push(index);
        }
        let mut depths = vec![0; joints.len()];
        while let Some(index) = waiting.pop() {
            depths[index] = joints[index].parent.map_or(0, |parent| depths[parent.index()] + 1);
            things.push(named(
                if matches!(hierarchy.roles[index], Role::Stand { .. }) { "figure" } else { "node" },
                &joints[index].name,
                depths[index],
            ));
            waiting.append(&mut children[index]);
        }
        for group in GROUPS {
            things.extend(
                root.get(group).into_iter().flat_map(|tables| &tables.entries).map(|entry| named(group, &entry.key, 0)),
            );
        }
        things
    }

    /// Every key of a table, and of the tables inside it.
    #[doc(hidden)]
    pub fn settings(&self, table: &str) -> Vec<Setting> {
        let path = if table.is_empty() { Vec::new() } else { split_path(table) };
        let (item, mut settings) = (path.iter().try_fold(&self.document.root, |item, key| item.get(key)), Vec::new());
        if let Some(section) = section_of(path.first().map_or("", String::as_str)) {
            self.list_settings(&section, item, (&path, path.len()), self.text.entries(), &mut settings);
        }
        let creases = self.scene.cage_of(table).map(|cage| cage.creases).unwrap_or_default();
        settings.extend(creases.into_iter().enumerate().map(|(index, (_, id))| Setting {
            path: self.scene[id].path().to_owned(),
            label: format!("crease {index}"),
            description: "For how many levels it stays sharp. 10 is for ever.",
            numbers: vec![id],
            is_whole: false,
            written: Some(text::number(self.scene[id].value())),
            default: None,
            form: "a number".to_owned(),
            choices: Vec::new(),
        }));
        settings
    }

    /// `depth` keys of `path` name the outermost table.
    fn list_settings(
        &self,
        section: &Section,
        table: Option<&Item>,
        (path, depth): (&[String], usize),
        entries: &[text::Entry],
        settings: &mut Vec<Setting>,
    ) {
        let kind = table.and_then(|table| table.get("kind")?.text("kind").ok());
        let of_kind = section.kinds.iter().filter(|own| Some(own.0) == kind).flat_map(|own| &own.1.fields);
        for (key, description, field) in of_kind.chain(&section.fields) {
            let own = super::draft::child(path, key);
            let named = |names: Vec<&str>| {
                names.into_iter().map(|name| Choice { label: name.to_owned(), value: text::quoted(name) }).collect()
            };
            let hierarchy = &self.scene.parts.hierarchy;
            let choices = match &field.takes {
                Takes::Words(words) => named(words.clone()),
                Takes::Flag => {
                    ["false", "true"].map(|word| Choice { label: word.to_owned(), value: word.to_owned() }).into()
                }
                Takes::Node => named(
                    hierarchy.listed.iter().map(|id| hierarchy.skeleton.joints()[id.index()].name.as_str()).collect(),
                ),
                Takes::System => {
                    named(self.scene.parts.effects.systems.iter().map(|system| system.name.text.as_str()).collect())
                }
                Takes::Table(inner) if inner.kinds.is_empty() => {
                    vec![Choice { label: "on".to_owned(), value: "{}".to_owned() }]
                }
                Takes::Table(inner) => inner
                    .kinds
                    .iter()
                    .map(|(kind, _)| Choice { label: (*kind).to_owned(), value: format!("{{ kind = \"{kind}\" }}") })
                    .collect(),
                Takes::Text | Takes::Texts | Takes::Numbers { .. } | Takes::Tables(_) | Takes::Other => Vec::new(),
            };
            let written = entries
                .iter()
                .find(|entry| entry.path == own)
                .and_then(|entry| entry.value.clone())
                .map(|value| self.text[value].to_owned());
            let (full, inner) = (text::dotted(&own), table.and_then(|table| table.get(key)));
            let numbers = self
                .scene
                .registry
                .find(&full)
                .filter(|_| own[0] != "curve")
                .map(|target| target.ids().collect())
                .unwrap_or_default();
            let kind = inner
                .and_then(|inner| inner.get("kind")?.text("kind").ok())
                .map(|kind| format!("{{ kind = \"{kind}\" }}"))
                .or(inner.filter(|_| matches!(field.takes, Takes::Table(_))).map(|_| "{}".to_owned()));
            let default = field.default.clone().filter(|default| !default.is_empty());
            settings.push(Setting {
                path: full,
                label: text::dotted(&own[depth..]),
                description: description.trim(),
                numbers,
                is_whole: matches!(field.takes, Takes::Numbers { are_whole: true, .. }),
                written: kind.or(written),
                default,
                form: without_markdown(&field.value),
                choices,
            });
            if let (Takes::Table(section), Some(_)) = (&field.takes, inner) {
                self.list_settings(section, inner, (&own, depth), entries, settings);
            }
        }
    }

    /// The words for the kinds of curve.
    #[doc(hidden)]
    pub fn curve_kinds() -> Vec<&'static str> {
        section_of("curve").into_iter().flat_map(|section| section.kinds).map(|kind| kind.0).collect()
    }
}

/// Drops the marks of code, and of a link at the end.
fn without_markdown(text: &str) -> String {
    text.split_once("](").map_or(text.to_owned(), |(label, _)| label.replacen('[', "", 1)).replace('`', "")
}
