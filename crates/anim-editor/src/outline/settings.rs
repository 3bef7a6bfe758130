//! The keys that a table has, or could have.

use anim_document::{Item, Origin, edits, split_path};
use anim_model::property::{FieldDoc, Section, Takes};
use anim_model::tables::section_of;
use anim_scene::PropertyId;
use anim_scene::edit::{CageOutline, Editor};

use super::names::names_for;
use super::starters::first_table;
use super::tree::morph_name;

/// A key that a table has, or could have.
#[derive(Clone, Default)]
pub(crate) struct Setting {
    /// Its path.
    pub(crate) path: String,
    /// The path from the table.
    pub(crate) label: String,
    /// What it means.
    pub(crate) description: &'static str,
    /// Its numbers, if it is made of numbers that have paths.
    pub(crate) numbers: Vec<PropertyId>,
    /// Its value as TOML, if the scene gives it. Of a table that is only its kind.
    pub(crate) written: Option<String>,
    /// What it may be, and its default.
    pub(crate) field: FieldDoc,
    /// What it may be, where that is one of a few.
    pub(crate) choices: Vec<Choice>,
}

/// One value that a [`Setting`] may have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Choice {
    /// What to call it.
    pub(crate) label: String,
    /// The value, as TOML.
    pub(crate) value: String,
}

impl Setting {
    /// Its default as TOML, if it has one.
    pub(crate) fn default_value(&self) -> Option<&str> {
        self.field.default.as_deref().filter(|default| !default.is_empty())
    }

    /// Whether it may be left with no value at all.
    pub(crate) fn is_optional(&self) -> bool {
        self.field.default.as_deref() == Some("")
    }

    pub(crate) fn is_whole(&self) -> bool {
        matches!(self.field.takes, Takes::Numbers { are_whole: true, .. })
    }

    /// The choice that it has now. A table is known by its kind.
    pub(crate) fn chosen(&self) -> Option<&Choice> {
        let value = self.written.as_deref().or(self.default_value())?;
        self.choices.iter().find(|choice| choice.value == value || edits::quoted(&choice.label) == value)
    }
}

/// Every key of a table, and of the tables inside it.
pub(crate) fn settings(editor: &Editor, table: &str) -> Vec<Setting> {
    let path = if table.is_empty() { Vec::new() } else { split_path(table) };
    let group = path.first().map_or(if editor.film().is_some() { "film" } else { "" }, String::as_str);
    let mut settings = morphs(editor, &path);
    if let Some(section) = section_of(group) {
        list_settings(editor, &section, editor.document().root.at(&path), &path, path.len(), &mut settings);
    }
    let creases = CageOutline::of(editor.scene(), table).map(|cage| cage.creases).unwrap_or_default();
    let crease = |(index, (_, id))| {
        of_number(editor, id, format!("crease {index}"), "For how many levels it stays sharp. 10 is for ever.")
    };
    settings.extend(creases.into_iter().enumerate().map(crease));
    settings
}

fn of_number(editor: &Editor, id: PropertyId, label: String, description: &'static str) -> Setting {
    let property = &editor.scene()[id];
    let written = property.origin().is_given().then(|| edits::number(property.value()));
    Setting { path: property.path().to_owned(), label, description, numbers: vec![id], written, ..Setting::default() }
}

/// A figure has those of all its meshes, and so has each of its joints, so that they are at hand while it is posed.
fn morphs(editor: &Editor, table: &[String]) -> Vec<Setting> {
    let scene = editor.scene();
    let hierarchy = scene.hierarchy();
    let named = hierarchy.characters.iter().find(|figure| table == ["figure", &figure.name.text]).map(|own| &**own);
    let figure = hierarchy.frame_of(table).and_then(|id| hierarchy.character_of(id)).or(named);
    let weights =
        figure.into_iter().flat_map(|figure| figure.file.model.parts.iter().flat_map(|part| figure.weights_of(part)));
    let ids: std::collections::BTreeSet<PropertyId> = weights.map(|weight| weight.id(0)).collect();
    let setting = |(index, id): (usize, PropertyId)| {
        let label = morph_name(scene, scene[id].path()).unwrap_or_else(|| format!("morph {index}"));
        let mut setting = of_number(editor, id, label, "The weight of a morph target.");
        setting.field.takes = Takes::Numbers { components: &[], range: 0.0..=1.0, are_whole: false };
        setting
    };
    ids.into_iter().enumerate().map(setting).collect()
}

