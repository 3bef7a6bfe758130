//! What a curve can carry.

/// A number, or a fixed number of them. Each component is interpolated by itself, in `f64`.
///
/// With the feature `glam`, that crate's vectors are values too. For another library's, convert to arrays or implement
/// this on a wrapper.
pub trait Value: Copy {
    /// How many components there are; at least one.
    const COMPONENTS: usize;

    /// The component at `index`, which is below [`Value::COMPONENTS`].
    fn component(&self, index: usize) -> f64;

    /// Builds a value by asking for each component in turn.
    fn from_components(component: impl FnMut(usize) -> f64) -> Self;
}

macro_rules! impl_value {
    ($($float:ty),*) => {$(
        impl Value for $float {
            const COMPONENTS: usize = 1;

            #[inline]
            fn component(&self, _: usize) -> f64 {
                f64::from(*self)
            }

            #[inline]
            fn from_components(mut component: impl FnMut(usize) -> f64) -> Self {
                component(0) as $float
            }
        }

        impl<const N: usize> Value for [$float; N] {
            const COMPONENTS: usize = {
                assert!(N > 0, "a value needs a component");
                N
            };

            #[inline]
            fn component(&self, index: usize) -> f64 {
                f64::from(self[index])
            }

            #[inline]
            fn from_components(mut component: impl FnMut(usize) -> f64) -> Self {
                std::array::from_fn(|index| component(index) as $float)
            }
        }
    )*};
}

impl_value!(f32, f64);

#[cfg(feature = "glam")]
macro_rules! impl_value_for_vectors {
    ($($vector:ident as [$float:ty; $count:literal]),*) => {$(
        impl Value for glam::$vector {
            const COMPONENTS: usize = $count;

            #[inline]
            fn component(&self, index: usize) -> f64 {
                self.to_array().component(index)
            }

            #[inline]
            fn from_components(component: impl FnMut(usize) -> f64) -> Self {
                Self::from_array(<[$float; $count]>::from_components(component))
            }
        }
    )*};
}

#[cfg(feature = "glam")]
impl_value_for_vectors!(
    Vec2 as [f32; 2],
    Vec3 as [f32; 3],
    Vec3A as [f32; 3],
    Vec4 as [f32; 4],
    DVec2 as [f64; 2],
    DVec3 as [f64; 3],
    DVec4 as [f64; 4]
);

pub(crate) fn components<V: Value>(value: V) -> impl Iterator<Item = f64> {
    (0..V::COMPONENTS).map(move |index| value.component(index))
}

#[cfg(all(test, feature = "glam"))]
mod tests {
    use glam::Vec3;

    use crate::{Curve, Key, Kind, Wrap};

    #[test]
    fn a_curve_carries_glams_vectors() {
        let keys = [Key::new(0.0, Vec3::ZERO), Key::new(2.0, Vec3::new(2.0, 4.0, 6.0))];
        assert_eq!(Curve::new(&Kind::Linear, &keys, Wrap::Hold).unwrap().value(0.5), Vec3::new(0.5, 1.0, 1.5));
    }
}
