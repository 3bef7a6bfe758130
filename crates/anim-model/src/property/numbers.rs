//! Keys that hold numbers.

use std::marker::PhantomData;
use std::ops::RangeInclusive;

use anim_document::{Data, Item, Origin};
use anim_math::{DVec3, Vec2, Vec3};
use anim_raster::Color;

use super::{Field, FieldDoc, Place, Property, PropertyId, Reader, Takes};
use crate::Result;

/// No number may be larger, so that products of two still fit an `f32`.
const LARGEST: f64 = 1e15;

/// The least that a number which must be above zero may be.
const SMALLEST: f64 = 1e-15;

pub(crate) const RGB: &[&str] = &["r", "g", "b"];

/// A type that is made of a property's numbers.
pub trait Quantity {
    /// Empty for one number.
    const COMPONENTS: &'static [&'static str];
    /// What the reference calls it.
    const NAME: &'static str;
    /// Makes one from the first of `numbers`.
    fn from_numbers(numbers: &[f64]) -> Self;
}

/// Euler angles in degrees.
#[derive(Clone, Copy, Debug)]
pub struct Angles(pub(crate) DVec3);

macro_rules! quantities {
    ($($type:ty: $name:literal, $components:expr, |$numbers:ident| $value:expr;)*) => {$(
        impl Quantity for $type {
            const COMPONENTS: &'static [&'static str] = $components;
            const NAME: &'static str = $name;

            fn from_numbers($numbers: &[f64]) -> Self {
                $value
            }
        }
    )*};
}

quantities! {
    f64: "a number", &[], |numbers| numbers[0];
    f32: "a number", &[], |numbers| numbers[0] as f32;
    Vec2: "`[x, z]`", &["x", "z"], |numbers| Vec2::new(numbers[0] as f32, numbers[1] as f32);
    Vec3: "`[x, y, z]`", &["x", "y", "z"], |numbers| DVec3::from_slice(numbers).as_vec3();
    Angles: "`[x, y, z]`", &["x", "y", "z"], |numbers| Angles(DVec3::from_slice(numbers));
    Color: "a colour", RGB, |numbers| Color::from_srgb(Vec3::from_numbers(numbers));
    RangeInclusive<f32>: "`[low, high]`", &["0", "1"], |numbers| numbers[0] as f32..=numbers[1] as f32;
}

/// Where a scene's values hold a `T` that may change with time.
#[derive(Debug)]
pub struct Keyed<T> {
    pub(super) first: usize,
    quantity: PhantomData<fn() -> T>,
}

impl<T> Clone for Keyed<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Keyed<T> {}

impl<T> Keyed<T> {
    /// One of its numbers.
    pub fn id(self, component: usize) -> PropertyId {
        PropertyId(self.first + component)
    }

    /// The numbers of a vector of three.
    pub fn ids(self) -> [PropertyId; 3] {
        [0, 1, 2].map(|axis| self.id(axis))
    }
}

/// A key's default and range.
#[derive(Clone, Copy)]
pub(crate) struct Numbers {
    default: Option<[f64; 3]>,
    min: f64,
    max: f64,
    /// Whether `max` is a limit of the product's, rather than of the quantity's meaning.
    is_limit: bool,
}

pub(crate) const fn required() -> Numbers {
    Numbers { default: None, min: -LARGEST, max: LARGEST, is_limit: true }
}

pub(crate) const fn vector(default: [f64; 3]) -> Numbers {
    Numbers { default: Some(default), ..required() }
}

pub(crate) const fn number(default: f64) -> Numbers {
    vector([default; 3])
}

pub(crate) const fn numbers([first, second]: [f64; 2]) -> Numbers {
    vector([first, second, 0.0])
}

pub(crate) const fn color(rgb: u32) -> Numbers {
    let [_, r, g, b] = rgb.to_be_bytes();
    vector([r as f64 / 255.0, g as f64 / 255.0, b as f64 / 255.0]).within(0.0, 1.0)
}

impl Numbers {
    pub(crate) const fn at_least(self, min: f64) -> Self {
        Self { min, ..self }
    }

    pub(crate) const fn positive(self) -> Self {
        self.at_least(SMALLEST)
    }

    pub(crate) const fn within(self, min: f64, max: f64) -> Self {
        Self { min, max, is_limit: false, ..self }
    }

    pub(crate) const fn limited_to(self, max: f64) -> Self {
        Self { max, ..self }
    }

    pub(crate) fn check(&self, value: f64, name: &str, origin: &Origin) -> Result<f64> {
        let rule = match value {
            _ if (self.min..=self.max).contains(&value) => return Ok(value),
            _ if !value.is_finite() => "must be finite".to_owned(),
            _ if self.is_limit && (value > self.max || self.min == -LARGEST) => {
                format!("has a limit of {}", short(self.max))
            }
            _ if value > 0.0 && value < self.min => format!("must be at least {}", short(self.min)),
            _ => format!("must be{}", self.range_in_words().trim_start_matches(',')),
        };
        Err(origin.error(format!("`{name}` {rule}, but is {}", short(value))))
    }

