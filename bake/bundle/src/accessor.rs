//! Reads accessors from untrusted glTF: strided, normalized, sparse or meshopt-compressed.

use crate::compression::{MAX_RATIO, decompress};
use crate::gltf::{Accessor, Component, Document, Element};
use crate::limits::{MAX_FILE_BYTES, decoded_size};
use crate::{Malformed, item};
use bytemuck::{Pod, pod_read_unaligned};
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::OnceLock;

/// How one element of an accessor is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Format {
    pub component: Component,
    pub element: Element,
    pub normalized: bool,
}

/// How the attributes of vertices or instances are stored, by name.
pub type AttributeLayout = BTreeMap<String, Format>;

impl Format {
    pub fn of(accessor: &Accessor) -> Self {
        Self {
            component: accessor.component_type,
            element: accessor.element,
            normalized: accessor.normalized,
        }
    }

    /// The value that a stored integer stands for.
    #[inline]
    pub fn normalize(self, stored: f32) -> f32 {
        match self.component {
            Component::I8 if self.normalized => (stored / 127.0).max(-1.0),
            Component::U8 if self.normalized => stored / 255.0,
            Component::I16 if self.normalized => (stored / 32767.0).max(-1.0),
            Component::U16 if self.normalized => stored / 65535.0,
            _ => stored,
        }
    }

    /// Bytes of one element, without padding.
    pub fn size(self) -> usize {
        self.component.size() * self.element.width()
    }
}

/// A document with its buffers loaded.
pub struct Data<'a> {
    document: &'a Document,
    buffers: Vec<Bytes>,
    /// Decompressed once, because many accessors may share a view.
    views: Vec<OnceLock<Result<Bytes, Malformed>>>,
    /// Whether its views claim more than its buffers can hold, as when many decompress the same bytes.
    claims_too_much: bool,
}

impl<'a> Data<'a> {
    /// `buffers` follows `document.buffers`; a meshopt fallback buffer may be empty.
    pub fn new(document: &'a Document, buffers: Vec<Bytes>) -> Self {
        let compressed = document.buffer_views.iter().filter_map(|view| view.extensions.meshopt.as_ref());
        let claimed =
            compressed.map(|view| view.count.saturating_mul(view.byte_stride)).fold(0, usize::saturating_add);
        let claims_too_much = claimed / MAX_RATIO > buffers.iter().map(Bytes::len).sum();
        let views = document.buffer_views.iter().map(|_| OnceLock::new()).collect();
        Self { document, buffers, views, claims_too_much }
    }

