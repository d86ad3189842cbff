//! Typed reading of glTF buffers, with every range checked once, at the start.

use std::collections::HashMap;

use glam::{DMat4, DVec4};
use gltf::json::accessor::ComponentType;
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::document::Document;
use crate::error::Fault;

/// Elements without a buffer cost nothing in the file, so their number has a limit of its own.
const MOST_IMPLICIT_ELEMENTS: usize = 1 << 24;

/// Elements are decoded on demand, because primitives often use small parts of one large accessor.
pub(super) struct Accessor<'a> {
    pub count: usize,
    component: ComponentType,
    normalized: bool,
    dense: Option<Elements<'a>>,
    sparse: HashMap<usize, &'a [u8]>,
}

struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    size: usize,
}

impl<'a> Elements<'a> {
    fn new(
        (view, stride): (&'a [u8], Option<usize>),
        offset: u64,
        size: usize,
        count: usize,
    ) -> Option<Self> {
        let stride = stride.unwrap_or(size);
        let length =
            count.checked_sub(1).map_or(Some(0), |last| last.checked_mul(stride)?.checked_add(size))?;
        Some(Self { bytes: view.get(offset as usize..)?.get(..length)?, stride, size })
    }

    fn get(&self, index: usize) -> &'a [u8] {
        &self.bytes[index * self.stride..][..self.size]
    }
}

impl<'a> Accessor<'a> {
    pub fn new(index: Index<json::Accessor>, document: &'a Document) -> Result<Self, Fault> {
        let accessor = document.get(index, "accessor")?;
        let fault = |cause: &str| Fault::Invalid(format!("accessor {index} {cause}"));
        let (Checked::Valid(component), Checked::Valid(kind)) = (&accessor.component_type, accessor.type_)
        else {
            return Err(fault("has an unknown type"));
        };
        let (count, size) = (accessor.count.0 as usize, component.0.size() * kind.multiplicity());
        let elements = |view, offset, size, count| {
            Elements::new(document.view(view)?, offset, size, count)
                .ok_or_else(|| fault("ends past its buffer view"))
        };
        let offset = accessor.byte_offset.unwrap_or_default().0;
        let dense = accessor.buffer_view.map(|view| elements(view, offset, size, count)).transpose()?;
        if dense.is_none() && count > MOST_IMPLICIT_ELEMENTS {
            return Err(fault("has too many elements without a buffer view"));
        }
        let mut sparse = HashMap::new();
        if let Some(json::accessor::sparse::Sparse { count, indices, values, .. }) = &accessor.sparse {
            let Checked::Valid(index_type) = &indices.component_type else {
                return Err(fault("has an unknown type"));
            };
            let count = count.0 as usize;
            let indices = elements(indices.buffer_view, indices.byte_offset.0, index_type.0.size(), count)?;
            let values = elements(values.buffer_view, values.byte_offset.0, size, count)?;
            sparse.extend(
                (0..count)
                    .map(|at| (decode(indices.get(at), index_type.0, false).x as usize, values.get(at))),
            );
        }
        Ok(Self { count, component: component.0, normalized: accessor.normalized, dense, sparse })
    }

    /// Zero past the end, and in the components that the element lacks.
    pub fn get(&self, index: usize) -> DVec4 {
        decode(self.bytes(index), self.component, self.normalized)
    }

    pub fn matrix(&self, index: usize) -> DMat4 {
        let mut columns = self.bytes(index).chunks(4 * self.component.size());
        let mut column = || decode(columns.next().unwrap_or_default(), self.component, self.normalized);
        DMat4::from_cols(column(), column(), column(), column())
    }

    fn bytes(&self, index: usize) -> &[u8] {
        let dense = || self.dense.as_ref().filter(|_| index < self.count).map(|dense| dense.get(index));
        self.sparse.get(&index).copied().or_else(dense).unwrap_or_default()
    }
}

fn decode(bytes: &[u8], component: ComponentType, normalized: bool) -> DVec4 {
    fn vector<const N: usize, T: Into<f64>>(bytes: &[u8], from_le_bytes: fn([u8; N]) -> T) -> DVec4 {
        let components = bytes.as_chunks().0;
        DVec4::from(
            [0, 1, 2, 3].map(|index| components.get(index).map_or(0.0, |&it| from_le_bytes(it).into())),
        )
    }
    let (vector, full) = match component {
        ComponentType::I8 => (vector(bytes, i8::from_le_bytes), 127.0),
        ComponentType::U8 => (vector(bytes, u8::from_le_bytes), 255.0),
        ComponentType::I16 => (vector(bytes, i16::from_le_bytes), 32767.0),
        ComponentType::U16 => (vector(bytes, u16::from_le_bytes), 65535.0),
        ComponentType::U32 => return vector(bytes, u32::from_le_bytes),
        ComponentType::F32 => return vector(bytes, f32::from_le_bytes),
    };
    if normalized { (vector / full).max(DVec4::NEG_ONE) } else { vector }
}
