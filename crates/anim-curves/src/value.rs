//! What a curve can carry.

/// A number, or a fixed number of them. Each component is interpolated by itself, in `f64`.
///
/// For another library's vectors, convert to arrays or implement this on a wrapper.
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

pub(crate) fn components<V: Value>(value: V) -> impl Iterator<Item = f64> {
    (0..V::COMPONENTS).map(move |index| value.component(index))
}