    /// The bytes of a buffer view, decompressed.
    pub fn view(&self, index: usize) -> Result<Bytes, Malformed> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let decode = || match &view.extensions.meshopt {
            None => self.range(view.buffer, view.byte_offset, view.byte_length),
            Some(_) if self.claims_too_much => {
                Err(Malformed("the file's buffers cannot hold all that its compressed views claim".into()))
            }
            Some(meshopt) => {
                let encoded = self.range(meshopt.buffer, meshopt.byte_offset, meshopt.byte_length)?;
                decompress(meshopt, &encoded).map(Bytes::from)
            }
        };
        let bytes = self.views[index].get_or_init(decode).clone();
        bytes.map_err(|cause| Malformed(format!("buffer view {index}: {cause}")))
    }

    /// An accessor's components in order, with normalized integers scaled to 0..1 or -1..1.
    pub fn floats(&self, index: usize) -> Result<Vec<f32>, Malformed> {
        self.read(index, |elements| Ok(elements.floats()))
    }

    /// The components of an accessor of unsigned integers.
    pub fn integers(&self, index: usize) -> Result<Vec<u32>, Malformed> {
        self.read(index, Elements::integers)
    }

    fn read<T: Copy + Default>(
        &self,
        index: usize,
        convert: impl Fn(&Elements) -> Result<Vec<T>, Malformed>,
    ) -> Result<Vec<T>, Malformed> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        self.read_with_sparse(accessor, convert)
            .map_err(|cause| Malformed(format!("accessor {index}: {cause}")))
    }

    fn read_with_sparse<T: Copy + Default>(
        &self,
        accessor: &Accessor,
        convert: impl Fn(&Elements) -> Result<Vec<T>, Malformed>,
    ) -> Result<Vec<T>, Malformed> {
        let (format, count, width) = (Format::of(accessor), accessor.count, accessor.element.width());
        if decoded_size(accessor) > MAX_FILE_BYTES {
            return Err(Malformed(format!("{count} elements are over the limit of {MAX_FILE_BYTES} bytes")));
        }
        let mut values = match accessor.buffer_view {
            Some(view) => convert(&self.elements(view, accessor.byte_offset, format, count)?)?,
            None => vec![T::default(); count * width],
        };
        if let Some(sparse) = &accessor.sparse {
            let (at, new) = (&sparse.indices, &sparse.values);
            let scalar = Format { component: at.component_type, element: Element::Scalar, normalized: false };
            let at = self.elements(at.buffer_view, at.byte_offset, scalar, sparse.count)?.integers()?;
            let new = convert(&self.elements(new.buffer_view, new.byte_offset, format, sparse.count)?)?;
            for (at, new) in at.into_iter().zip(new.chunks_exact(width)) {
                let old = values.chunks_exact_mut(width).nth(at as usize);
                old.ok_or_else(|| Malformed(format!("sparse index {at} is out of range")))?
                    .copy_from_slice(new);
            }
        }
        Ok(values)
    }

    fn elements(
        &self,
        view: usize,
        offset: usize,
        format: Format,
        count: usize,
    ) -> Result<Elements, Malformed> {
        let bytes = self.view(view)?;
        let stride = self.document.buffer_views[view].byte_stride.filter(|&s| s > 0).unwrap_or(format.size());
        if stride < format.size() {
            return Err(Malformed(format!("its elements overlap at a stride of {stride} bytes")));
        }
        let length =
            count.checked_sub(1).map_or(0, |n| n.saturating_mul(stride).saturating_add(format.size()));
        let bytes = slice(&bytes, offset, length)
            .ok_or_else(|| Malformed(format!("its {count} elements do not fit in buffer view {view}")))?;
        Ok(Elements { bytes, format, stride })
    }

    fn range(&self, buffer: usize, offset: usize, length: usize) -> Result<Bytes, Malformed> {
        slice(item(&self.buffers, buffer, "buffer")?, offset, length)
            .ok_or_else(|| Malformed(format!("it reaches past the end of buffer {buffer}")))
    }
}

fn slice(bytes: &Bytes, offset: usize, length: usize) -> Option<Bytes> {
    offset.checked_add(length).filter(|&end| end <= bytes.len()).map(|end| bytes.slice(offset..end))
}

/// Whole elements, `stride` bytes apart.
pub(crate) struct Elements {
    pub bytes: Bytes,
    pub format: Format,
    pub stride: usize,
}

impl Elements {
    pub fn floats(&self) -> Vec<f32> {
        let format = self.format;
        match format.component {
            Component::F32 => self.map(|c: f32| c),
            Component::I8 => self.map(|c: i8| format.normalize(c.into())),
            Component::U8 => self.map(|c: u8| format.normalize(c.into())),
            Component::I16 => self.map(|c: i16| format.normalize(c.into())),
            Component::U16 => self.map(|c: u16| format.normalize(c.into())),
            Component::U32 => self.map(|c: u32| c as f32),
        }
    }

    pub fn integers(&self) -> Result<Vec<u32>, Malformed> {
        match self.format.component {
            Component::U8 => Ok(self.map(|c: u8| c.into())),
            Component::U16 => Ok(self.map(|c: u16| c.into())),
            Component::U32 => Ok(self.map(|c: u32| c)),
            other => Err(Malformed(format!("it holds {other:?} where unsigned integers are needed"))),
        }
    }

    fn map<C: Pod, T>(&self, convert: impl Fn(C) -> T) -> Vec<T> {
        let component = |bytes| convert(pod_read_unaligned(bytes));
        let size = self.format.size();
        // Packed data, the usual case, converts in one vectorised loop.
        if self.stride == size {
            return self.bytes.chunks_exact(size_of::<C>()).map(component).collect();
        }
        let mut values =
            Vec::with_capacity(self.bytes.len().div_ceil(self.stride) * self.format.element.width());
        for element in self.bytes.chunks(self.stride) {
            values.extend(element[..size].chunks_exact(size_of::<C>()).map(component));
        }
        values
    }
}
