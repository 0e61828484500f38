//! A baked variant with its materials, wind classes and billboard: all that a batch of it draws.

use super::{Art, BakedMaterial, Used, atlas_of, request, sway};
use crate::manifest::Manifest;
use bake_build::steps::Input;
use bake_bundle::billboard::{QUAD_INDICES, Quad};
use bake_bundle::extras::{Keyword, MaterialExtras};
use bake_bundle::gltf::{Component, Mode};
use bake_bundle::stream::{Encoding, Geometry, Stream};
use bake_bundle::wind::WindClass;
use bake_bundle::{Hash, index};
use bake_plant::atlas::{Atlas, Tree};
use bake_plant::mesh::{Baked, Part};
use bake_plant::shape::{Billboard, Shape};
use bytemuck::cast_slice;
use serde_json::Value;
use std::collections::BTreeMap;

pub struct Model {
    /// From LOD 0; the last may be the billboard's quad. A tree of an atlas has none.
    pub lods: Vec<Vec<Draw>>,
    pub node_extras: Option<Value>,
    pub mesh_extras: Option<Value>,
    /// What `bundle.json` says of it.
    pub summary: index::Variant,
}

/// One primitive. Materials are indices into [`super::Materials::all`].
#[derive(Clone)]
pub struct Draw {
    pub geometry: Geometry,
    pub material: usize,
    pub alternatives: Vec<(String, usize)>,
    pub extras: Option<Value>,
}

impl Draw {
    pub fn new(geometry: Geometry, material: usize) -> Self {
        Self { geometry, material, alternatives: Vec::new(), extras: None }
    }

    /// Its material and the alternatives to it.
    pub fn materials(&self) -> impl Iterator<Item = usize> {
        [self.material].into_iter().chain(self.alternatives.iter().map(|&(_, material)| material))
    }
}

pub(super) struct Builder<'a> {
    pub manifest: &'a Manifest,
    pub atlases: &'a BTreeMap<String, Atlas>,
    pub sway: sway::Rule<'a>,
    pub art: Art,
}

