//! Numbers out of buffers.

use std::borrow::Cow;
use std::cell::Cell;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use gltf::json::accessor::{Accessor, ComponentType};
use gltf::json::buffer::View;
use gltf::json::validation::Checked;
use gltf::json::{Index, Root};
use serde_json::Value;

use super::{Load, Resource, Result, invalid, item};

/// Accessors may overlap or have no data at all, so a small file could ask for any amount. This many numbers may be
/// read, and sixteen more for each byte of the buffers.
const FREE_NUMBERS: usize = 1 << 24;

pub(super) struct Buffers<'a> {
    /// The document as it was written, for what `root` has no types for.
    pub(super) json: &'a Value,
    pub(super) root: &'a Root,
    data: Vec<Cow<'a, [u8]>>,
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
            Some(address) => {
                fetch(address, Resource::Buffer, load).map(Cow::from).map_err(|fault| invalid("buffers", index, fault))
            }
            None => Ok(Cow::from(if index == 0 { binary } else { &[] })),
        };
        let data = root.buffers.iter().enumerate().map(buffer).collect::<Result<Vec<_>>>()?;
        let allowance = Cell::new(FREE_NUMBERS + 16 * data.iter().map(|bytes| bytes.len()).sum::<usize>());
        Ok(Self { json, root, data, allowance })
    }

    /// A view's bytes, and its stride if it has one.
    pub(super) fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.root.buffer_views, "bufferViews", index)?;
        let start = view.byte_offset.map_or(0, |offset| offset.0 as usize);
        let len = view.byte_length.0 as usize;
        let bytes = item(&self.data, "buffers", view.buffer)?.get(start..start.saturating_add(len));
        let bytes = bytes.ok_or_else(|| invalid("bufferViews", index.value(), "runs past the end of its buffer"))?;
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
        let count = accessor.count.0 as usize;
        if !widths.contains(&width) {
            return Err(fault(&format!("has {width} numbers to an element, where {} are needed", widths[0])));
        }
        let read = |view, offset: u64, count, layout| {
            self.read(view, offset as usize, count, layout)?.ok_or_else(|| fault("runs past the end of its view"))
        };
        let layout = Layout { kind: kind.0, width, is_normalised: accessor.normalized };
        let dense = accessor
            .buffer_view
            .map(|view| read(view, accessor.byte_offset.map_or(0, |offset| offset.0), count, layout))
            .transpose()?;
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
        let (number, full) = match self.kind {
            ComponentType::I8 => (f64::from(bits as i8), 127.0),
            ComponentType::U8 => (f64::from(bits), 255.0),
            ComponentType::I16 => (f64::from(bits as i16), 32_767.0),
            ComponentType::U16 => (f64::from(bits), 65_535.0),
            ComponentType::U32 => return f64::from(bits),
            ComponentType::F32 => return f64::from(f32::from_bits(bits)),
        };
        if self.is_normalised { (number / full).max(-1.0) } else { number }
    }
}
