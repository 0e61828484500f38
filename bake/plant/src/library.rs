//! Baked variants with their materials, wind classes and billboards: all that a batch can draw.

use crate::atlas::{Atlas, Tree};
use crate::materials::{BakedMaterial, Materials};
use crate::mesh::{BakedMesh, Draw};
use crate::textures::Textures;
use crate::wind::WindRule;
use bake_build::Stored;
use bake_build::staging::MadeFrom;
use bake_bundle::billboard::{QUAD_INDICES, Quad};
use bake_bundle::extras::{Disc, Keyword, MaterialExtras};
use bake_bundle::gltf::{Component, Mode};
use bake_bundle::stream::{Encoding, Geometry, Stream};
use bake_bundle::wind::WindClass;
use bake_bundle::{Hash, VariantId, index};
use bake_import::model::{Material, Variant};
use bytemuck::cast_slice;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Library {
    pub variants: BTreeMap<VariantId, BakedVariant>,
    pub materials: Materials,
    /// The material of billboards, by [`Billboard::atlas`].
    pub billboard_materials: BTreeMap<String, usize>,
}

/// A variant of a pack, or a tree of an atlas.
pub struct BakedVariant {
    pub geometry: VariantGeometry,
    /// From LOD 0, with indices into [`Materials::all`]; the last may be the billboard's quad. A tree of an atlas
    /// has none.
    pub lods: Vec<Vec<Draw>>,
    pub colliders: Vec<Disc>,
    pub node_extras: Option<Value>,
    pub mesh_extras: Option<Value>,
    /// What `bundle.json` says of it.
    pub summary: index::Variant,
    pub made_from: MadeFrom,
}

/// The side of a variant that placing it depends on. Materials are no part of it, so that a new texture does not
/// scatter a forest again.
#[derive(Clone, Serialize, Deserialize)]
pub struct VariantGeometry {
    pub mesh: Option<Stored<BakedMesh>>,
    /// For each of the mesh's materials.
    pub wind: Vec<WindClass>,
    pub billboard: Option<Billboard>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Billboard {
    /// The atlas, or the pack whose atlas was rendered: trees with the same one can share a batch.
    pub atlas: String,
    /// A far tree shows one of these; the last LOD of a mesh shows the first.
    pub views: Vec<Quad>,
    pub wind: WindClass,
}

/// What the stages made of one variant of a pack.
pub struct StageResults<'a> {
    pub stored: Stored<BakedMesh>,
    pub mesh: &'a BakedMesh,
    pub billboard: Option<(&'a Atlas, Vec<Quad>)>,
    /// Where each level from 1 begins.
    pub distances: Vec<f32>,
}

pub struct LibraryBuilder<'a> {
    textures: &'a Textures,
    wind: &'a WindRule,
    encoding: Encoding,
    pub library: Library,
}

impl<'a> LibraryBuilder<'a> {
    pub fn new(textures: &'a Textures, wind: &'a WindRule, encoding: Encoding) -> Self {
        Self { textures, wind, encoding, library: Library::default() }
    }

    pub fn add_variant(&mut self, id: &VariantId, variant: &Variant, results: StageResults) {
        let StageResults { stored, mesh, billboard, distances } = results;
        let materials: Vec<_> =
            variant.materials.iter().map(|material| self.material(id.pack(), material)).collect();
        let wind = self.wind.classes(id, variant);
        let mut draw = |draw: &Draw| self.with_materials(draw.clone(), &materials, wind[draw.material]);
        let mut lods: Vec<Vec<_>> =
            mesh.lods.iter().map(|draws| draws.iter().map(&mut draw).collect()).collect();

        let mut made_from = MadeFrom::from([stored.blob.hash]);
        let picture = billboard.as_ref().map(|(atlas, _)| atlas.picture);
        let billboard = billboard.map(|(atlas, views)| {
            let billboard = self.billboard(atlas, views, wind.contains(&WindClass::Foliage));
            let quad = quad_geometry(&billboard.views[0], self.encoding);
            lods.push(vec![Draw::new(quad, self.library.billboard_materials[&billboard.atlas])]);
            made_from.insert(atlas.color.hash);
            billboard
        });
        let streams = mesh.draws().flat_map(|draw| draw.geometry.streams());
        let summary = index::Variant {
            triangles: lods
                .iter()
                .map(|draws| draws.iter().map(|draw| draw.geometry.triangles()).sum())
                .collect(),
            distances,
            billboard: picture,
            geometry: Some(Hash::of_parts(streams.map(|stream| stream.hash))),
            ..describe(id, variant, &wind)
        };
        let baked = BakedVariant {
            geometry: VariantGeometry { mesh: Some(stored), wind, billboard },
            lods,
            colliders: mesh.colliders.clone(),
            node_extras: variant.extras.clone(),
            mesh_extras: mesh.extras.clone(),
            summary,
            made_from,
        };
        self.library.variants.insert(id.clone(), baked);
    }

