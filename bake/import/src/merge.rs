//! Makes a variant: moves its parts into its own space, and merges those that share a material.

use super::chains::Chain;
use super::plants::FARTHEST;
use super::shapes::{MeshUse, SourcePlant};
use super::{foot, limits, pivot};
use crate::extras::add_extras;
use crate::model::{Attribute, InSource, Material, Mesh, Primitive, Variant};
use bake_build::{Context, Error, Result};
use glam::{DAffine3, DMat3, DVec3};
use std::collections::HashMap;
use std::sync::Arc;

/// A variant whose finest mesh is in the store already, so that a pack's meshes are never all in memory.
pub struct Merger {
    variant: Variant,
    pivot: DVec3,
    /// The parts that belong to every level of detail, in the variant's space.
    common: Vec<MeshUse>,
    palette: Palette,
}

impl Merger {
    /// Takes the parts out of `finest`.
    pub fn begin(context: &Context, finest: &mut SourcePlant) -> Result<Self> {
        let pivot = pivot::find(finest);
        let to_world = DAffine3::from_mat3_translation(finest.straighten.inverse(), pivot);
        let mut placements = std::mem::take(&mut finest.repeats);
        placements.iter_mut().for_each(|repeat| *repeat *= to_world);
        if !placements.iter().all(|placement| placement.abs_diff_eq(DAffine3::ZERO, 2.0 * limits::REACH)) {
            let cause = format!("the copies of `{}` differ too much in scale", finest.name);
            return Err(Error::new(cause).file(&finest.file).hint("check the scale of their nodes"));
        }
        let parts = around(pivot, finest.straighten, std::mem::take(&mut finest.parts));
        let meshes = parts.iter().map(|part| (part.bounds, part.transform)).collect();
        let in_source = InSource { placements, tints: std::mem::take(&mut finest.tints), meshes };
        let common = parts.iter().filter(|part| part.is_common).cloned().collect();

        let mut palette = Palette::default();
        let mesh = mesh(parts, &mut palette);
        let variant = Variant {
            name: String::new(),
            aliases: Default::default(),
            groups: Default::default(),
            triangles: vec![mesh.triangles() as u64],
            extent: mesh.extent(),
            foot: foot::find(&mesh, &palette.materials),
            primitive_materials: mesh.primitives.iter().map(|primitive| primitive.material).collect(),
            lods: vec![context.put_from(mesh, &finest.blobs)?],
            materials: Vec::new(),
            survey: Default::default(),
            in_source: context.put_from(in_source, &finest.blobs)?,
            extras: finest.extras.take(),
        };
        Ok(Self { variant, pivot, common, palette })
    }
}

/// Adds a chain's coarser levels, and its name.
pub fn finish(
    context: &Context,
    Chain { mut finest, begun, coarser }: Chain<Option<Merger>>,
) -> Result<Variant> {
    let Merger { mut variant, pivot, common, mut palette } =
        begun.map_or_else(|| Merger::begin(context, &mut finest), Ok)?;
    for level in coarser {
        let mut parts = around(pivot + offset(&finest, &level), finest.straighten, level.parts);
        // A billboard shows the whole plant.
        parts.extend(common.iter().filter(|_| level.level != FARTHEST).cloned());
        let mesh = mesh(parts, &mut palette);
        variant.triangles.push(mesh.triangles() as u64);
        variant.lods.push(context.put_from(mesh, &level.blobs)?);
    }
    let SourcePlant { name, aliases, groups, .. } = finest;
    Ok(Variant { name, aliases, groups, materials: palette.materials, ..variant })
}

/// `parts` in the space of a variant whose pivot is at `pivot` in the world.
fn around(pivot: DVec3, straighten: DMat3, mut parts: Vec<MeshUse>) -> Vec<MeshUse> {
    let space = DAffine3::from_mat3(straighten) * DAffine3::from_translation(-pivot);
    parts.iter_mut().for_each(|part| part.transform = space * part.transform);
    parts
}

/// How far `coarser` stands from `finest`: levels lie in one spot, or side by side.
fn offset(finest: &SourcePlant, coarser: &SourcePlant) -> DVec3 {
    let by_boxes = coarser.bounds.center() - finest.bounds.center();
    let error = |offset: DVec3| (offset - by_boxes).with_y(0.0).length();
    let by_origins = coarser.origins[0] - finest.origins[0];
    match [by_origins, DVec3::ZERO]
        .into_iter()
        .find(|&offset| error(offset) <= 0.25 * finest.bounds.longest_side())
    {
        Some(offset) => offset,
        None => by_boxes.with_y(0.0),
    }
}

/// The materials that a variant uses.
#[derive(Default)]
struct Palette {
    materials: Vec<Arc<Material>>,
    /// By address.
    indices: HashMap<usize, usize>,
}

impl Palette {
    fn index(&mut self, material: &Arc<Material>) -> usize {
        *self.indices.entry(Arc::as_ptr(material).addr()).or_insert_with(|| {
            self.materials.push(material.clone());
            self.materials.len() - 1
        })
    }
}

fn mesh(parts: Vec<MeshUse>, palette: &mut Palette) -> Mesh {
    let (mut merged, mut slots) = (Mesh::default(), HashMap::new());
    for MeshUse { mesh, materials, transform, .. } in parts {
        let mesh = Arc::unwrap_or_clone(mesh);
        mesh.extras.iter().for_each(|extras| _ = add_extras(&mut merged.extras, extras));
        for mut primitive in mesh.primitives {
            primitive.place(transform);
            primitive.material = palette.index(&materials[primitive.material]);
            for (_, material) in &mut primitive.alternatives {
                *material = palette.index(&materials[*material]);
            }
            // No value of a normal or a tangent means the same as having none.
            let shading = ["NORMAL", "TANGENT"].map(|name| primitive.attributes.contains_key(name));
            let key = (primitive.material, primitive.mode, primitive.alternatives.clone(), shading);
            let slot = *slots.entry(key).or_insert(merged.primitives.len());
            match merged.primitives.get_mut(slot) {
                Some(earlier) => append(earlier, primitive),
                None => merged.primitives.push(primitive),
            }
        }
    }
    merged
}

fn append(to: &mut Primitive, mut more: Primitive) {
    let (before, added) = (to.positions.len(), more.positions.len());
    for (name, attribute) in &more.attributes {
        to.attributes
            .entry(name.clone())
            .or_insert_with(|| Attribute::neutral(name, attribute.width, before));
    }
    for (name, attribute) in &mut to.attributes {
        let mut tail =
            more.attributes.remove(name).unwrap_or_else(|| Attribute::neutral(name, attribute.width, added));
        tail.widen(name, attribute.width);
        attribute.widen(name, tail.width);
        attribute.values.append(&mut tail.values);
    }
    to.positions.append(&mut more.positions);
    to.indices.extend(more.indices.iter().map(|index| index + before as u32));
    more.extras.iter().for_each(|extras| _ = add_extras(&mut to.extras, extras));
}