impl Builder<'_> {
    pub fn add_variant(&mut self, used: &Used, baked: Baked, origin: Input) {
        let Used { name, pack, variant, .. } = used;
        let resolve = |material: &std::sync::Arc<_>| {
            self.art.materials.resolve(&request(self.manifest, pack, material), MaterialExtras::default())
        };
        let materials: Vec<_> = variant.materials.iter().map(resolve).collect();
        let modes: Vec<_> = materials.iter().map(|m| (m.name.as_str(), m.gltf.alpha_mode)).collect();
        let classes = self.sway.classes(name, &modes);

        let positions = |part: &Part| (classes[part.material], part.geometry.attributes["POSITION"].clone());
        let parts: Vec<_> = baked.lods.iter().flatten().map(positions).collect();
        let describe = |part: &Part| index::PrimitiveSummary {
            material: materials[part.material].name.clone(),
            wind: classes[part.material],
        };
        let mut summary = index::Variant {
            size: baked.extent[1] - baked.extent[0],
            distances: baked.distances,
            primitives: baked.lods[0].iter().map(describe).collect(),
            geometry: Some(Hash::of_parts(
                baked.lods.iter().flatten().flat_map(|p| p.geometry.streams()).map(|s| s.hash),
            )),
            ..Default::default()
        };
        let mut draw = |part: Part| {
            let class = classes[part.material];
            self.draw(used, part, &materials, class)
        };
        let mut lods: Vec<Vec<_>> =
            baked.lods.into_iter().map(|parts| parts.into_iter().map(&mut draw).collect()).collect();

        let billboard = atlas_of(self.manifest, pack).map(|atlas| {
            let views = self.atlases[atlas].views_for(&variant.name, used.index, baked.extent[1].y);
            let billboard = self.billboard(atlas, views, classes.contains(&WindClass::Foliage));
            let quad = quad_geometry(&billboard.views[0], self.manifest.output.geometry);
            lods.push(vec![Draw::new(quad, self.art.far_materials[&billboard.atlas])]);
            summary.distances.push(baked.billboard_distance);
            summary.billboard = Some(self.atlases[atlas].picture);
            billboard
        });
        summary.triangles =
            lods.iter().map(|draws| draws.iter().map(|draw| draw.geometry.triangles()).sum()).collect();

        self.art.notes.extend(baked.notes.iter().map(|note| format!("variant `{name}`: {note}")));
        self.art.shapes.insert(name.clone(), shape(parts, billboard, baked.colliders, origin));
        let (node_extras, mesh_extras) = (variant.extras.clone(), variant.lods[0].extras.clone());
        self.art.models.insert(name.clone(), Model { lods, node_extras, mesh_extras, summary });
    }

    pub fn add_tree(&mut self, atlas: &str, tree: &Tree) {
        let name = format!("{atlas}/{}", tree.name);
        let billboard = self.billboard(atlas, tree.views.clone(), self.sway.moves(&name));
        let material = self.art.materials.all[self.art.far_materials[&billboard.atlas]].name.clone();
        let [least, most] = tree.views[0].extent();
        let summary = index::Variant {
            size: (most - least).with_y(tree.height),
            triangles: vec![2],
            primitives: vec![index::PrimitiveSummary { material, wind: billboard.wind }],
            billboard: Some(self.atlases[atlas].picture),
            ..Default::default()
        };
        let shape = shape(Vec::new(), Some(billboard), Vec::new(), self.atlases[atlas].material.input());
        self.art.shapes.insert(name.clone(), shape);
        self.art
            .models
            .insert(name, Model { lods: Vec::new(), node_extras: None, mesh_extras: None, summary });
    }

    fn draw(&mut self, used: &Used, part: Part, materials: &[BakedMaterial], class: WindClass) -> Draw {
        let Part { geometry, material, alternatives } = part;
        let vertex_color = geometry.attributes.contains_key("COLOR_0").then_some(Keyword::VERTEX_COLOR);
        let mut add = |index: usize| {
            self.art.materials.add(&materials[index], class.keyword().into_iter().chain(vertex_color.clone()))
        };
        let source = used.variant.lods[0]
            .primitives
            .iter()
            .find(|p| p.material == material && p.mode == geometry.mode);
        Draw {
            material: add(material),
            alternatives: alternatives.into_iter().map(|(name, index)| (name, add(index))).collect(),
            extras: source.and_then(|primitive| primitive.extras.clone()),
            geometry,
        }
    }

    /// A billboard leans as a trunk does. Those that stay still need a material, and so batches, of their own.
    fn billboard(&mut self, name: &str, views: Vec<Quad>, leans: bool) -> Billboard {
        let (atlas, wind) = (&self.atlases[name], if leans { WindClass::Trunk } else { WindClass::Still });
        let key = if leans || self.manifest.wind.is_none() { name.into() } else { format!("{name} (still)") };
        let material =
            self.art.materials.resolve(&request(self.manifest, name, &atlas.material), atlas.extras.clone());
        self.art.far_materials.insert(key.clone(), self.art.materials.add(&material, wind.keyword()));
        Billboard { atlas: key, views, wind }
    }
}

/// Keyed by content and not by the steps behind it, so that a new texture does not scatter a forest again.
fn shape(
    parts: Vec<(WindClass, Stream)>,
    billboard: Option<Billboard>,
    colliders: Vec<bake_bundle::extras::Disc>,
    origin: Input,
) -> Shape {
    let streams: Vec<_> = parts.iter().map(|(class, positions)| (class, positions.hash)).collect();
    let quads = billboard.as_ref().map(|billboard| (&billboard.atlas, &billboard.views, billboard.wind));
    let input = Input { files: origin.files, ..Input::value(&(streams, quads, &colliders)) };
    Shape { parts, billboard, colliders, input }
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
