//! The surface of one water in one tier, and the glTF mesh and material that it becomes.

use crate::bounds::{Sweep, enclose};
use crate::quantizer::Quantizer;
use crate::{Batch, BatchContent, TierBatches};
use bake_build::{Action, Context, Result, Stored};
use bake_bundle::gltf::{self, AlphaMode, Component, Mode};
use bake_bundle::stream::{Encoding, Geometry, Stream};
use bake_bundle::water::{ATTRIBUTE, Water};
use bake_import::model::Material;
use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Sheet {
    #[serde(with = "bake_build::pod")]
    pub vertices: Vec<Vertex>,
    #[serde(with = "bake_build::pod")]
    pub indices: Vec<u32>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: DVec3,
    pub normal: DVec3,
    /// Where U grows. V grows along `across x normal`.
    pub across: DVec3,
    pub uv: DVec2,
    /// See [`ATTRIBUTE`].
    pub water: [f64; 4],
}

#[derive(Serialize, Deserialize)]
pub struct MeshWaters {
    /// Each with its name, and its sheet in each tier.
    pub waters: Vec<(String, Water, Vec<Stored<Sheet>>)>,
    pub tiers: usize,
    pub encoding: Encoding,
}

impl Action for MeshWaters {
    const STAGE: &'static str = "water";
    type Output = Stored<TierBatches>;

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let mut tiers = vec![Vec::new(); self.tiers];
        for (name, look, sheets) in &self.waters {
            for (batches, &sheet) in tiers.iter_mut().zip(sheets) {
                batches.extend(context.load(sheet)?.batch(name, look, self.encoding));
            }
        }
        context.put(tiers)
    }
}

impl Sheet {
    /// None if it has no triangles.
    fn batch(&self, name: &str, look: &Water, encoding: Encoding) -> Option<Batch> {
        let grid = Quantizer::MILLIMETRE;
        let positions =
            self.vertices.iter().map(|vertex| vertex.position.map(|value| grid.snap(value)).as_vec3());
        let positions = Some(Vec::from_iter(positions)).filter(|_| !self.indices.is_empty())?;
        let tangents = self.each(|vertex| vertex.across.as_vec3().extend(1.0).to_array());
        let water = self.each(|vertex| vertex.water.map(|value| value as f32));
        let colors: Vec<f32> =
            water.as_chunks().0.iter().flat_map(|&water| look.plain_color(water)).collect();
        let attributes = [
            ("POSITION", grid.store(encoding, &positions)),
            (
                "NORMAL",
                Stream::directions(encoding, &self.each(|vertex| vertex.normal.as_vec3().to_array()), 3),
            ),
            ("TANGENT", Stream::directions(encoding, &tangents, 4)),
            (
                "TEXCOORD_0",
                Stream::on_grid(encoding, &self.each(|vertex| vertex.uv.as_vec2().to_array()), &[-10; 2]),
            ),
            ("COLOR_0", Stream::unorm(encoding, &colors, 4, Component::U8)),
            (ATTRIBUTE, Stream::on_grid(encoding, &water, &[-8; 4])),
        ];
        let geometry = Geometry {
            mode: Mode::Triangles,
            attributes: attributes.into_iter().map(|(name, stream)| (name.into(), stream)).collect(),
            indices: Stream::indices(encoding, &self.indices, positions.len(), Mode::Triangles),
        };
        Some(Batch {
            name: name.into(),
            bounds: enclose(DVec3::ZERO, positions.len(), |i| [Sweep::point(positions[i])]),
            count: 0,
            discs: Vec::new(),
            colliders: 0,
            content: BatchContent::Water { geometry },
        })
    }

    fn each<const N: usize>(&self, value: impl Fn(&Vertex) -> [f32; N]) -> Vec<f32> {
        self.vertices.iter().flat_map(value).collect()
    }
}

/// For a loader that knows nothing of water: glossy, and coloured and made clear by its vertices.
pub fn material(name: &str, look: &Water) -> Material {
    let roughness = 0.05 + 0.25 * f64::from(look.waves);
    let pbr =
        gltf::Pbr { metallic_factor: Some(0.0), roughness_factor: Some(roughness), ..Default::default() };
    let (name, alpha_mode) = (Some(name.into()), AlphaMode::Blend);
    Material {
        gltf: gltf::Material { name, pbr, alpha_mode, double_sided: true, ..Default::default() },
        ..Default::default()
    }
}
