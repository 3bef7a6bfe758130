//! Hashes of plain data, for the keys of caches.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};

use crate::{Bounds, EulerOrder, Rotation, Transform};

/// Data that is hashed by what it holds, to the bit. The hash is the same on every machine.
pub trait Content {
    /// Appends bytes that no other value of the type gives, and that start no other value's.
    fn append_to(&self, bytes: &mut Vec<u8>);

    /// The XXH3 hash of those bytes.
    fn content_hash(&self) -> u128 {
        let mut bytes = Vec::with_capacity(1024);
        self.append_to(&mut bytes);
        xxhash_rust::xxh3::xxh3_128(&bytes)
    }
}

/// Implements [`Content`] for a struct or an enum, given its fields or variants as patterns. It does not compile unless
/// all are named, so none can be left out of a hash.
///
/// ```
/// use anim_math::{Content, content};
///
/// struct Ball { radius: f32, rest: Rest }
/// enum Rest { Never, After(f64) }
/// content!(struct Ball { radius, rest });
/// content!(enum Rest { Never, After(seconds) });
///
/// let [a, b] = [Rest::Never, Rest::After(0.0)].map(|rest| Ball { radius: 1.0, rest });
/// assert_ne!(a.content_hash(), b.content_hash());
/// ```
#[macro_export]
macro_rules! content {
    (struct $name:ty { $($field:ident),* $(,)? }) => {
        impl $crate::Content for $name {
            fn append_to(&self, bytes: &mut Vec<u8>) {
                let Self { $($field),* } = self;
                $($crate::Content::append_to($field, bytes);)*
            }
        }
    };
    (newtype $name:ty) => {
        impl $crate::Content for $name {
            fn append_to(&self, bytes: &mut Vec<u8>) {
                let Self(inner) = self;
                $crate::Content::append_to(inner, bytes);
            }
        }
    };
    (enum $name:ty { $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* $(,)? }) => {
        impl $crate::Content for $name {
            fn append_to(&self, bytes: &mut Vec<u8>) {
                match self {
                    $(Self::$variant $(($($item),*))? $({ $($field),* })? => {
                        $crate::Content::append_to(stringify!($variant), bytes);
                        $($($crate::Content::append_to($item, bytes);)*)?
                        $($($crate::Content::append_to($field, bytes);)*)?
                    })*
                }
            }
        }
    };
}

/// Implements [`Content`] for types that stand for another.
macro_rules! content_as {
    ($($name:ty => |$own:ident| $other:expr),* $(,)?) => {$(
        impl Content for $name {
            #[inline]
            fn append_to(&self, bytes: &mut Vec<u8>) {
                let $own = self;
                $other.append_to(bytes);
            }
        }
    )*};
}

macro_rules! content_of_numbers {
    ($($name:ty),*) => {$(
        impl Content for $name {
            #[inline]
            fn append_to(&self, bytes: &mut Vec<u8>) {
                bytes.extend_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}

macro_rules! content_of_tuples {
    ($(($($name:ident $place:tt),*)),*) => {$(
        impl<$($name: Content),*> Content for ($($name,)*) {
            fn append_to(&self, bytes: &mut Vec<u8>) {
                $(self.$place.append_to(bytes);)*
            }
        }
    )*};
}

content_of_numbers!(u8, u32, u64, u128, f32, f64);
content_of_tuples!((A 0, B 1), (A 0, B 1, C 2), (A 0, B 1, C 2, D 3));
content_as! {
    bool => |flag| u8::from(*flag),
    usize => |count| (*count as u64),
    str => |text| text.as_bytes(),
    String => |text| text.as_bytes(),
    Vec3 => |vector| vector.to_array(),
    crate::Mat3 => |matrix| matrix.to_cols_array(),
    DVec2 => |vector| vector.to_array(),
    DVec3 => |vector| vector.to_array(),
    Rotation => |rotation| rotation.to_xyzw(),
}
content!(struct Transform { translation, rotation, scale });
content!(struct Bounds { min, max });
content!(
    enum EulerOrder {
        Xyz,
        Xzy,
        Yxz,
        Yzx,
        Zxy,
        Zyx,
    }
);

impl<T: Content, const N: usize> Content for [T; N] {
    #[inline]
    fn append_to(&self, bytes: &mut Vec<u8>) {
        self.iter().for_each(|item| item.append_to(bytes));
    }
}

impl<T: Content> Content for [T] {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        self.len().append_to(bytes);
        self.iter().for_each(|item| item.append_to(bytes));
    }
}

impl<T: Content> Content for Vec<T> {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        self.as_slice().append_to(bytes);
    }
}

impl<T: Content> Content for Option<T> {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        self.as_slice().append_to(bytes);
    }
}

impl<T: Content> Content for RangeInclusive<T> {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        [self.start(), self.end()].append_to(bytes);
    }
}

impl<T: Content + ?Sized> Content for &T {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        T::append_to(self, bytes);
    }
}

impl<T: Content + ?Sized> Content for Arc<T> {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        T::append_to(self, bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_that_differ_only_in_where_a_list_ends_or_in_one_bit_hash_apart() {
        let lists = |first: &[f32], second: &[f32]| (first, second).content_hash();
        assert_ne!(lists(&[1.0], &[2.0, 3.0]), lists(&[1.0, 2.0], &[3.0]));
        assert_ne!(lists(&[1.0], &[]), lists(&[1f32.next_up()], &[]));
        assert_ne!((Some(0u8), None::<u8>).content_hash(), (None::<u8>, Some(0u8)).content_hash());
        assert_eq!(vec![1u32, 2].content_hash(), Arc::<[u32]>::from([1, 2]).content_hash());
    }
}
