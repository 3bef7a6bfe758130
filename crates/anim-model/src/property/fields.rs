//! Keys that hold something other than numbers.

use std::sync::Arc;

use anim_document::{Data, FileName, Item, Name};
use anim_mesh::Texture;
use anim_raster::Panorama;
use anim_skeleton::JointId;

use super::{Declared, Field, FieldDoc, ParticleSystemId, Place, Reader, Section, Takes};
use crate::Result;

fn doc(value: &str, default: Option<String>) -> FieldDoc {
    FieldDoc { value: value.to_owned(), default, ..FieldDoc::default() }
}

pub(crate) struct Flag(bool);

pub(crate) const fn flag(default: bool) -> Flag {
    Flag(default)
}

impl Field<bool> for Flag {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, _: &mut Reader) -> Result<bool> {
        let Some(item) = item else { return Ok(self.0) };
        if let Data::Flag(flag) = item.whole(place.key)? {
            Ok(*flag)
        } else {
            Err(item.must_be(place.key, "`true` or `false`"))
        }
    }

    fn describe(&self) -> FieldDoc {
        FieldDoc { takes: Takes::Flag, ..doc("`true` or `false`", Some(self.0.to_string())) }
    }
}

pub(crate) struct Choice<'a, T>(&'a [(&'static str, T)]);

/// One of some words; by default the first.
pub(crate) const fn choice<'a, T>(words: &'a [(&'static str, T)]) -> Choice<'a, T> {
    Choice(words)
}

impl<T: Copy> Choice<'_, T> {
    pub(crate) fn of(&self, item: &Item, name: &str) -> Result<T> {
        let word = item.text(name)?;
        let unknown = || {
            item.origin
                .error(format!("`{name}` cannot be `{word}`"))
                .suggesting(word, self.0.iter().map(|known| known.0))
        };
        self.0.iter().find(|known| known.0 == word).map(|known| known.1).ok_or_else(unknown)
    }
}

impl<T: Copy> Field<T> for Choice<'_, T> {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, _: &mut Reader) -> Result<T> {
        item.map_or(Ok(self.0[0].1), |item| self.of(item, place.key))
    }

    fn describe(&self) -> FieldDoc {
        let words: Vec<String> = self.0.iter().map(|(word, _)| format!("`\"{word}\"`")).collect();
        let takes = Takes::Words(self.0.iter().map(|known| known.0).collect());
        FieldDoc { takes, ..doc(&words.join(", "), Some(format!("\"{}\"", self.0[0].0))) }
    }
}

pub(crate) struct Optional<F>(F);

/// None where the key is left out.
pub(crate) const fn optional<F>(field: F) -> Optional<F> {
    Optional(field)
}

impl<T, F: Field<T>> Field<Option<T>> for Optional<F> {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, reader: &mut Reader) -> Result<Option<T>> {
        item.map(|item| self.0.read(Some(item), place, reader)).transpose()
    }

    fn describe(&self) -> FieldDoc {
        FieldDoc { default: Some(String::new()), ..self.0.describe() }
    }
}

pub(crate) struct Named;

/// A name. As a node's or a system's id, it must be of a table that has been read already.
pub(crate) const fn name() -> Named {
    Named
}

impl Field<Name> for Named {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, _: &mut Reader) -> Result<Name> {
        Name::of(place.require(item)?, place.key)
    }

    fn describe(&self) -> FieldDoc {
        FieldDoc { takes: Takes::Text, ..doc("a name", None) }
    }
}

impl Field<Vec<Name>> for Named {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, _: &mut Reader) -> Result<Vec<Name>> {
        place.require(item)?.list(place.key, "a list of names")?.iter().map(|name| Name::of(name, place.key)).collect()
    }

    fn describe(&self) -> FieldDoc {
        FieldDoc { takes: Takes::Texts, ..doc("a list of names", None) }
    }
}

impl Field<JointId> for Named {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, reader: &mut Reader) -> Result<JointId> {
        reader.node(&Name::of(place.require(item)?, place.key)?)
    }

    fn describe(&self) -> FieldDoc {
        FieldDoc { takes: Takes::Node, ..doc("a node", None) }
    }
}

impl Field<ParticleSystemId> for Named {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, reader: &mut Reader) -> Result<ParticleSystemId> {
        Name::of(place.require(item)?, place.key)?.find("particle system", &reader.systems)
    }

    fn describe(&self) -> FieldDoc {
        FieldDoc { takes: Takes::System, ..doc("a particle system", None) }
    }
}

