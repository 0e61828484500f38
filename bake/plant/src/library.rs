//! Baked variants with their materials, wind classes and billboards: all that a batch can draw.

use crate::atlas::{Atlas, Tree};
use crate::materials::{BakedMaterial, Materials};
use crate::mesh::{BakedMesh, Draw};
use crate::textures::Textures;
use crate::wind::{Motion, WindRule, billboard_weights};
use bake_build::Stored;
use bake_build::staging::MadeFrom;
use bake_bundle::billboard::{QUAD_INDICES, Quad};
use bake_bundle::extras::{Disc, Keyword, MaterialExtras, TintMask};
use bake_bundle::gltf::{Component, Mode};
use bake_bundle::index::Picture;
use bake_bundle::stream::{Encoding, Geometry, Stream};
use bake_bundle::water::{WATER, Water};
use bake_bundle::wind::{Weights, WindClass, WindKind};
use bake_bundle::{Hash, VariantId, index};
use bake_import::model::{Material, Variant};
use bytemuck::cast_slice;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Library {
    pub variants: BTreeMap<VariantId, BakedVariant>,
    pub materials: Materials,
    /// The material of billboards, by [`Billboard::atlas`].
    pub billboard_materials: BTreeMap<String, usize>,
    /// By the name of their water.
    pub water_materials: BTreeMap<String, usize>,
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
    /// The atlas, or the pack and variant of a rendered one: trees with the same one can share a batch.
    pub atlas: String,
    /// A far tree shows one of these; the last LOD of a mesh shows the first.
    pub views: Vec<Quad>,
    /// `None` if it is still.
    pub weights: Option<Weights>,
    /// Its quad then stands for the cylinder that holds it, which tilts with an instance.
    pub is_impostor: bool,
}

impl Billboard {
    /// In a loader that reads no weights, it leans as a trunk does.
    pub fn class(&self) -> WindClass {
        self.weights.map_or(WindClass::Still, |_| WindClass::Trunk)
    }
}