/// `depth` keys of `path` name the outermost table.
fn list_settings(
    editor: &Editor,
    section: &Section,
    table: Option<&Item>,
    path: &[String],
    depth: usize,
    settings: &mut Vec<Setting>,
) {
    let kind = table.and_then(|table| table.word("kind"));
    let of_kind = section.kinds.iter().filter(|own| Some(own.0) == kind).flat_map(|own| &own.1.fields);
    for (key, description, field) in
        of_kind.chain(&section.fields).filter(|field| !["include", "morph"].contains(&field.0))
    {
        let own = [path, &[(*key).to_owned()]].concat();
        let full = edits::dotted(&own);
        let item = table.and_then(|table| table.get(key));
        let has_paths = own[0] != "curve" && editor.film().is_none();
        let numbers = editor.scene().registry().find(&full).filter(|_| has_paths).map(|target| target.ids().collect());
        let written = item.map(|item| match (&field.takes, &item.origin) {
            (Takes::Table(_), _) => edits::quoted(item.word("kind").unwrap_or("on")),
            // A curve's keys are for the graph, and may be very many.
            _ if own[0] == "curve" && *key == "keys" => "[]".to_owned(),
            // A list keeps its comments and its lines.
            (_, Origin::File(..)) if item.list(key, "").is_ok() => {
                let text =
                    editor.entries().iter().find(|entry| entry.path == own).and_then(|entry| entry.value.clone());
                text.map_or_else(|| item.to_toml(), |span| editor.text()[span].to_owned())
            }
            _ => item.to_toml(),
        });
        settings.push(Setting {
            label: edits::dotted(&own[depth..]),
            description: description.trim(),
            numbers: numbers.unwrap_or_default(),
            written,
            field: field.clone(),
            choices: choices(editor, &own, &field.takes),
            path: full,
        });
        if let (Takes::Table(section), Some(_)) = (&field.takes, item) {
            list_settings(editor, section, item, &own, depth, settings);
        }
    }
}

fn choices(editor: &Editor, path: &[String], takes: &Takes) -> Vec<Choice> {
    let named = |name: &str| Choice { label: name.to_owned(), value: edits::quoted(name) };
    let key = path[path.len() - 1].as_str();
    let names = || names_for(editor, path, key).unwrap_or_default().iter().map(|name| named(name)).collect::<Vec<_>>();
    match takes {
        Takes::Words(words) => words.iter().map(|word| named(word)).collect(),
        Takes::Node | Takes::System | Takes::Text => names(),
        Takes::Other if key == "clip" => {
            [Choice { label: "rest pose".to_owned(), value: "false".to_owned() }].into_iter().chain(names()).collect()
        }
        Takes::Table(inner) if inner.kinds.is_empty() => {
            vec![Choice { label: "on".to_owned(), value: first_table(editor, path, None) }]
        }
        Takes::Table(inner) => {
            let choice = |kind: &str| Choice { label: kind.to_owned(), value: first_table(editor, path, Some(kind)) };
            inner.kinds.iter().map(|(kind, _)| choice(kind)).collect()
        }
        _ => Vec::new(),
    }
}

/// The words for the kinds of curve.
pub(crate) fn curve_kinds() -> Vec<&'static str> {
    section_of("curve").into_iter().flat_map(|section| section.kinds).map(|kind| kind.0).collect()
}
