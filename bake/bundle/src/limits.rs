//! The most that the reader takes. A baker checks the same limits, so that it writes nothing unreadable.

use crate::Malformed;
use crate::gltf::{Accessor, Component, Document, Element};

/// The most bytes in one file, and that one accessor or buffer view may decode to.
pub const MAX_FILE_BYTES: usize = 1 << 30;

/// The most bytes that one glTF may load and decode to. A small file can refer to the same data many times.
pub const MAX_TIER_BYTES: u64 = 4 << 30;

/// What the reader holds for each instance, beside its attributes.
pub(crate) const INSTANCE_BYTES: usize = 64;

/// Refuses a glTF whose buffers, and all that the reader decodes from them, would pass a limit.
///
/// It goes by the JSON alone. The size of that JSON and of the images is the caller's to hold to
/// [`MAX_FILE_BYTES`]. An index that leads nowhere costs nothing here, and is refused where it is followed.
pub fn check(document: &Document) -> Result<(), Malformed> {
    let mut total = 0u64;
    let mut add = |kind: &str, index: usize, bytes: usize| {
        if bytes > MAX_FILE_BYTES {
            let cause = format!("{kind} {index} takes {bytes} bytes, over the limit of {MAX_FILE_BYTES}");
            return Err(Malformed(cause));
        }
        total = total.saturating_add(bytes as u64);
        Ok(())
    };
    for (index, buffer) in document.buffers.iter().enumerate().filter(|(_, buffer)| buffer.uri.is_some()) {
        add("buffer", index, buffer.byte_length)?;
    }
    for (index, view) in document.buffer_views.iter().enumerate() {
        if let Some(meshopt) = &view.extensions.meshopt {
            add("buffer view", index, meshopt.count.saturating_mul(meshopt.byte_stride))?;
        }
    }
    for index in decoded_accessors(document) {
        add("accessor", index, document.accessors.get(index).map_or(0, decoded_size))?;
    }
    let batches = document.nodes.iter().filter_map(|node| node.extensions.instancing.as_ref());
    for pivots in batches.filter_map(|batch| document.accessors.get(*batch.attributes.get("TRANSLATION")?)) {
        total = total.saturating_add((pivots.count as u64).saturating_mul(INSTANCE_BYTES as u64));
    }
    if total > MAX_TIER_BYTES {
        let cause = format!("it loads and decodes to {total} bytes, over the limit of {MAX_TIER_BYTES}");
        return Err(Malformed(cause));
    }
    Ok(())
}

/// Each accessor as often as the reader decodes it: once for each primitive or node that names it.
fn decoded_accessors(document: &Document) -> impl Iterator<Item = usize> {
    let primitives = document.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let vertices = primitives.flat_map(|primitive| primitive.attributes.values().chain(&primitive.indices));
    let batches = document.nodes.iter().filter_map(|node| node.extensions.instancing.as_ref());
    let instances = batches.flat_map(|batch| batch.attributes.values());
    // Only `bundle.json` says which accessor is the ground, so take the largest that could be.
    let grounds = document.accessors.iter().enumerate().filter(|(_, accessor)| can_be_heights(accessor));
    let ground = grounds.max_by_key(|(_, accessor)| accessor.count).map(|(index, _)| index);
    vertices.chain(instances).copied().chain(ground)
}

pub(crate) fn can_be_heights(accessor: &Accessor) -> bool {
    accessor.component_type == Component::F32 && accessor.element == Element::Scalar
}

/// Every component becomes a float or a 32-bit index.
pub(crate) fn decoded_size(accessor: &Accessor) -> usize {
    accessor.count.saturating_mul(accessor.element.width() * size_of::<f32>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    fn refusal(mut gltf: Value) -> Option<String> {
        gltf["asset"] = json!({ "version": "2.0" });
        check(&serde_json::from_value(gltf).unwrap()).err().map(|cause| cause.0)
    }

    #[test]
    fn one_buffer_view_or_accessor_may_be_as_large_as_a_file_and_no_larger() {
        let documents = |bytes: usize| {
            let meshopt = json!({
                "buffer": 0, "byteLength": 1, "byteStride": 4, "count": bytes / 4, "mode": "ATTRIBUTES",
            });
            let extensions = json!({ "EXT_meshopt_compression": meshopt });
            [
                json!({ "buffers": [{ "uri": "a.bin", "byteLength": bytes }] }),
                json!({ "bufferViews": [{ "buffer": 0, "byteLength": 1, "extensions": extensions }] }),
                json!({ "accessors": [{ "componentType": 5126, "type": "SCALAR", "count": bytes / 4 }] }),
            ]
        };
        assert_eq!(documents(MAX_FILE_BYTES).map(refusal), [None, None, None]);
        let refusals = documents(MAX_FILE_BYTES + 4).map(refusal);
        for (cause, item) in refusals.into_iter().zip(["buffer 0", "buffer view 0", "accessor 0"]) {
            assert!(cause.unwrap().starts_with(item));
        }
    }

    #[test]
    fn shared_data_counts_each_time_that_it_is_decoded() {
        // As floats these are 384 MiB, and as instances 2 GiB more.
        let accessors = json!([{ "componentType": 5120, "type": "VEC3", "count": 1 << 25 }]);
        let mesh = json!({ "primitives": [{ "attributes": { "POSITION": 0 } }] });
        let node =
            json!({ "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } } });
        for (list, item, most) in [("meshes", mesh, 10), ("nodes", node, 1)] {
            let with = |count| refusal(json!({ "accessors": accessors, list: vec![&item; count] }));
            assert_eq!(with(most), None);
            assert!(with(most + 1).unwrap().contains("over the limit of 4294967296"));
        }
    }
}
