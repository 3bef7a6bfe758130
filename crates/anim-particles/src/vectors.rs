//! Three columns as a list of vectors.

use anim_math::{Columns, Vec3};

use crate::Particles;

/// Three columns, a row at a time.
#[derive(Clone, Copy)]
pub(crate) struct Vectors<'a>(pub(crate) [&'a [f32]; 3]);

impl<'a> Vectors<'a> {
    pub(crate) fn of(table: &'a Columns, first: usize) -> Self {
        Self([0, 1, 2].map(|axis| table.column(first + axis)))
    }

    /// Without the first `rows`.
    pub(crate) fn after(self, rows: usize) -> Self {
        Self(self.0.map(|column| &column[rows..]))
    }

    #[inline(always)]
    pub(crate) fn at(&self, row: usize) -> Vec3 {
        Vec3::new(self.0[0][row], self.0[1][row], self.0[2][row])
    }

    /// Copies some `rows` into three short `columns`.
    #[inline(always)]
    pub(crate) fn gather<const N: usize>(&self, rows: &[u32; N], columns: [&mut [f32; N]; 3]) {
        for (column, values) in columns.into_iter().zip(self.0) {
            column.iter_mut().zip(rows).for_each(|(own, &row)| *own = values[row as usize]);
        }
    }
}

/// The same, to change.
pub(crate) struct VectorsMut<'a>(pub(crate) [&'a mut [f32]; 3]);

impl<'a> VectorsMut<'a> {
    pub(crate) fn of(table: &'a mut Columns, first: usize) -> Self {
        Self::next(&mut table.columns_mut().skip(first))
    }

    /// Positions and velocities.
    pub(crate) fn motion(particles: &'a mut Particles) -> [Self; 2] {
        let mut columns = particles.table.columns_mut();
        [Self::next(&mut columns), Self::next(&mut columns)]
    }

    fn next(columns: &mut impl Iterator<Item = &'a mut [f32]>) -> Self {
        Self(std::array::from_fn(|_| columns.next().unwrap_or_default()))
    }

    #[inline(always)]
    pub(crate) fn at(&self, row: usize) -> Vec3 {
        Vec3::new(self.0[0][row], self.0[1][row], self.0[2][row])
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, row: usize, vector: Vec3) {
        (self.0[0][row], self.0[1][row], self.0[2][row]) = vector.into();
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, row: usize, change: Vec3) {
        self.set(row, self.at(row) + change);
    }
}
