//! `KHR_draco_mesh_compression`.

use super::GltfFile;
use crate::limits;
use crate::model::Attribute;
use bake_build::Result;
use bake_bundle::accessor::Format;
use bake_bundle::gltf::{Accessor, Attributes, Primitive};
use bake_bundle::{Malformed, item};
use draco_core::decode_limits::DecodeLimits;
use draco_core::{DecoderBuffer, Mesh, MeshDecoder};
use serde::Deserialize;

pub const EXTENSION: &str = "KHR_draco_mesh_compression";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Extension {
    buffer_view: usize,
    /// Draco's unique id of each attribute.
    attributes: Attributes,
}

pub struct Decoded {
    mesh: Mesh,
    ids: Attributes,
}

/// `None` if the primitive is not compressed.
pub fn decode(file: &GltfFile, primitive: &Primitive) -> Result<Option<Decoded>> {
    let Some(extension) = primitive.extensions.get(EXTENSION) else { return Ok(None) };
    let Extension { buffer_view, attributes } =
        Extension::deserialize(extension).map_err(|cause| Malformed(format!("{EXTENSION}: {cause}")))?;
    let bytes = file.data.view(buffer_view)?;
    // The accessors' counts have been held against the limits. A stream may differ from them, but not by much.
    let accessors = primitive.attributes.values().chain(&primitive.indices);
    let counts = accessors.map(|&index| Ok(item(&file.document.accessors, index, "accessor")?.count as u64));
    let most = counts.sum::<Result<u64>>()? * 4 + (1 << 16);
    let ceilings =
        DecodeLimits::default().with_max_points(most).with_max_faces(most).with_max_decoded_bytes(most * 16);
    let mut mesh = Mesh::new();
    MeshDecoder::new()
        .decode(&mut DecoderBuffer::new(&bytes).with_limits(ceilings), &mut mesh)
        .map_err(|cause| Malformed(format!("its Draco data cannot be decoded: {cause}")))?;
    limits::check(mesh.num_points(), most as usize, "vertices in its Draco data")?;
    Ok(Some(Decoded { mesh, ids: attributes }))
}

impl Decoded {
    /// `None` for a point cloud.
    pub fn indices(&self) -> Option<Vec<u32>> {
        let faces = Some(self.mesh.faces()).filter(|faces| !faces.is_empty())?;
        Some(faces.iter().flatten().map(|corner| corner.0).collect())
    }

    /// `None` if the attribute is stored outside the stream.
    pub fn attribute(&self, name: &str, accessor: &Accessor) -> Result<Option<Attribute>> {
        let Some(&id) = self.ids.get(name) else { return Ok(None) };
        let stored = u32::try_from(id).ok().and_then(|id| self.mesh.attribute_by_unique_id(id));
        let stored = stored.ok_or_else(|| Malformed(format!("its Draco data has no `{name}`")))?;
        let width = accessor.element.width();
        let mut values = stored.read_f32s(self.mesh.num_points(), width);
        let format = Format::of(accessor);
        if format.normalized && stored.data_type() != draco_core::DataType::Float32 {
            values.iter_mut().for_each(|value| *value = format.normalize(*value));
        }
        Ok(Some(Attribute { width, values }))
    }
}
