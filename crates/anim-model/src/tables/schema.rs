//! The JSON Schema of scene and film files, written from the declarations.
//!
//! An included file may give any key, even a table's `kind`, so the schema requires none but `format`.

use anim_document::FORMAT;
use serde_json::{Map, Value, json};

use super::groups::GROUPS;
use super::settings::Settings;
use super::{film, render};
use crate::property::{FieldDoc, RGB, Section, Takes};

/// The JSON Schema (draft 7) from which a text editor completes and checks scene and film files.
pub fn schema() -> String {
    let format =
        || ("format".to_owned(), json!({ "description": "The version of the file format.", "enum": [FORMAT] }));
    let groups = GROUPS.iter().map(|group| {
        let own = table(&(group.section)());
        let own = if group.has_members { json!({ "type": "object", "additionalProperties": own }) } else { own };
        (group.key.to_owned(), own)
    });
    let scene = object([format()].into_iter().chain(keys(&Section::of::<Settings>())).chain(groups));
    let film = object([format()].into_iter().chain(keys(&Section::of::<film::Film>())).chain([
        ("shot".to_owned(), list(table(&Section::of::<film::Shot>()))),
        ("sound".to_owned(), table(&Section::of::<render::Sound>())),
    ]));
    let whole = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "An Animator scene or film",
        "required": ["format"],
        "anyOf": [scene, film],
    });
    format!("{whole:#}\n")
}

fn table(section: &Section) -> Value {
    let kinds = section.kinds.chunk_by(|a, b| a.1 == b.1).map(|alike| {
        let (words, own): (Vec<_>, _) = (alike.iter().map(|kind| kind.0).collect(), &alike[0].1);
        let kind = ("kind".to_owned(), described(json!({ "enum": words }), own.description));
        object([kind].into_iter().chain(keys(section)).chain(keys(own)))
    });
    let own = if section.kinds.is_empty() { object(keys(section)) } else { json!({ "anyOf": Vec::from_iter(kinds) }) };
    described(own, section.description)
}

fn keys(section: &Section) -> impl Iterator<Item = (String, Value)> {
    let loose = section.loose_keys.iter().map(|key| ((*key).to_owned(), value(&Takes::Other)));
    loose.chain(section.fields.iter().map(|(key, description, field)| {
        let FieldDoc { value: form, default, takes, is_switch, .. } = field;
        let schema = if *is_switch { json!({ "anyOf": [value(takes), value(&Takes::Flag)] }) } else { value(takes) };
        let default = match default.as_deref() {
            None => " Required.".to_owned(),
            Some("") => String::new(),
            Some(default) => format!(" By default `{default}`."),
        };
        ((*key).to_owned(), described(schema, &format!("{description}\n\nIt takes {form}.{default}")))
    }))
}

fn value(takes: &Takes) -> Value {
    match takes {
        Takes::Words(words) => json!({ "enum": words }),
        Takes::Flag => json!({ "type": "boolean" }),
        Takes::Node | Takes::System | Takes::File | Takes::Text => json!({ "type": "string" }),
        Takes::Texts => list(value(&Takes::Text)),
        Takes::Numbers { components, range, are_whole } => {
            let mut one = json!({ "type": if *are_whole { "integer" } else { "number" } });
            for (key, end) in [("minimum", range.start()), ("maximum", range.end())] {
                if end.is_finite() {
                    one[key] = json!(end);
                }
            }
            if components.is_empty() { one } else { vector(components, &one) }
        }
        Takes::Table(section) => table(section),
        Takes::Tables(section) => list(table(section)),
        Takes::Other => json!({}),
    }
}

/// Every form that `read_numbers` takes.
fn vector(components: &[&str], one: &Value) -> Value {
    let mut forms = vec![
        json!({ "type": "array", "items": one, "minItems": components.len(), "maxItems": components.len() }),
        object(components.iter().map(|component| ((*component).to_owned(), one.clone()))),
    ];
    match components {
        RGB => forms.push(json!({ "type": "string", "pattern": "^#([0-9a-fA-F]{3}){1,2}$" })),
        ["0", "1"] => forms.push(one.clone()),
        _ => {}
    }
    json!({ "anyOf": forms })
}

fn object(keys: impl Iterator<Item = (String, Value)>) -> Value {
    json!({ "type": "object", "properties": Map::from_iter(keys), "additionalProperties": false })
}

fn list(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

fn described(mut schema: Value, description: &str) -> Value {
    if !description.is_empty() {
        schema["description"] = description.trim().into();
    }
    schema
}
