//! Arrays of finite numbers, and their shapes.

use anim_math::{Mat3, Rotation, Vec3};
use anim_media::array::{Archive, Array, Values};

/// What is wrong with a file, as a clause.
pub(super) type Checked<T> = Result<T, String>;

/// No motion is further than this from the origin, in any unit. The squares of such lengths are still finite.
const LARGEST: f32 = 1e12;

pub(super) struct Numbers {
    /// What messages call it.
    name: String,
    pub(super) shape: Vec<usize>,
    pub(super) values: Vec<f32>,
}

impl Numbers {
    pub(super) fn of(name: &str, array: Array) -> Checked<Self> {
        let shape = array.shape.clone();
        let values = match array.values {
            Values::Floats(values) => values,
            _ => array
                .into_doubles()
                .ok_or(format!("{name} holds text, where numbers are needed"))?
                .into_iter()
                .map(|own| own as f32)
                .collect(),
        };
        if let Some(mut place) = values.iter().position(|value| !(-LARGEST..=LARGEST).contains(value)) {
            let what = if values[place].is_nan() {
                "NaN".to_owned()
            } else {
                format!("{:e}, past the limit of {LARGEST:e},", values[place])
            };
            let mut indices = shape.clone();
            indices.iter_mut().rev().for_each(|own| (*own, place) = (place % *own, place / *own));
            return Err(format!("{name} holds {what} at {indices:?}"));
        }
        Ok(Self { name: name.to_owned(), shape, values })
    }

    /// The first of `names` that the archive has.
    pub(super) fn read(archive: &mut Archive<'_>, names: &[&str]) -> Checked<Option<Self>> {
        let Some((name, array)) = read(archive, names)? else { return Ok(None) };
        Self::of(&name, array).map(Some)
    }

    /// That it has another shape than the `wanted` one.
    pub(super) fn misshapen(&self, wanted: &str) -> String {
        format!("{} has the shape {:?}, where {wanted} is needed", self.name, self.shape)
    }

    /// Its frames and its joints, if each of those has `width` numbers. A batch of one is taken as that one.
    pub(super) fn frames_and_joints(&self, width: usize) -> Checked<[usize; 2]> {
        match self.shape[..] {
            [frames @ (1..), joints @ (1..), own] | [1, frames @ (1..), joints @ (1..), own] if own == width => {
                Ok([frames, joints])
            }
            _ => Err(self.misshapen(&format!("[frames, joints, {width}]"))),
        }
    }

    /// Its vectors, if it has this shape of them.
    pub(super) fn vectors(&self, shape: &[usize]) -> Checked<Vec<Vec3>> {
        let wanted = [shape, &[3]].concat();
        if self.shape.strip_suffix(&wanted[..]).is_none_or(|rest| rest.iter().any(|&length| length != 1)) {
            return Err(self.misshapen(&format!("{wanted:?}")));
        }
        Ok(self.values.chunks(3).map(Vec3::from_slice).collect())
    }

    /// A row for each frame: its own numbers, and then those of `other`.
    pub(super) fn beside(&self, other: &Self) -> Checked<Self> {
        let frames = self.shape.first().copied().filter(|_| !self.values.is_empty());
        let frames = frames.ok_or_else(|| self.misshapen("[frames, numbers]"))?;
        if other.shape.first() != Some(&frames) || other.values.is_empty() {
            return Err(other.misshapen(&format!("[{frames}, numbers]")));
        }
        let [left, right] = [self, other].map(|own| own.values.chunks(own.values.len() / frames));
        let values: Vec<f32> = left.zip(right).flat_map(|(left, right)| left.iter().chain(right)).copied().collect();
        let name = format!("{} with {}", self.name, other.name);
        Ok(Self { name, shape: vec![frames, values.len() / frames], values })
    }

    /// Its frames and joints, and its rotations: axes times angles, quaternions, matrices' first two columns, or matrices.
    pub(super) fn rotations(&self) -> Checked<([usize; 2], Vec<Rotation>)> {
        let (shape, width) = match self.shape[..] {
            [frames @ (1..), joints @ (1..), width @ (3 | 4 | 6)] => ([frames, joints], width),
            [frames @ (1..), joints @ (1..), 3, 3] => ([frames, joints], 9),
            _ => return Err(self.misshapen("[frames, joints] of 3, 4, 6 or 3 by 3")),
        };
        let rotation = |(index, numbers): (usize, &[f32])| {
            rotation(numbers)
                .ok_or_else(|| format!("{} holds no rotation at {:?}", self.name, [index / shape[1], index % shape[1]]))
        };
        Ok((shape, self.values.chunks(width).enumerate().map(rotation).collect::<Checked<_>>()?))
    }
}

/// The first of `names` that the archive has, with what messages call it.
pub(super) fn read(archive: &mut Archive<'_>, names: &[&str]) -> Checked<Option<(String, Array)>> {
    for name in names {
        if let Some(array) = archive.read(name).map_err(|error| format!("as to `{name}`, {error}"))? {
            return Ok(Some((format!("`{name}`"), array)));
        }
    }
    Ok(None)
}

pub(super) fn rotation(numbers: &[f32]) -> Option<Rotation> {
    // Gram and Schmidt's steps, as in Zhou and others 2019, make a rotation of any two columns.
    let of_columns = |first: Vec3, second: Vec3| {
        let x = first.try_normalize()?;
        let z = x.cross(second).try_normalize()?;
        Some(Rotation::from_matrix(Mat3::from_cols(x, z.cross(x), z)))
    };
    match *numbers {
        [x, y, z] => Some(Rotation::from_scaled_axis(Vec3::new(x, y, z))),
        [x, y, z, w] => {
            numbers.iter().any(|part| part.abs() > 1e-10).then(|| Rotation::from_xyzw_or_identity([x, y, z, w]))
        }
        [_, _, _, _, _, _, _, _, _] if Mat3::from_cols_slice(numbers).determinant() < 0.0 => None,
        [a, b, c, d, e, f] | [a, d, _, b, e, _, c, f, _] => of_columns(Vec3::new(a, b, c), Vec3::new(d, e, f)),
        _ => None,
    }
}
