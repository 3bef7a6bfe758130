//! What can be added to a scene.
//!
//! `templates.toml` has a part of a scene file for each, under a line `#: GROUP NAME, NOTE, ...`. A string `"$BLANK"` is filled
//! from the selection, and a key whose `"$BLANK?"` cannot be is left out. With the note `or NODE`, the first table is a node
//! that stands in for `"$node"` where none is selected. Any other note is a [`Need`].

use std::sync::LazyLock;

static ALL: LazyLock<Vec<Template>> =
    LazyLock::new(|| include_str!("templates.toml").split("#: ").filter_map(Template::read).collect());

/// Something that [`Command::Add`](super::Command::Add) can add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Template {
    group: &'static str,
    name: &'static str,
    pub(super) text: &'static str,
    /// The name and the table of the node that stands in for a selected one.
    pub(super) stand_in: Option<(&'static str, &'static str)>,
    pub(super) need: Need,
}

/// What else a scene must have for a template to work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    Nothing,
    /// Gravity.
    Weight,
    WeightAndFloor,
    /// Its node must be a body, with weight.
    Body,
    /// Its subject must not be a loose body.
    Grip,
    /// A gas to act on. The template of a gas has one of it, and stands in where there is none.
    Gas,
}

impl Template {
    /// All that there are, group by group.
    pub fn all() -> &'static [Self] {
        &ALL
    }

    /// The one of a group with a name.
    pub fn find(group: &str, name: &str) -> Option<Self> {
        Self::all().iter().copied().find(|own| own.group == group && own.name == name)
    }

    fn read(part: &'static str) -> Option<Self> {
        let (heading, text) = part.split_once('\n')?;
        let mut notes = heading.trim_end().split(", ");
        let (group, name) = notes.next()?.split_once(' ')?;
        let mut template = Self { group, name, text, stand_in: None, need: Need::Nothing };
        for note in notes {
            match note {
                "weight" => template.need = Need::Weight,
                "weight and floor" => template.need = Need::WeightAndFloor,
                "body" => template.need = Need::Body,
                "gas" => template.need = Need::Gas,
                "grip" => template.need = Need::Grip,
                _ => {
                    let (node, rest) = text.split_at(text.find("\n[")? + 1);
                    (template.stand_in, template.text) = (Some((note.strip_prefix("or ")?, node)), rest);
                }
            }
        }
        Some(template)
    }

    /// The group of tables that it joins.
    pub fn group(&self) -> &'static str {
        self.group
    }

    /// What to call it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What must be selected for it; empty if nothing need be.
    pub fn hint(&self) -> &'static str {
        let has = |blank: &str| self.text.contains(&format!("\"${blank}\""));
        match (has("subject"), has("node") && self.stand_in.is_none()) {
            (true, true) => "select what is to be held, and then with Shift the node or the joint that holds it",
            (true, false) => "select what it is to move; and for a target, then with Shift a node",
            _ if has("joint") => "select a joint of a figure",
            (false, true) => "select a node or a joint",
            _ if has("figure") => "it needs a figure, which Import adds",
            _ => "",
        }
    }
}
