//! A decoded glTF of a bundle.

use crate::accessor::{AttributeLayout, Format};
use crate::billboard::{self, Eye, TREE_ATTRIBUTE};
use crate::extras::{Keyword, MaterialExtras, NodeExtras};
use crate::gltf::{self, Mode};
use crate::ground::Ground;
use crate::index::{TERRAIN, Tier};
use crate::water::WATER;
use crate::wind::{Moment, WEIGHTS_ATTRIBUTE, Weights, Wind, WindClass};
use crate::{Bounds, PipelineKey};
use glam::{DVec3, Quat, Vec2, Vec3};
use std::collections::BTreeMap;

/// A tier, or the material representatives. Meshes, materials and textures keep their glTF indices.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub batches: Vec<Batch>,
    /// What the plants of ground cover are copies of. They are not drawn themselves; see [`crate::cover`].
    pub cover_models: Vec<Batch>,
    /// A mesh that no batch uses is left empty.
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub textures: Vec<Texture>,
    /// Absent without terrain.
    pub ground: Option<Ground>,
}

impl Scene {
    /// Moves the models of the tier's covers from its batches to [`Self::cover_models`].
    pub(crate) fn set_covers_aside(&mut self, tier: &Tier) {
        let is_cover = |batch: &mut Batch| tier.covers.contains_key(&batch.extras.layer);
        self.cover_models.extend(self.batches.extract_if(.., is_cover));
    }

    /// The terrain's material and its grounds, if it is painted.
    pub fn paint(&self) -> Option<(&Material, &crate::paint::Paint)> {
        self.materials.iter().find_map(|material| Some((material, material.extras.paint.as_ref()?)))
    }

    /// The box of a mesh around its pivot, without wind, and with billboards at every yaw.
    pub fn extent(&self, mesh: &Mesh) -> Bounds {
        Bounds::around(mesh.primitives.iter().flat_map(|primitive| {
            let offsets = self.billboard_offsets(primitive);
            primitive.positions().iter().enumerate().flat_map(move |(index, &position)| {
                let Vec2 { x, y } = offsets.map(|offsets| offsets[index]).unwrap_or_default();
                [position + Vec3::new(x, y, x), position + Vec3::new(-x, y, -x)]
            })
        }))
    }

    /// The pipeline that draws a primitive of one of `batch`'s meshes.
    pub fn pipeline_key(&self, batch: &Batch, primitive: &Primitive) -> PipelineKey {
        PipelineKey {
            keywords: self.materials[primitive.material].extras.keywords.clone(),
            mode: primitive.mode,
            vertices: primitive.layout(),
            instances: batch.instance_layout.clone(),
        }
    }

    /// Each vertex's metres right of and above its pivot, if `primitive` is a billboard.
    pub fn billboard_offsets<'a>(&self, primitive: &'a Primitive) -> Option<&'a [Vec2]> {
        primitive
            .uvs(1)
            .filter(|_| self.materials[primitive.material].extras.keywords.has(Keyword::BILLBOARD))
    }

    /// What gives a vertex's pivot less the instance's, and its offset from there in world space, without wind.
    /// Billboards turn toward `eye`.
    pub fn pose<'a>(
        &'a self,
        primitive: &'a Primitive,
        instance: Instance,
        eye: Eye,
    ) -> impl Fn(usize) -> (Vec3, Vec3) + use<'a> {
        let (positions, corners) = (primitive.positions(), self.billboard_offsets(primitive));
        let (trees, impostor) =
            (primitive.attribute::<4>(TREE_ATTRIBUTE), &self.materials[primitive.material].extras.impostor);
        move |vertex| {
            let offset = instance.offset(positions[vertex]);
            let Some(corner) = corners.map(|corners| corners[vertex]) else {
                return (Vec3::ZERO, offset);
            };
            let pivot = instance.pivot.as_vec3() + offset;
            let Some(impostor) = impostor else {
                return (
                    offset,
                    billboard::expand(&eye, pivot, corner * billboard::instance_scale(instance.scale)),
                );
            };
            let (side, own_scale) = impostor.side_and_scale(corner);
            let yaw =
                Quat::from_rotation_y(trees.map_or(0.0, |trees| trees[vertex][3]) * std::f32::consts::TAU);
            let (rotation, scale) = (instance.rotation * yaw, instance.scale * own_scale);
            let own_eye = rotation.inverse() * (eye.position.truncate() - pivot * eye.position.w) / scale;
            let corner = impostor.corner(impostor.toward(own_eye.extend(eye.position.w)), side);
            (offset, rotation * (scale * corner))
        }
    }

    /// What gives a vertex's wind weights and its height before any scale, if `primitive` has weights.
    pub fn wind_weights<'a>(
        &self,
        primitive: &'a Primitive,
    ) -> Option<impl Fn(usize) -> (Weights, f32) + use<'a>> {
        let extras = &self.materials[primitive.material].extras;
        let (own, shared) =
            (primitive.attribute::<4>(WEIGHTS_ATTRIBUTE), extras.wind_weights.unwrap_or_default());
        let (positions, corners) = (primitive.positions(), self.billboard_offsets(primitive));
        extras.keywords.has(Keyword::WIND_WEIGHTS).then_some(move |vertex: usize| match corners {
            Some(corners) => (shared, corners[vertex].y),
            None => (own.map_or(shared, |own| Weights::from_normalized(own[vertex])), positions[vertex].y),
        })
    }

    /// What gives how far the wind moves a vertex of `primitive` on `instance`, from the vertex's index, its pivot
    /// and its offset from that in world space.
    pub fn sway<'a>(
        &self,
        primitive: &'a Primitive,
        instance: &Instance,
        wind: Wind,
        moment: Moment,
    ) -> impl Fn(usize, Vec3, Vec3) -> Vec3 + use<'a> {
        let class = self.materials[primitive.material].extras.keywords.wind_class();
        let (weights, scale) = (self.wind_weights(primitive), instance.scale.y);
        let is_impostor = self.materials[primitive.material].extras.impostor.is_some();
        move |vertex, pivot, offset| match weights.as_ref().map(|weights| weights(vertex)) {
            Some((weights, _)) if is_impostor => wind.bend(weights, moment, pivot, offset, offset.y),
            Some((weights, height)) => wind.bend(weights, moment, pivot, offset, height * scale),
            None if class == WindClass::Still => Vec3::ZERO,
            None => wind.sway(class, moment, pivot, offset),
        }
    }
}