/// What something is limited to acting on. It stands for its systems.
#[derive(Clone, Debug, Default)]
pub struct Affected {
    pub(crate) systems: Vec<ParticleSystemId>,
    /// Rigid bodies.
    pub(crate) nodes: Vec<JointId>,
}

impl std::ops::Deref for Affected {
    type Target = [ParticleSystemId];

    fn deref(&self) -> &[ParticleSystemId] {
        &self.systems
    }
}

impl Field<Affected> for Named {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, reader: &mut Reader) -> Result<Affected> {
        let (names, mut affected): (Vec<Name>, _) = (self.read(item, place, reader)?, Affected::default());
        for name in names {
            affected.nodes.extend(reader.movers.get(&name.text));
            if reader.systems.contains_key(&name.text) || !reader.movers.contains_key(&name.text) {
                affected.systems.push(name.find("particle system", &reader.systems)?);
            }
        }
        Ok(affected)
    }

    fn describe(&self) -> FieldDoc {
        FieldDoc { takes: Takes::Texts, ..doc("a list of names", None) }
    }
}

pub(crate) struct File;

/// A path from the folder of the file that it is written in.
pub(crate) const fn file() -> File {
    File
}

impl Field<FileName> for File {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, reader: &mut Reader) -> Result<FileName> {
        let Name { text, origin } = Name::of(place.require(item)?, place.key)?;
        let file = FileName::new(&text, &origin, &reader.folder);
        reader.files.push(file.path.clone());
        Ok(file)
    }

    fn describe(&self) -> FieldDoc {
        FieldDoc { takes: Takes::File, ..doc("a file", None) }
    }
}

/// What a key that names a picture is read as.
pub trait Picture: From<Arc<Texture>> {}

impl Picture for Arc<Texture> {}

impl<T: Picture> Field<T> for File {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, reader: &mut Reader) -> Result<T> {
        let file: FileName = self.read(item, place, reader)?;
        reader.assets.texture(&file).map(T::from)
    }

    fn describe(&self) -> FieldDoc {
        FieldDoc { takes: Takes::File, ..doc("a file", None) }
    }
}

impl Field<Arc<Panorama>> for File {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, reader: &mut Reader) -> Result<Arc<Panorama>> {
        let file: FileName = self.read(item, place, reader)?;
        reader.assets.panorama(&file)
    }

    fn describe(&self) -> FieldDoc {
        Field::<FileName>::describe(self)
    }
}

pub(crate) struct Table(&'static str);

/// A table inside this one, which the reference calls `value`.
pub(crate) const fn table(value: &'static str) -> Table {
    Table(value)
}

impl<T: Declared> Field<T> for Table {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, reader: &mut Reader) -> Result<T> {
        reader.table(place.require(item)?, &place.path())
    }

    fn describe(&self) -> FieldDoc {
        FieldDoc { takes: Takes::Table(Section::of::<T>()), ..doc(self.0, None) }
    }
}

pub(crate) struct Tables(&'static str);

/// A list of tables, which the reference calls `value`. Each has its number in its path.
pub(crate) const fn tables(value: &'static str) -> Tables {
    Tables(value)
}

impl<T: Declared> Field<Vec<T>> for Tables {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, reader: &mut Reader) -> Result<Vec<T>> {
        let items = place.require(item)?.list(place.key, "a list of tables")?.iter().enumerate();
        items.map(|(index, item)| reader.table(item, &format!("{}.{index}", place.path()))).collect()
    }

    fn describe(&self) -> FieldDoc {
        FieldDoc { takes: Takes::Tables(Section::of::<T>()), ..doc(self.0, None) }
    }
}

pub(crate) struct Raw<T> {
    value: &'static str,
    parse: fn(&Item, &str) -> Result<T>,
    /// And how the reference spells it.
    default: Option<(T, &'static str)>,
}

/// A value with a form of its own, which the reference calls `value`. `parse` is also given the key.
pub(crate) const fn raw<T>(value: &'static str, parse: fn(&Item, &str) -> Result<T>) -> Raw<T> {
    Raw { value, parse, default: None }
}

impl<T> Raw<T> {
    pub(crate) fn or(self, default: T, spelling: &'static str) -> Self {
        Self { default: Some((default, spelling)), ..self }
    }
}

impl<T: Clone> Field<T> for Raw<T> {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, _: &mut Reader) -> Result<T> {
        match (item, &self.default) {
            (None, Some((default, _))) => Ok(default.clone()),
            _ => (self.parse)(place.require(item)?, place.key),
        }
    }

    fn describe(&self) -> FieldDoc {
        doc(self.value, self.default.as_ref().map(|(_, spelling)| (*spelling).to_owned()))
    }
}
