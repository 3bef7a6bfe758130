//! NumPy's `.npy` format, version 1.

/// An array of `f32` of the given `shape`. Each of `slabs` is the numbers of one index along its first axis.
pub fn npy_bytes<E>(shape: [usize; 3], slabs: impl Iterator<Item = Result<Vec<f32>, E>>) -> Result<Vec<u8>, E> {
    let [first, second, third] = shape;
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({first}, {second}, {third}), }}");
    // With the ten bytes before it, it ends on a multiple of 64.
    let header = format!("{header:<width$}\n", width = (header.len() + 11).next_multiple_of(64) - 11);
    let mut bytes = [&b"\x93NUMPY\x01\x00"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat();
    for slab in slabs {
        bytes.extend(slab?.iter().flat_map(|number| number.to_le_bytes()));
    }
    Ok(bytes)
}
