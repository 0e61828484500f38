//! The action that takes hidden triangles out of a variant, parts its snow off, and greys its vertex colours.

use super::snow::Snow;
use super::tone::{brightness, eased, of_level};
use crate::model::pieces::Pieces;
use crate::model::{Mesh, Primitive};
use bake_build::{Action, Context, Result, Stored};
use bake_bundle::Aabb;
use glam::Vec3;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct DressMeshes {
    pub lods: Vec<Stored<Mesh>>,
    /// For each material.
    pub changes: Vec<Change>,
}

/// What becomes of one material's triangles.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Change {
    pub is_hidden: bool,
    /// The gain on the brightness of its vertex colours, which lose their hue.
    pub greyed: Option<f32>,
    pub snow: Option<Snow>,
    pub is_opaque: bool,
    /// Whether its vertex colours are colours.
    pub is_painted: bool,
    /// Whether it belongs to one of the artist's LODs alone, and still shows the plant as it was.
    pub is_stale: bool,
}

/// What a dressed variant's material was made from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// An index into the materials that the variant had.
    pub material: usize,
    pub is_snow: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct DressedMeshes {
    pub lods: Vec<Stored<Mesh>>,
    pub triangles: Vec<u64>,
    /// Of LOD 0: its box, and the material of each primitive.
    pub full: Option<(Aabb<Vec3>, Vec<usize>)>,
    pub origins: Vec<Origin>,
}

impl Action for DressMeshes {
    const STAGE: &'static str = "dress";
    type Output = DressedMeshes;

    fn run(&self, context: &Context) -> Result<DressedMeshes> {
        let mut dressed = DressedMeshes::default();
        for &stored in &self.lods {
            let mesh = context.load(stored)?;
            let is_stale = mesh.primitives.iter().any(|primitive| self.changes[primitive.material].is_stale);
            if is_stale && !dressed.lods.is_empty()
                || mesh.primitives.iter().all(|own| self.changes[own.material].is_hidden)
            {
                break;
            }
            let mesh =
                Mesh { primitives: self.dress(&mesh, &mut dressed.origins), extras: mesh.extras.clone() };
            let materials = mesh.primitives.iter().map(|primitive| primitive.material).collect();
            dressed.full.get_or_insert((mesh.extent(), materials));
            dressed.triangles.push(mesh.triangles() as u64);
            dressed.lods.push(context.put(mesh)?);
        }
        Ok(dressed)
    }
}

impl DressMeshes {
    /// Its primitives' materials are indices into `origins`, which gains those that it lacks.
    fn dress(&self, mesh: &Mesh, origins: &mut Vec<Origin>) -> Vec<Primitive> {
        let pieces =
            std::cell::LazyCell::new(|| Pieces::of(mesh, |material| self.changes[material].is_opaque));
        let mut number = |origin: Origin| {
            origins.extend(Some(origin).filter(|origin| !origins.contains(origin)));
            origins.iter().take_while(|&&known| known != origin).count()
        };
        let mut dressed = Vec::new();
        for (index, primitive) in mesh.primitives.iter().enumerate() {
            let Change { is_hidden, greyed, snow, is_opaque, is_painted, .. } =
                self.changes[primitive.material];
            let parts = match snow.filter(|_| primitive.triangles() > 0) {
                _ if is_hidden => continue,
                Some(snow) => {
                    snow.part(primitive, is_opaque, (&pieces, index), mesh.extent().longest_side()).into()
                }
                None => vec![primitive.clone()],
            };
            for (mut part, is_snow) in parts.into_iter().zip([false, true]) {
                if part.indices.is_empty() {
                    continue;
                }
                match greyed {
                    _ if is_snow && is_painted => grey(&mut part, |_| 1.0),
                    Some(gain) => grey(&mut part, |light| eased(gain * light)),
                    None => {}
                }
                part.alternatives.retain(|&(_, material)| !is_snow && !self.changes[material].is_hidden);
                part.material = number(Origin { material: part.material, is_snow });
                part.alternatives
                    .iter_mut()
                    .for_each(|(_, own)| *own = number(Origin { material: *own, is_snow }));
                dressed.push(part);
            }
        }
        dressed
    }
}

fn grey(primitive: &mut Primitive, curve: impl Fn(f32) -> f32) {
    let Some(colors) = primitive.attributes.get_mut("COLOR_0") else { return };
    for color in colors.values.chunks_exact_mut(colors.width) {
        let light = curve(of_level(brightness(Vec3::from_slice(color))));
        color[..3].fill(light);
    }
}
