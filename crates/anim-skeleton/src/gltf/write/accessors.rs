//! Numbers into the buffer.

use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::buffer::{Target, View};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};

use super::Writer;

/// The target of a view that holds an attribute of vertices.
pub(super) const VERTICES: Option<Target> = Some(Target::ArrayBuffer);

impl Writer<'_> {
    pub(super) fn view(&mut self, bytes: impl IntoIterator<Item = u8>, target: Option<Target>) -> Index<View> {
        let start = self.binary.len().next_multiple_of(4);
        self.binary.resize(start, 0);
        self.binary.extend(bytes);
        self.root.push(View {
            buffer: Index::new(0),
            byte_offset: Some(start.into()),
            byte_length: (self.binary.len() - start).into(),
            byte_stride: None,
            target: target.map(Valid),
            name: None,
            extensions: None,
            extras: None,
        })
    }

    pub(super) fn floats<const N: usize>(
        &mut self,
        elements: impl IntoIterator<Item = [f32; N]>,
        target: Option<Target>,
    ) -> Index<Accessor> {
        let elements: Vec<[f32; N]> = elements.into_iter().collect();
        let extreme = |pick: fn(f32, f32) -> f32| {
            Some((0..N).map(|part| elements.iter().map(|element| element[part]).reduce(pick)).collect())
        };
        let view = self.view(elements.as_flattened().iter().flat_map(|number| number.to_le_bytes()), target);
        let shape = *[Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4].get(N - 1).unwrap_or(&Type::Mat4);
        let plain = accessor(view, ComponentType::F32, shape, elements.len());
        self.root.push(Accessor { min: extreme(f32::min), max: extreme(f32::max), ..plain })
    }

    /// The bones of each vertex.
    pub(super) fn joints(&mut self, joints: &[[u16; 4]]) -> Index<Accessor> {
        let view = self.view(joints.as_flattened().iter().flat_map(|joint| joint.to_le_bytes()), VERTICES);
        self.root.push(accessor(view, ComponentType::U16, Type::Vec4, joints.len()))
    }

    pub(super) fn indices(&mut self, indices: &[u32]) -> Index<Accessor> {
        // The largest short is kept for restarting a strip.
        let is_short = indices.iter().all(|&index| index < u32::from(u16::MAX));
        let kind = if is_short { ComponentType::U16 } else { ComponentType::U32 };
        let bytes = indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(kind.size()));
        let view = self.view(bytes, Some(Target::ElementArrayBuffer));
        self.root.push(accessor(view, kind, Type::Scalar, indices.len()))
    }
}

fn accessor(view: Index<View>, kind: ComponentType, shape: Type, count: usize) -> Accessor {
    Accessor {
        buffer_view: Some(view),
        byte_offset: None,
        count: count.into(),
        component_type: Valid(GenericComponentType(kind)),
        type_: Valid(shape),
        min: None,
        max: None,
        normalized: false,
        sparse: None,
        name: None,
        extensions: None,
        extras: None,
    }
}
