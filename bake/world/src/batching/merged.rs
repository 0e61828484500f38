//! Far trees become one mesh of billboards, at 124 bytes a tree.

use crate::bounds::{Sweep, enclose};
use crate::quantizer::Quantizer;
use crate::{Batch, BatchContent};
use bake_bundle::billboard::{QUAD_INDICES, Quad, TREE_ATTRIBUTE, instance_scale, instance_yaw};
use bake_bundle::gltf::{Component, Mode};
use bake_bundle::reader::Instance;
use bake_bundle::stream::{Encoding, Geometry, Stream};
use bake_bundle::wind::Wind;
use bake_plant::library::Billboard;
use bytemuck::cast_slice;
use glam::{Vec2, Vec3};

pub struct FarTree<'a> {
    pub instance: Instance,
    pub billboard: &'a Billboard,
    pub view: &'a Quad,
}

/// `trees` are of one atlas, and there is at least one. `growths` is what thinning can do to their scale.
pub fn merge(
    name: &str,
    trees: &[FarTree],
    encoding: Encoding,
    wind: Option<Wind>,
    growths: &[Vec3],
) -> Batch {
    let grid = Quantizer::MILLIMETRE;
    let (translation, pivots) = grid.split(trees.iter().map(|tree| tree.instance.pivot));
    let positions: Vec<[Vec3; 4]> = pivots.iter().map(|&pivot| [pivot; 4]).collect();
    let uvs: Vec<[Vec2; 4]> = trees.iter().map(|tree| tree.view.uvs).collect();
    let looks: Vec<[[f32; 4]; 4]> = trees.iter().map(|tree| [tint_and_yaw(&tree.instance); 4]).collect();
    let indices: Vec<[u32; 6]> = (0..trees.len() as u32).map(|i| QUAD_INDICES.map(|k| 4 * i + k)).collect();
    let offsets = offsets(trees, encoding);

    let as_written = offsets.decode();
    let as_written: &[[Vec2; 4]] = cast_slice(&as_written);
    let bounds = enclose(translation, trees.len(), |i| {
        let quad = Quad { offsets: as_written[i], uvs: uvs[i] };
        let (pivot, weights) = (pivots[i], trees[i].billboard.weights);
        growths
            .iter()
            .flat_map(move |&growth| Sweep::quad(pivot, &quad, instance_scale(growth), weights, wind))
    });
    let attributes = [
        ("POSITION", grid.store(encoding, positions.as_flattened())),
        ("TEXCOORD_0", Stream::unorm(encoding, cast_slice(&uvs), 2, Component::U16)),
        ("TEXCOORD_1", offsets),
        (TREE_ATTRIBUTE, Stream::unorm(encoding, cast_slice(&looks), 4, Component::U8)),
    ];
    let geometry = Geometry {
        mode: Mode::Triangles,
        attributes: attributes.into_iter().map(|(name, stream)| (name.into(), stream)).collect(),
        indices: Stream::indices(encoding, indices.as_flattened(), 4 * trees.len(), Mode::Triangles),
    };
    let content = BatchContent::Billboards { atlas: trees[0].billboard.atlas.clone(), translation, geometry };
    Batch { name: name.into(), bounds, count: trees.len() as u32, discs: Vec::new(), colliders: 0, content }
}

/// Kept to 1/8000 of the smallest tree.
fn offsets(trees: &[FarTree], encoding: Encoding) -> Stream {
    let scaled =
        |tree: &FarTree| tree.view.offsets.map(|offset| offset * instance_scale(tree.instance.scale));
    let offsets: Vec<[Vec2; 4]> = trees.iter().map(scaled).collect();
    let smallest = offsets.iter().map(|quad| (quad[2] - quad[0]).max_element()).fold(f32::MAX, f32::min);
    Stream::on_grid(encoding, cast_slice(&offsets), &[bake_bundle::stream::grid_exponent(smallest); 2])
}

fn tint_and_yaw(instance: &Instance) -> [f32; 4] {
    let turns = instance_yaw(instance.rotation);
    instance.tint.extend(if turns < 0.0 { turns + 1.0 } else { turns }).into()
}