    fn range_in_words(&self) -> String {
        match (self.min, self.max >= LARGEST) {
            (SMALLEST, true) => ", above 0".to_owned(),
            (SMALLEST, false) => format!(", above 0 and at most {}", short(self.max)),
            (min, true) if min == -LARGEST => String::new(),
            (min, true) => format!(", at least {}", short(min)),
            (min, false) => format!(", from {} to {}", short(min), short(self.max)),
        }
    }

    /// Reads a key's numbers, and gives each a path.
    fn register<T: Quantity>(
        &self,
        item: Option<&Item>,
        place: &Place<'_>,
        reader: &mut Reader,
        is_keyable: bool,
    ) -> Result<usize> {
        let count = T::COMPONENTS.len().max(1);
        let default =
            self.default.map(|default| default[..count].iter().map(|&value| (value, Origin::Nowhere)).collect());
        let values = match (item, default) {
            (None, Some(default)) => default,
            (item, default) => self.read_parts(place.require(item)?, place.key, T::COMPONENTS, default)?,
        };
        let path = place.path();
        let description = place.description;
        let range = self.min..=self.max;
        let model =
            Property { path, description, range, value: 0.0, is_keyable, origin: Origin::Nowhere, rotation: None };
        Ok(reader.registry.add(&model, T::COMPONENTS, values))
    }

    /// Numbers at a `path` that no declaration has. They have a default.
    pub(crate) fn keyed<T: Quantity>(
        &self,
        item: Option<&Item>,
        path: &str,
        description: &'static str,
        reader: &mut Reader,
    ) -> Result<Keyed<T>> {
        let default: Vec<_> = self.default.unwrap_or_default()[..T::COMPONENTS.len().max(1)]
            .iter()
            .map(|&value| (value, Origin::Nowhere))
            .collect();
        let values =
            item.map_or(Ok(default.clone()), |item| self.read_parts(item, path, T::COMPONENTS, Some(default)))?;
        let path = path.to_owned();
        let range = self.min..=self.max;
        let model = Property {
            path,
            description,
            range,
            value: 0.0,
            is_keyable: true,
            origin: Origin::Nowhere,
            rotation: None,
        };
        Ok(Keyed { first: reader.registry.add(&model, T::COMPONENTS, values), quantity: PhantomData })
    }

    /// A whole value, then any components that are given one by one.
    fn read_parts(
        &self,
        item: &Item,
        name: &str,
        components: &[&str],
        default: Option<Vec<(f64, Origin)>>,
    ) -> Result<Vec<(f64, Origin)>> {
        let mut values = match default {
            _ if components.is_empty() => return read_located(item, name, components, self),
            Some(default) if item.is_table() => default,
            None if item.is_table() => {
                return Err(item.origin.error(format!("`{name}` has no default, so give all of it")));
            }
            _ => read_located(&Item { entries: Vec::new(), ..item.clone() }, name, components, self)?,
        };
        for part in &item.entries {
            let unknown = || {
                part.origin
                    .error(format!("`{name}` has no part `{}`", part.key))
                    .suggesting("", components.iter().copied())
            };
            let index = components.iter().position(|component| *component == part.key).ok_or_else(unknown)?;
            values[index] = (self.check(part.item.number(name)?, name, &part.item.origin)?, part.item.origin.clone());
        }
        Ok(values)
    }

    fn doc<T: Quantity>(&self, is_keyable: bool) -> FieldDoc {
        let default = self.default.map(|default| match T::COMPONENTS {
            [] => short(default[0]),
            RGB => format!("\"#{}\"", default.map(|part| format!("{:02x}", (part * 255.0).round() as u8)).concat()),
            components => format!("[{}]", default.map(short)[..components.len()].join(", ")),
        });
        let range = if T::COMPONENTS == RGB { String::new() } else { self.range_in_words() };
        FieldDoc {
            value: format!("{}{range}", T::NAME),
            default,
            is_keyable,
            is_switch: false,
            takes: self.takes::<T>(false),
        }
    }

    fn takes<T: Quantity>(&self, are_whole: bool) -> Takes {
        let [min, max] = [self.min, self.max].map(|end| if end.abs() < LARGEST { end } else { end * f64::INFINITY });
        Takes::Numbers { components: T::COMPONENTS, range: min..=max, are_whole }
    }
}

/// One number, a list of as many as there are `components`, or a colour as `"#rrggbb"`. One number also stands for both
/// ends of a range.
pub(crate) fn read_numbers(item: &Item, name: &str, components: &[&str], limits: &Numbers) -> Result<Vec<f64>> {
    let located = if item.is_table() {
        read_located(item, name, components, limits)
    } else {
        limits.read_parts(item, name, components, None)
    };
    Ok(located?.into_iter().map(|(number, _)| number).collect())
}

