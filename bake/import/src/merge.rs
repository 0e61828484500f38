//! Makes a variant: moves its parts into its own space, and merges those that share a material.

use super::chains::Chain;
use super::shapes::{Part, Shape};
use super::{limits, pivot};
use crate::model::{Attribute, Material, Mesh, Primitive, Variant};
use bake_build::{Error, Result};
use glam::{DAffine3, DVec3};
use serde_json::Value;
use std::collections::HashMap;
use std::sync::Arc;

pub fn variant(mut chain: Chain) -> Result<Variant> {
    let finest = &chain[0];
    let pivot = pivot::find(finest);
    let around = |pivot: DVec3| DAffine3::from_mat3(finest.straighten) * DAffine3::from_translation(-pivot);
    let to_world = DAffine3::from_mat3_translation(finest.straighten.inverse(), pivot);
    let mut variant = Variant {
        name: finest.name.clone(),
        aliases: finest.aliases.clone(),
        placements: finest.repeats.iter().map(|&repeat| repeat * to_world).collect(),
        tints: finest.tints.clone(),
        extras: finest.extras.clone(),
        files: chain.iter().map(|shape| shape.file.clone()).collect(),
        ..Variant::default()
    };
    if !variant.placements.iter().all(|placement| placement.abs_diff_eq(DAffine3::ZERO, 2.0 * limits::REACH))
    {
        let cause = format!("the copies of `{}` differ too much in scale", variant.name);
        return Err(Error::new(cause).file(&finest.file).hint("check the scale of their nodes"));
    }

    let spaces: Vec<_> = chain.iter().map(|shape| around(pivot + offset(finest, shape))).collect();
    for (shape, space) in chain.iter_mut().zip(spaces) {
        shape.parts.iter_mut().for_each(|part| part.transform = space * part.transform);
    }
    let source = |part: &Part| ([part.bounds.min, part.bounds.max], part.transform);
    variant.source_meshes = chain[0].parts.iter().map(source).collect();
    let common: Vec<Part> = chain[0].parts.iter().filter(|part| part.is_common).cloned().collect();
    let mut palette = Palette::default();
    for (level, mut shape) in chain.into_iter().enumerate() {
        if level > 0 {
            shape.parts.extend(common.iter().cloned());
        }
        variant.lods.push(mesh(shape.parts, &mut palette));
    }
    variant.materials = palette.materials;
    Ok(variant)
}

/// Adds the keys of `more` that `extras` lacks. False if something of `more` found no room.
pub fn add_extras(extras: &mut Option<Value>, more: &Value) -> bool {
    match (extras.get_or_insert_with(|| more.clone()), more) {
        (Value::Object(extras), Value::Object(more)) => {
            let kept = more
                .iter()
                .filter(|&(key, value)| extras.entry(key).or_insert_with(|| value.clone()) == value);
            kept.count() == more.len()
        }
        (extras, more) => extras == more,
    }
}

/// How far `coarser` stands from `finest`: levels lie in one spot, or side by side.
fn offset(finest: &Shape, coarser: &Shape) -> DVec3 {
    let by_boxes = coarser.bounds.center() - finest.bounds.center();
    let error = |offset: DVec3| (offset - by_boxes).with_y(0.0).length();
    let by_origins = coarser.origins[0] - finest.origins[0];
    match [by_origins, DVec3::ZERO].into_iter().find(|&offset| error(offset) <= 0.25 * finest.bounds.size()) {
        Some(offset) => offset,
        None => by_boxes.with_y(0.0),
    }
}

/// The materials that a variant uses.
#[derive(Default)]
struct Palette {
    materials: Vec<Arc<Material>>,
    indices: HashMap<*const Material, usize>,
}

impl Palette {
    fn index(&mut self, material: &Arc<Material>) -> usize {
        *self.indices.entry(Arc::as_ptr(material)).or_insert_with(|| {
            self.materials.push(material.clone());
            self.materials.len() - 1
        })
    }
}

fn mesh(parts: Vec<Part>, palette: &mut Palette) -> Mesh {
    let (mut merged, mut slots) = (Mesh::default(), HashMap::new());
    for Part { mesh, materials, transform, .. } in parts {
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