/// What the stages made of one variant of a pack.
pub struct StageResults<'a> {
    pub stored: Stored<BakedMesh>,
    pub mesh: &'a BakedMesh,
    pub billboard: Option<(&'a Atlas, Vec<Quad>)>,
    /// Where each level from 1 begins.
    pub distances: Vec<f32>,
    pub motion: &'a Motion,
    /// For each material: whether it takes no tint.
    pub untinted: &'a [bool],
    /// The share of its kind's lean that its top has.
    pub top_lean: f32,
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
        let StageResults { stored, mesh, billboard, distances, motion, untinted, top_lean } = results;
        let material = |(material, &is_untinted): (&Arc<Material>, &bool)| {
            let extras =
                MaterialExtras { tint_mask: is_untinted.then_some(TintMask::None), ..Default::default() };
            BakedMaterial::new(self.textures, id.pack(), material, extras)
        };
        let materials: Vec<_> = variant.materials.iter().zip(untinted).map(material).collect();
        let wind = motion.classes.clone();
        let mut draw = |draw: &Draw| self.with_materials(draw.clone(), &materials, wind[draw.material]);
        let mut lods: Vec<Vec<_>> =
            mesh.lods.iter().map(|draws| draws.iter().map(&mut draw).collect()).collect();

        let mut made_from = MadeFrom::from([stored.blob.hash]);
        let picture = billboard.as_ref().map(|(atlas, _)| atlas.picture);
        let billboard = billboard.map(|(atlas, views)| {
            let weights = motion.bending().map(|bending| billboard_weights(bending.kind, top_lean));
            let billboard = self.billboard(atlas, views, weights);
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
            ..describe(id, variant, motion)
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
        let kind = if self.wind.moves(&id) { WindKind::Tree } else { WindKind::None };
        let weights = (kind == WindKind::Tree).then(|| billboard_weights(kind, 1.0));
        let billboard = self.billboard(atlas, tree.views.clone(), weights);
        let material = &self.library.materials.all[self.library.billboard_materials[&billboard.atlas]];
        let [least, most] = tree.views[0].extent();
        let summary = index::Variant {
            size: (most - least).with_y(tree.height),
            triangles: vec![2],
            primitives: vec![index::PrimitiveSummary {
                material: material.name.clone(),
                wind: billboard.class(),
            }],
            wind: self.wind.blows().then_some(kind),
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
        let material = BakedMaterial::new(self.textures, owner, material, MaterialExtras::default());
        self.library.materials.add(&material, keyword)
    }

    pub fn add_water(&mut self, material: &Material, water: Water) {
        let extras = MaterialExtras { water: Some(water), ..Default::default() };
        let baked = BakedMaterial::new(self.textures, WATER, material, extras);
        let index = self.library.materials.add(&baked, [Keyword::WATER, Keyword::VERTEX_COLOR]);
        self.library.water_materials.insert(material.name().into(), index);
    }

    /// Points a draw at the library's materials, which have the keywords that it needs.
    fn with_materials(&mut self, mut draw: Draw, materials: &[BakedMaterial], wind: WindClass) -> Draw {
        let vertex_color = draw.geometry.attributes.contains_key("COLOR_0").then_some(Keyword::VERTEX_COLOR);
        let alternatives = draw.alternatives.iter_mut().map(|(_, material)| material);
        for material in [&mut draw.material].into_iter().chain(alternatives) {
            let keywords = wind_keywords(wind).chain(vertex_color.clone());
            *material = self.library.materials.add(&materials[*material], keywords);
        }
        draw
    }

    /// Billboards that move unlike a tree need a material, and so batches, of their own.
    fn billboard(&mut self, atlas: &Atlas, views: Vec<Quad>, weights: Option<Weights>) -> Billboard {
        let name = &atlas.name;
        let key = match weights {
            _ if atlas.picture == Picture::Rendered => format!("{name} ({})", atlas.trees[0].name),
            None if self.wind.blows() => format!("{name} (still)"),
            Some(own) if own != billboard_weights(WindKind::Tree, 1.0) => {
                format!("{name} (wind {}-{})", own.0[0], own.0[3])
            }
            _ => name.clone(),
        };
        let billboard =
            Billboard { atlas: key.clone(), views, weights, is_impostor: atlas.picture == Picture::Rendered };
        let Library { materials, billboard_materials, .. } = &mut self.library;
        billboard_materials.entry(key).or_insert_with(|| {
            let extras = MaterialExtras { wind_weights: weights, ..atlas.extras.clone() };
            let material = BakedMaterial::new(self.textures, name, &atlas.material, extras);
            materials.add(&material, wind_keywords(billboard.class()))
        });
        billboard
    }
}

/// All that sways has weights. Its class is for loaders that read none.
fn wind_keywords(class: WindClass) -> impl Iterator<Item = Keyword> {
    class.keyword().into_iter().flat_map(|keyword| [keyword, Keyword::WIND_WEIGHTS])
}

impl BakedVariant {
    /// Its LODs with the geometry that [`crate::mesh::Reshape`] gave. A billboard stays as it is.
    pub fn reshaped(&self, geometry: Vec<Geometry>) -> Vec<Vec<Draw>> {
        let mut lods = self.lods.clone();
        lods.iter_mut().flatten().zip(geometry).for_each(|(draw, geometry)| draw.geometry = geometry);
        lods
    }
}

/// What can be said of a variant before it is baked.
pub fn describe(id: &VariantId, variant: &Variant, motion: &Motion) -> index::Variant {
    let primitive = |&material: &usize| index::PrimitiveSummary {
        material: format!("{}/{}", id.pack(), variant.materials[material].name()),
        wind: motion.classes[material],
    };
    index::Variant {
        size: variant.extent.size(),
        triangles: variant.triangles.clone(),
        primitives: variant.primitive_materials.iter().map(primitive).collect(),
        wind: motion.kind,
        foot: variant.foot.clone(),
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