fn read_located(item: &Item, name: &str, components: &[&str], limits: &Numbers) -> Result<Vec<(f64, Origin)>> {
    let one = |item: &Item| Ok((limits.check(item.number(name)?, name, &item.origin)?, item.origin.clone()));
    match (item.whole(name)?, components) {
        (_, []) => Ok(vec![one(item)?]),
        (Data::List(items), _) if items.len() == components.len() => items.iter().map(one).collect(),
        (Data::Integer(_) | Data::Float(_), ["0", "1"]) => Ok(vec![one(item)?; 2]),
        (data, RGB) => {
            let bytes = if let Data::Text(text) = data { parse_hex(text) } else { None };
            let bytes = bytes.ok_or_else(|| item.must_be(name, "a colour such as \"#cc5533\" or [0.8, 0.33, 0.2]"))?;
            Ok(bytes.map(|byte| (f64::from(byte) / 255.0, item.origin.clone())).to_vec())
        }
        _ => Err(item.must_be(name, &format!("a list of {} numbers", components.len()))),
    }
}

fn parse_hex(text: &str) -> Option<[u8; 3]> {
    let digits: Vec<u8> =
        text.strip_prefix('#')?.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect::<Option<_>>()?;
    match digits[..] {
        [r, g, b] => Some([r, g, b].map(|digit| digit * 17)),
        [_, _, _, _, _, _] => Some([0, 2, 4].map(|index| digits[index] * 16 + digits[index + 1])),
        _ => None,
    }
}

/// Without a run of zeros.
fn short(number: f64) -> String {
    if number == 0.0 || (1e-4..1e10).contains(&number.abs()) { number.to_string() } else { format!("{number:e}") }
}

impl<T: Quantity> Field<Keyed<T>> for Numbers {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, reader: &mut Reader) -> Result<Keyed<T>> {
        Ok(Keyed { first: self.register::<T>(item, place, reader, true)?, quantity: PhantomData })
    }

    fn describe(&self) -> FieldDoc {
        self.doc::<T>(true)
    }
}

pub(crate) struct Switch;

/// A number that is on at first, and off at 0.
pub(crate) const fn switch() -> Switch {
    Switch
}

impl Switch {
    const NUMBER: Numbers = number(1.0).within(0.0, 1.0);
}

impl Field<Keyed<f32>> for Switch {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, reader: &mut Reader) -> Result<Keyed<f32>> {
        let as_number = item.and_then(|item| {
            let Data::Flag(is_on) = item.data else { return None };
            Some(Item { data: Data::Integer(is_on.into()), ..item.clone() })
        });
        Self::NUMBER.read(as_number.as_ref().or(item), place, reader)
    }

    fn describe(&self) -> FieldDoc {
        FieldDoc { value: "0 or 1, or `false` or `true`".to_owned(), is_switch: true, ..Self::NUMBER.doc::<f32>(true) }
    }
}

/// Quantities that are fixed for the whole scene.
macro_rules! fixed {
    ($($type:ty),*) => {$(
        impl Field<$type> for Numbers {
            fn read(&self, item: Option<&Item>, place: &Place<'_>, reader: &mut Reader) -> Result<$type> {
                let first = self.register::<$type>(item, place, reader, false)?;
                let numbers: Vec<f64> = reader.registry.properties[first..].iter().map(|property| property.value).collect();
                Ok(<$type>::from_numbers(&numbers))
            }

            fn describe(&self) -> FieldDoc {
                self.doc::<$type>(false)
            }
        }
    )*};
}

fixed!(f64, Color, Vec3, Angles, RangeInclusive<f32>);

fn whole_number(property: &Property, name: &str) -> Result<u32> {
    let Property { value, origin, .. } = property;
    if value.fract() == 0.0 {
        Ok(*value as u32)
    } else {
        Err(origin.error(format!("`{name}` must be a whole number, not {value}")))
    }
}

impl Field<u32> for Numbers {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, reader: &mut Reader) -> Result<u32> {
        let first = self.register::<f64>(item, place, reader, false)?;
        whole_number(&reader.registry.properties[first], place.key)
    }

    fn describe(&self) -> FieldDoc {
        let value = format!("a whole number{}", self.range_in_words());
        FieldDoc { value, takes: self.takes::<f64>(true), ..self.doc::<f64>(false) }
    }
}

impl Field<[u32; 2]> for Numbers {
    fn read(&self, item: Option<&Item>, place: &Place<'_>, reader: &mut Reader) -> Result<[u32; 2]> {
        let first = self.register::<RangeInclusive<f32>>(item, place, reader, false)?;
        let side = |index: usize| whole_number(&reader.registry.properties[first + index], place.key);
        Ok([side(0)?, side(1)?])
    }

    fn describe(&self) -> FieldDoc {
        let value = format!("two whole numbers{}", self.range_in_words());
        FieldDoc { value, takes: self.takes::<RangeInclusive<f32>>(true), ..self.doc::<Vec2>(false) }
    }
}
