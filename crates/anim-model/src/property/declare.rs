//! The macros that declare a table once.

use std::ops::RangeInclusive;

use anim_document::Item;

use super::{Place, Reader};
use crate::Result;

/// A table of the scene file.
pub trait Declared: Sized {
    /// Adds the keys that `table` may have.
    fn keys(table: &Item, keys: &mut Vec<&'static str>) -> Result<()>;
    /// Reads the table at `path`, and registers its numbers.
    fn read(table: &Item, path: &str, reader: &mut Reader) -> Result<Self>;
    /// Adds its keys to the reference.
    fn describe(section: &mut Section);
}

/// How one key is read as a `T`.
pub(crate) trait Field<T> {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, reader: &mut Reader) -> Result<T>;
    fn describe(&self) -> FieldDoc;
}

/// A key in the reference.
#[derive(Clone, Default, PartialEq)]
pub struct FieldDoc {
    /// The form of its value, in words.
    pub value: String,
    /// None where the key is required.
    pub default: Option<String>,
    pub(crate) is_keyable: bool,
    /// Whether `true` and `false` may stand for its numbers 1 and 0.
    pub(crate) is_switch: bool,
    /// What it may be.
    pub takes: Takes,
}

/// What an editor can offer for a key, and what the schema allows.
#[derive(Clone, Default, PartialEq)]
pub enum Takes {
    /// One of these words.
    Words(Vec<&'static str>),
    /// `true` or `false`.
    Flag,
    /// The name of a node.
    Node,
    /// The name of a system.
    System,
    /// The name of a file.
    File,
    /// Any other string.
    Text,
    /// A list of strings.
    Texts,
    /// One number if there are no `components`.
    Numbers {
        /// The names of the numbers.
        components: &'static [&'static str],
        /// An end is infinite where only the size of a float limits it.
        range: RangeInclusive<f64>,
        /// Whether they must be whole.
        are_whole: bool,
    },
    /// A table with these keys.
    Table(Section),
    /// A list of such tables.
    Tables(Section),
    /// A value with a form of its own.
    #[default]
    Other,
}

/// A table in the reference.
#[derive(Clone, Default, PartialEq)]
pub struct Section {
    pub(crate) description: &'static str,
    /// Each key's name and description too.
    pub fields: Vec<(&'static str, &'static str, FieldDoc)>,
    /// The further keys of each `kind`.
    pub kinds: Vec<(&'static str, Section)>,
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

/// Declares a table: `key: Type = how it is read`, under its description. A line `..field: Type` after those reads more
/// keys of the same table into another declared type.
macro_rules! declare {
    ($(
        $(#[doc = $table_doc:literal])*
        struct $name:ident {
            $($(#[doc = $doc:literal])+ $key:ident: $type:ty = $field:expr,)*
            $(..$more:ident: $more_type:ty,)*
        }
    )*) => {$(
        $(#[doc = $table_doc])*
        #[doc = ""]
        #[doc = "Its fields are keys of a scene file."]
        #[derive(Clone, Debug)]
        #[allow(rustdoc::broken_intra_doc_links, rustdoc::invalid_html_tags, reason = "it is the manual's text")]
        pub struct $name {
            $($(#[doc = $doc])+ pub $key: $type,)*
            $(#[doc = "More keys of the same table."] pub $more: $more_type,)*
        }

        #[allow(unused_variables, reason = "a table may have no keys of its own")]
        impl $crate::property::Declared for $name {
            fn keys(table: &anim_document::Item, keys: &mut Vec<&'static str>) -> $crate::Result<()> {
                $(keys.push(stringify!($key));)*
                $(<$more_type as $crate::property::Declared>::keys(table, keys)?;)*
                Ok(())
            }

            fn read(table: &anim_document::Item, path: &str, reader: &mut $crate::property::Reader) -> $crate::Result<Self> {
                Ok(Self {
                    $($key: {
                        let key = stringify!($key);
                        let description = concat!($($doc),+);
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
        /// The keys that depend on a table's `kind`.
        #[derive(Clone, Debug)]
        pub enum $name {
            $(#[doc = concat!("`kind = \"", $word, "\"`")] $variant($type),)*
        }

        impl $crate::property::Declared for $name {
            fn keys(table: &anim_document::Item, keys: &mut Vec<&'static str>) -> $crate::Result<()> {
                keys.push("kind");
                let kind = $crate::property::Reader::kind(table, &[$($word),*])?;
                $(if kind == $word {
                    <$type as $crate::property::Declared>::keys(table, keys)?;
                })*
                Ok(())
            }

            fn read(table: &anim_document::Item, path: &str, reader: &mut $crate::property::Reader) -> $crate::Result<Self> {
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
