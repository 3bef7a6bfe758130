//! Numbers out of buffers.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use gltf::json::accessor::{Accessor, ComponentType};
use gltf::json::buffer::View;
use gltf::json::validation::Checked;
use gltf::json::{Index, Root};
use serde_json::Value;

use super::compression::{DRACO, MOST_UNPACKED, meshopt_of, unpack_primitive, unpack_view};
use super::json::{self, items};
use super::{Load, Resource, Result, invalid, item};

/// Accessors may overlap or have no data at all, so a small file could ask for any amount. This many numbers may be
/// read, and sixteen more for each byte of the buffers.
const FREE_NUMBERS: usize = 1 << 24;

pub(super) struct Buffers<'a> {
    /// The document as it was written, for what `root` has no types for.
    pub(super) json: &'a Value,
    pub(super) root: &'a Root,
    data: Vec<Cow<'a, [u8]>>,
    /// What was packed, by the indices of its views and of its accessors.
    unpacked_views: BTreeMap<usize, Vec<u8>>,
    unpacked_accessors: BTreeMap<usize, Vec<f64>>,
    allowance: Cell<usize>,
}

/// The bytes that an address holds or names.
pub(super) fn fetch(address: &str, resource: Resource, load: &mut Load<'_>) -> std::result::Result<Vec<u8>, String> {
    if let Some(data) = address.strip_prefix("data:") {
        let (_, encoded) = data.split_once(";base64,").ok_or("has data that is not base64")?;
        return STANDARD_NO_PAD
            .decode(encoded.trim_end_matches('='))
            .map_err(|error| format!("has damaged data: {error}"));
    }
    if address.contains("://") {
        return Err(format!("is at `{address}`, and only files beside this one are read"));
    }
    let path = percent_encoding::percent_decode_str(address).decode_utf8_lossy();
    load(&path, resource).map_err(|error| format!("is in `{path}`, which cannot be read: {error}"))
}

impl<'a> Buffers<'a> {
    pub(super) fn load(json: &'a Value, root: &'a Root, binary: &'a [u8], load: &mut Load<'_>) -> Result<Self> {
        let buffer = |(index, buffer): (usize, &gltf::json::Buffer)| match &buffer.uri {
            // It is for readers that cannot unpack, and is often left behind.
            Some(_) if meshopt_of(&json["buffers"][index]).is_some_and(|own| own["fallback"] == true) => {
                Ok(Cow::default())
            }
            Some(address) => {
                fetch(address, Resource::Buffer, load).map(Cow::from).map_err(|fault| invalid("buffers", index, fault))
            }
            None => Ok(Cow::from(if index == 0 { binary } else { &[] })),
        };
        let data = root.buffers.iter().enumerate().map(buffer).collect::<Result<Vec<_>>>()?;
        let allowance = Cell::new(FREE_NUMBERS + 16 * data.iter().map(|bytes| bytes.len()).sum::<usize>());
        let (unpacked_views, unpacked_accessors) = Default::default();
        Self { json, root, data, unpacked_views, unpacked_accessors, allowance }.unpacked()
    }

    fn unpacked(mut self) -> Result<Self> {
        let mut left = MOST_UNPACKED;
        for (index, view) in items(&self.json["bufferViews"]).enumerate() {
            let Some(extension) = meshopt_of(view) else { continue };
            let [buffer, start, len] =
                ["buffer", "byteOffset", "byteLength"].map(|key| json::index(&extension[key]).unwrap_or(0));
            let bytes = unpack_view(extension, self.bytes(index, buffer, start, len)?, &mut left);
            self.unpacked_views.insert(index, bytes.map_err(|fault| invalid("bufferViews", index, fault))?);
        }
        for (index, mesh) in items(&self.json["meshes"]).enumerate() {
            for primitive in items(&mesh["primitives"]) {
                let Some(view) = json::index(&primitive["extensions"][DRACO]["bufferView"]) else { continue };
                let packed = self.view(Index::new(view.try_into().unwrap_or(u32::MAX)))?.0;
                let accessors = unpack_primitive(primitive, packed, &mut left);
                self.unpacked_accessors.extend(accessors.map_err(|fault| invalid("meshes", index, fault))?);
            }
        }
        *self.allowance.get_mut() += 4 * (MOST_UNPACKED - left);
        Ok(self)
    }

    fn bytes(&self, view: usize, buffer: usize, start: usize, len: usize) -> Result<&[u8]> {
        let buffer = self.data.get(buffer).ok_or_else(|| invalid("buffers", buffer, "is used, but does not exist"))?;
        let bytes = buffer.get(start..start.saturating_add(len));
        bytes.ok_or_else(|| invalid("bufferViews", view, "runs past the end of its buffer"))
    }

