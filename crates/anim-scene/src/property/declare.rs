//! The macros that declare a table once.

use std::ops::RangeInclusive;

use super::{Place, Reader};
use crate::Result;
use crate::document::Item;

/// A table of the scene file.
pub(crate) trait Declared: Sized {
    /// Adds the keys that `table` may have.
    fn keys(table: &Item, keys: &mut Vec<&'static str>) -> Result<()>;
    fn read(table: &Item, path: &str, reader: &mut Reader) -> Result<Self>;
    fn describe(section: &mut Section);
}

/// How one key is read as a `T`.
pub(crate) trait Field<T> {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, reader: &mut Reader) -> Result<T>;
    fn describe(&self) -> FieldDoc;
}

/// A key in the reference.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct FieldDoc {
    pub(crate) value: String,
    /// None where the key is required.
    pub(crate) default: Option<String>,
    pub(crate) is_keyable: bool,
    pub(crate) takes: Takes,
}

/// What an editor can offer for a key, and what the schema allows.
#[derive(Clone, Default, PartialEq)]
pub(crate) enum Takes {
    Words(Vec<&'static str>),
    Flag,
    Node,
    System,
    Text,
    Texts,
    /// One number if there are no `components`.
    Numbers {
        components: &'static [&'static str],
        /// An end is infinite where only the size of a float limits it.
        range: RangeInclusive<f64>,
        are_whole: bool,
    },
    Table(Section),
    Tables(Section),
    #[default]
    Other,
}

/// A table in the reference.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Section {
    pub(crate) description: &'static str,
    /// Each key's name and description too.
    pub(crate) fields: Vec<(&'static str, &'static str, FieldDoc)>,
    pub(crate) kinds: Vec<(&'static str, Section)>,
    /// Keys that whatever holds the table reads for itself.
    pub(crate) loose_keys: Vec<&'static str>,
}

impl Section {
    pub(crate) fn of<T: Declared>() -> Self {
        let mut section = Self::default();
        T::describe(&mut section);
        section
    }
}

/// Declares a table: `key: Type = how it is read`, under its description. A line `..field: Type` after those reads more keys
/// of the same table into another declared type.
macro_rules! declare {
    ($(
        $(#[doc = $table_doc:literal])*
        struct $name:ident {
            $($(#[doc = $doc:literal])+ $key:ident: $type:ty = $field:expr,)*
            $(..$more:ident: $more_type:ty,)*
        }
    )*) => {$(
        $(#[doc = $table_doc])*
        #[derive(Clone, Debug)]
        pub(crate) struct $name {
            $(pub(crate) $key: $type,)*
            $(pub(crate) $more: $more_type,)*
        }

        #[allow(unused_variables, reason = "a table may have no keys of its own")]
        impl $crate::property::Declared for $name {
            fn keys(table: &$crate::document::Item, keys: &mut Vec<&'static str>) -> $crate::Result<()> {
                $(keys.push(stringify!($key));)*
                $(<$more_type as $crate::property::Declared>::keys(table, keys)?;)*
                Ok(())
            }

            fn read(table: &$crate::document::Item, path: &str, reader: &mut $crate::property::Reader) -> $crate::Result<Self> {
                Ok(Self {
                    $($key: {
                        let (key, description) = (stringify!($key), concat!($($doc),+));
                        let place = $crate::property::Place { table, table_path: path, key, description };
                        $crate::property::Field::<$type>::read(&$field, table.get(key), &place, reader)?
                    },)*
                    $($more: $crate::property::Declared::read(table, path, reader)?,)*
                })
            }

            fn describe(section: &mut $crate::property::Section) {
                $(section.fields.push((stringify!($key), concat!($($doc),+), $crate::property::Field::<$type>::describe(&$field)));)*
                $(<$more_type as $crate::property::Declared>::describe(section);)*
                section.description = concat!($($table_doc),*);
            }
        }
    )*};
}

/// Declares a choice between tables by their `kind` key.
macro_rules! declare_kinds {
    (enum $name:ident { $($word:literal => $variant:ident($type:ty),)* }) => {
        #[derive(Clone, Debug)]
        pub(crate) enum $name {
            $($variant($type),)*
        }

        impl $crate::property::Declared for $name {
            fn keys(table: &$crate::document::Item, keys: &mut Vec<&'static str>) -> $crate::Result<()> {
                keys.push("kind");
                let kind = $crate::property::Reader::kind(table, &[$($word),*])?;
                $(if kind == $word {
                    <$type as $crate::property::Declared>::keys(table, keys)?;
                })*
                Ok(())
            }

            fn read(table: &$crate::document::Item, path: &str, reader: &mut $crate::property::Reader) -> $crate::Result<Self> {
                match $crate::property::Reader::kind(table, &[$($word),*])? {
                    $($word => $crate::property::Declared::read(table, path, reader).map(Self::$variant),)*
                    other => Err(table.origin.error(format!("there is no kind `{other}`"))),
                }
            }

            fn describe(section: &mut $crate::property::Section) {
                $(section.kinds.push(($word, $crate::property::Section::of::<$type>()));)*
            }
        }
    };
}

pub(crate) use {declare, declare_kinds};