    pub fn add_tree(&mut self, id: VariantId, atlas: &Atlas, tree: &Tree) {
        let billboard = self.billboard(atlas, tree.views.clone(), self.wind.moves(&id));
        let material = &self.library.materials.all[self.library.billboard_materials[&billboard.atlas]];
        let [least, most] = tree.views[0].extent();
        let summary = index::Variant {
            size: (most - least).with_y(tree.height),
            triangles: vec![2],
            primitives: vec![index::PrimitiveSummary {
                material: material.name.clone(),
                wind: billboard.wind,
            }],
            billboard: Some(atlas.picture),
            ..Default::default()
        };
        let baked = BakedVariant {
            geometry: VariantGeometry { mesh: None, wind: Vec::new(), billboard: Some(billboard) },
            lods: Vec::new(),
            colliders: Vec::new(),
            node_extras: None,
            mesh_extras: None,
            summary,
            made_from: [atlas.color.hash].into(),
        };
        self.library.variants.insert(id, baked);
    }

    /// Adds a material that no variant has, and returns its index.
    pub fn add_material(&mut self, owner: &str, material: &Material, keyword: Option<Keyword>) -> usize {
        let material = self.material(owner, material);
        self.library.materials.add(&material, keyword)
    }

    fn material(&self, owner: &str, material: &Material) -> BakedMaterial {
        BakedMaterial::new(self.textures, owner, material, MaterialExtras::default())
    }

    /// Points a draw at the library's materials, which have the keywords that it needs.
    fn with_materials(&mut self, mut draw: Draw, materials: &[BakedMaterial], wind: WindClass) -> Draw {
        let vertex_color = draw.geometry.attributes.contains_key("COLOR_0").then_some(Keyword::VERTEX_COLOR);
        let alternatives = draw.alternatives.iter_mut().map(|(_, material)| material);
        for material in [&mut draw.material].into_iter().chain(alternatives) {
            let keywords = wind.keyword().into_iter().chain(vertex_color.clone());
            *material = self.library.materials.add(&materials[*material], keywords);
        }
        draw
    }

    /// A billboard leans as a trunk does. Those that stay still need a material, and so batches, of their own.
    fn billboard(&mut self, atlas: &Atlas, views: Vec<Quad>, leans: bool) -> Billboard {
        let wind = if leans { WindClass::Trunk } else { WindClass::Still };
        let key =
            if leans || !self.wind.blows() { atlas.name.clone() } else { format!("{} (still)", atlas.name) };
        let Library { materials, billboard_materials, .. } = &mut self.library;
        billboard_materials.entry(key.clone()).or_insert_with(|| {
            let material =
                BakedMaterial::new(self.textures, &atlas.name, &atlas.material, atlas.extras.clone());
            materials.add(&material, wind.keyword())
        });
        Billboard { atlas: key, views, wind }
    }
}

impl BakedVariant {
    /// Its LODs with the geometry that [`crate::mesh::Reshape`] gave. A billboard stays as it is.
    pub fn reshaped(&self, geometry: Vec<Geometry>) -> Vec<Vec<Draw>> {
        let mut lods = self.lods.clone();
        lods.iter_mut().flatten().zip(geometry).for_each(|(draw, geometry)| draw.geometry = geometry);
        lods
    }
}

/// What can be said of a variant before it is baked. `wind` has the class of each of its materials.
pub fn describe(id: &VariantId, variant: &Variant, wind: &[WindClass]) -> index::Variant {
    let primitive = |&material: &usize| index::PrimitiveSummary {
        material: format!("{}/{}", id.pack(), variant.materials[material].name()),
        wind: wind[material],
    };
    index::Variant {
        size: variant.extent.size(),
        triangles: variant.triangles.clone(),
        primitives: variant.primitive_materials.iter().map(primitive).collect(),
        ..Default::default()
    }
}

/// The quad that all of a variant's instances share as their last LOD.
fn quad_geometry(quad: &Quad, encoding: Encoding) -> Geometry {
    let attributes = [
        ("POSITION", Stream::floats(encoding, &[0.0; 12], 3)),
        ("TEXCOORD_0", Stream::unorm(encoding, cast_slice(&quad.uvs), 2, Component::U16)),
        ("TEXCOORD_1", Stream::floats(encoding, cast_slice(&quad.offsets), 2)),
    ];
    Geometry {
        mode: Mode::Triangles,
        attributes: attributes.into_iter().map(|(name, stream)| (name.into(), stream)).collect(),
        indices: Stream::indices(encoding, &QUAD_INDICES, 4, Mode::Triangles),
    }
}