    /// A view's bytes, and its stride if it has one.
    pub(super) fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.root.buffer_views, "bufferViews", index)?;
        let start = view.byte_offset.map_or(0, |offset| offset.0 as usize);
        let bytes = match self.unpacked_views.get(&index.value()) {
            Some(bytes) => bytes,
            None => self.bytes(index.value(), view.buffer.value(), start, view.byte_length.0 as usize)?,
        };
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }

    /// An accessor's elements, which must have one of `widths` numbers each, one after another; and that width.
    pub(super) fn numbers(&self, index: Index<Accessor>, widths: &[usize]) -> Result<(Vec<f64>, usize)> {
        let accessor = item(&self.root.accessors, "accessors", index)?;
        let fault = |fault: &str| invalid("accessors", index.value(), fault);
        let (Checked::Valid(shape), Checked::Valid(kind)) = (accessor.type_, accessor.component_type) else {
            return Err(fault("has an unknown type"));
        };
        let width = shape.multiplicity();
        // Draco may split or join vertices, so its own count holds.
        let unpacked = self.unpacked_accessors.get(&index.value());
        let count = unpacked.map_or(accessor.count.0 as usize, |numbers| numbers.len() / width);
        if !widths.contains(&width) {
            return Err(fault(&format!("has {width} numbers to an element, where {} are needed", widths[0])));
        }
        let read = |view, offset: u64, count, layout| {
            self.read(view, offset as usize, count, layout)?.ok_or_else(|| fault("runs past the end of its view"))
        };
        let layout = Layout { kind: kind.0, width, is_normalised: accessor.normalized };
        let dense = match (unpacked, accessor.buffer_view) {
            (Some(numbers), _) => Some(numbers[..count * width].iter().map(|&number| layout.scaled(number)).collect()),
            (None, Some(view)) => Some(read(view, accessor.byte_offset.map_or(0, |offset| offset.0), count, layout)?),
            (None, None) => None,
        };
        let left = self.allowance.get().checked_sub(count.saturating_mul(width));
        self.allowance.set(left.ok_or_else(|| fault("is past the limit of numbers for a file of this size"))?);
        let mut numbers = dense.unwrap_or_else(|| vec![0.0; count * width]);
        if let Some(sparse) = &accessor.sparse {
            let Checked::Valid(kind) = sparse.indices.component_type else { return Err(fault("has an unknown type")) };
            let changed = (sparse.count.0 as usize).min(count);
            let plain = Layout { kind: kind.0, width: 1, is_normalised: false };
            let places = read(sparse.indices.buffer_view, sparse.indices.byte_offset.0, changed, plain)?;
            let values = read(sparse.values.buffer_view, sparse.values.byte_offset.0, changed, layout)?;
            for (place, value) in places.into_iter().zip(values.chunks(width)) {
                let element = numbers
                    .chunks_mut(width)
                    .nth(place as usize)
                    .ok_or_else(|| fault("has a sparse index past its end"))?;
                element.copy_from_slice(value);
            }
        }
        if numbers.iter().all(|number| number.is_finite()) {
            Ok((numbers, width))
        } else {
            Err(fault("holds a number that is not finite"))
        }
    }

    /// An accessor's elements of `N` numbers each.
    pub(super) fn elements<T: From<[f32; N]>, const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<T>> {
        let numbers = self.numbers(index, &[N])?.0;
        Ok(numbers.as_chunks::<N>().0.iter().map(|element| element.map(|number| number as f32).into()).collect())
    }

    /// None if the view is too short.
    fn read(&self, view: Index<View>, offset: usize, count: usize, layout: Layout) -> Result<Option<Vec<f64>>> {
        let (bytes, stride) = self.view(view)?;
        let size = layout.kind.size();
        let len = size * layout.width;
        let stride = stride.unwrap_or(size * layout.width);
        let needed = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(len));
        let element =
            |bytes: &[u8], index: usize, part: usize| layout.number(&bytes[index * stride + part * size..][..size]);
        let bytes = bytes.get(offset..offset.saturating_add(needed));
        Ok(bytes.map(|bytes| {
            (0..count * layout.width).map(|at| element(bytes, at / layout.width, at % layout.width)).collect()
        }))
    }
}

#[derive(Clone, Copy)]
struct Layout {
    kind: ComponentType,
    width: usize,
    is_normalised: bool,
}

impl Layout {
    fn number(self, bytes: &[u8]) -> f64 {
        let bits = bytes.iter().rev().fold(0u32, |bits, &byte| bits << 8 | u32::from(byte));
        self.scaled(match self.kind {
            ComponentType::I8 => f64::from(bits as i8),
            ComponentType::I16 => f64::from(bits as i16),
            ComponentType::U8 | ComponentType::U16 | ComponentType::U32 => f64::from(bits),
            ComponentType::F32 => f64::from(f32::from_bits(bits)),
        })
    }

    fn scaled(self, number: f64) -> f64 {
        let full = match self.kind {
            ComponentType::I8 => 127.0,
            ComponentType::U8 => 255.0,
            ComponentType::I16 => 32_767.0,
            ComponentType::U16 => 65_535.0,
            ComponentType::U32 | ComponentType::F32 => return number,
        };
        if self.is_normalised { (number / full).max(-1.0) } else { number }
    }
}