/// What a batch draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BatchKind {
    /// A cell of the terrain.
    Ground,
    /// Far trees in one mesh, which the vertex shader thins: tree `i` is vertices `4 i` to `4 i + 3`.
    MergedBillboards { trees: u32 },
    /// Instances of a variant.
    Meshes,
    /// A lake or a river. It is drawn itself in a world of tiles too.
    Water,
}

impl BatchKind {
    pub(super) fn of(extras: &NodeExtras) -> Self {
        match extras.billboards {
            Some(trees) => Self::MergedBillboards { trees },
            None if extras.variant == TERRAIN => Self::Ground,
            None if extras.variant == WATER => Self::Water,
            None => Self::Meshes,
        }
    }
}

/// One mesh and its LODs, at one or more places.
///
/// It is one node, except in a thinned layer of plain geometry. There [`super::Bundle::scene`] makes one batch
/// of the nodes that share a mesh, with the name of the first and bounds around them all.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    pub name: String,
    pub kind: BatchKind,
    pub extras: NodeExtras,
    /// LOD 0, in [`Scene::meshes`].
    pub mesh: usize,
    /// A node without instancing gives one, with its own transform. An instance's place here is its index for
    /// [`crate::index::Layer::keeps`].
    pub instances: Vec<Instance>,
    /// Empty for a node without instancing.
    pub instance_layout: AttributeLayout,
}

impl Batch {
    /// The mesh of each LOD, from LOD 0.
    pub fn meshes(&self) -> impl Iterator<Item = usize> {
        [self.mesh].into_iter().chain(self.extras.lods.iter().map(|lod| lod.mesh))
    }

    /// The LOD at a [`crate::detail::unscaled`] distance from the camera, for a renderer that does not fade.
    pub fn lod_at(&self, distance: f32) -> usize {
        self.extras.lods.partition_point(|lod| lod.distance <= distance)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    /// In world space, the node's translation included.
    pub pivot: DVec3,
    pub rotation: Quat,
    pub scale: Vec3,
    /// Linear; white where the layer has no tint.
    pub tint: Vec3,
}

impl Instance {
    pub const IDENTITY: Self =
        Self { pivot: DVec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE, tint: Vec3::ONE };

    /// A vertex less the pivot, in world space.
    pub fn offset(&self, position: Vec3) -> Vec3 {
        self.rotation * (self.scale * position)
    }

    /// A vertex in world space, without wind.
    pub fn place(&self, position: Vec3) -> DVec3 {
        self.pivot + self.offset(position).as_dvec3()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub name: String,
    pub primitives: Vec<Primitive>,
}

impl Mesh {
    pub fn triangles(&self) -> u64 {
        self.primitives.iter().map(Primitive::triangles).sum()
    }
}

/// One draw. Its attributes all have the same number of elements.
#[derive(Clone, Debug, PartialEq)]
pub struct Primitive {
    /// Triangles, lines or points.
    pub mode: Mode,
    /// In [`Scene::materials`].
    pub material: usize,
    pub attributes: BTreeMap<String, Attribute>,
    pub indices: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    /// How the file stores it.
    pub format: Format,
    /// The components in order, with normalized integers scaled to 0..1 or -1..1.
    pub values: Vec<f32>,
}

impl Primitive {
    /// In metres around the pivot.
    pub fn positions(&self) -> &[Vec3] {
        bytemuck::cast_slice(self.attribute::<3>("POSITION").unwrap_or_default())
    }

    /// Absent where faces are flat.
    pub fn normals(&self) -> Option<&[Vec3]> {
        self.attribute::<3>("NORMAL").map(bytemuck::cast_slice)
    }

    pub fn uvs(&self, set: usize) -> Option<&[Vec2]> {
        self.attribute::<2>(&format!("TEXCOORD_{set}")).map(bytemuck::cast_slice)
    }

    /// The elements of an attribute, if it is there and has `N` components.
    pub fn attribute<const N: usize>(&self, name: &str) -> Option<&[[f32; N]]> {
        let attribute = self.attributes.get(name).filter(|found| found.format.element.width() == N)?;
        Some(attribute.values.as_chunks().0)
    }

    pub fn layout(&self) -> AttributeLayout {
        self.attributes.iter().map(|(name, attribute)| (name.clone(), attribute.format)).collect()
    }

    pub fn triangles(&self) -> u64 {
        if self.mode == Mode::Triangles { self.indices.len() as u64 / 3 } else { 0 }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// `pack/name`.
    pub name: String,
    /// Its slots index [`Scene::textures`].
    pub gltf: gltf::Material,
    pub extras: MaterialExtras,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// A KTX2 or PNG file, for [`super::Bundle::read`].
    pub uri: String,
    pub sampler: gltf::Sampler,
}
