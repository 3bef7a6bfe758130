//! The keys that a table has, or could have.

use anim_document::{Item, edits, split_path};
use anim_model::property::{Section, Takes};
use anim_model::tables::section_of;
use anim_scene::PropertyId;
use anim_scene::edit::{CageOutline, Editor};

/// A key that a table has, or could have.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    /// Its path.
    pub(crate) path: String,
    /// The path from the table.
    pub(crate) label: String,
    /// What it means.
    pub(crate) description: &'static str,
    /// Its numbers, if it is made of numbers that have paths.
    pub(crate) numbers: Vec<PropertyId>,
    /// Whether those must be whole.
    pub(crate) is_whole: bool,
    /// The value as it is written, if the file itself gives it.
    pub(crate) written: Option<String>,
    /// The default as the reference gives it.
    pub(crate) default: Option<String>,
    /// The form of its value, in words.
    pub(crate) form: String,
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

/// Every key of a table, and of the tables inside it.
pub(crate) fn settings(editor: &Editor, table: &str) -> Vec<Setting> {
    let path = if table.is_empty() { Vec::new() } else { split_path(table) };
    let item = path.iter().try_fold(&editor.document().root, |item, key| item.get(key));
    let mut settings = Vec::new();
    if let Some(section) = section_of(path.first().map_or("", String::as_str)) {
        list_settings(editor, &section, item, (&path, path.len()), editor.entries(), &mut settings);
    }
    let creases = CageOutline::of(editor.scene(), table).map(|cage| cage.creases).unwrap_or_default();
    settings.extend(creases.into_iter().enumerate().map(|(index, (_, id))| Setting {
        path: editor.scene()[id].path().to_owned(),
        label: format!("crease {index}"),
        description: "For how many levels it stays sharp. 10 is for ever.",
        numbers: vec![id],
        is_whole: false,
        written: Some(edits::number(editor.scene()[id].value())),
        default: None,
        form: "a number".to_owned(),
        choices: Vec::new(),
    }));
    settings
}

/// `depth` keys of `path` name the outermost table.
fn list_settings(
    editor: &Editor,
    section: &Section,
    table: Option<&Item>,
    (path, depth): (&[String], usize),
    entries: &[edits::Entry],
    settings: &mut Vec<Setting>,
) {
    let kind = table.and_then(|table| table.get("kind")?.text("kind").ok());
    let of_kind = section.kinds.iter().filter(|own| Some(own.0) == kind).flat_map(|own| &own.1.fields);
    for (key, description, field) in of_kind.chain(&section.fields) {
        let own = [path, &[(*key).to_owned()]].concat();
        let named = |names: Vec<&str>| {
            names.into_iter().map(|name| Choice { label: name.to_owned(), value: edits::quoted(name) }).collect()
        };
        let hierarchy = editor.scene().hierarchy();
        let choices = match &field.takes {
            Takes::Words(words) => named(words.clone()),
            Takes::Flag => {
                ["false", "true"].map(|word| Choice { label: word.to_owned(), value: word.to_owned() }).into()
            }
            Takes::Node => {
                named(hierarchy.listed.iter().map(|id| hierarchy.skeleton.joints()[id.index()].name.as_str()).collect())
            }
            Takes::System => {
                named(editor.scene().effects().systems.iter().map(|system| system.name.text.as_str()).collect())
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
            .map(|value| editor.text()[value].to_owned());
        let full = edits::dotted(&own);
        let inner = table.and_then(|table| table.get(key));
        let numbers = editor
            .scene()
            .registry()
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
            label: edits::dotted(&own[depth..]),
            description: description.trim(),
            numbers,
            is_whole: matches!(field.takes, Takes::Numbers { are_whole: true, .. }),
            written: kind.or(written),
            default,
            form: without_markdown(&field.value),
            choices,
        });
        if let (Takes::Table(section), Some(_)) = (&field.takes, inner) {
            list_settings(editor, section, inner, (&own, depth), entries, settings);
        }
    }
}

/// The words for the kinds of curve.
pub(crate) fn curve_kinds() -> Vec<&'static str> {
    section_of("curve").into_iter().flat_map(|section| section.kinds).map(|kind| kind.0).collect()
}

/// Drops the marks of code, and of a link at the end.
fn without_markdown(text: &str) -> String {
    text.split_once("](").map_or(text.to_owned(), |(label, _)| label.replacen('[', "", 1)).replace('`', "")
}
