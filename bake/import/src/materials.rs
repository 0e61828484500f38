//! Finishes the materials of a file: converts, applies the manifest's settings, mends and checks them.

use super::assign::{Assigned, Assignment};
use super::scene::SourceMesh;
use super::{specular, tangents};
use crate::model::{Attribute, Image, Material, Pixels, Primitive, Texture};
use bake_build::{Error, Result, hash_value};
use bake_bundle::gltf::{self, AlphaMode, Mode, TextureInfo};
use std::collections::HashMap;
use std::sync::Arc;

pub const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";

/// A material as its file has it.
#[derive(Clone, Default)]
pub struct SourceMaterial {
    /// It has a name, and each slot's `index` is into `textures`.
    pub gltf: gltf::Material,
    /// A texture that cannot be read is a fault only if it is still in use at the end.
    pub textures: Vec<Result<Texture>>,
}

impl SourceMaterial {
    pub fn named(name: &str) -> Self {
        Self { gltf: gltf::Material { name: Some(name.into()), ..Default::default() }, textures: Vec::new() }
    }

    /// Adds a texture, and returns a slot that samples it.
    pub fn slot(&mut self, image: Result<Image>) -> Option<TextureInfo> {
        self.textures.push(image.map(|image| Texture { image, sampler: Default::default() }));
        Some(TextureInfo { index: self.textures.len() - 1, ..Default::default() })
    }

    /// Takes the base colour's alpha from another picture.
    pub fn set_opacity(&mut self, opacity: Result<Image>) {
        let masked = |color: Option<Image>| {
            let opacity = opacity?;
            let mut image = color.clone().unwrap_or_else(|| opacity.clone());
            let color = color.map(|color| Box::new(color.pixels));
            image.pixels = Pixels::Masked { color, opacity: Box::new(opacity.pixels) };
            Ok(image)
        };
        match self.gltf.pbr.base_color_texture.as_ref().map(|slot| &mut self.textures[slot.index]) {
            Some(color) => {
                *color = color.clone().and_then(|t| Ok(Texture { image: masked(Some(t.image))?, ..t }))
            }
            None => self.gltf.pbr.base_color_texture = self.slot(masked(None)),
        }
    }
}

/// The finished `drafts`, in their order. Where two are equal, `meshes` are pointed at the first.
pub fn finish(
    drafts: Vec<SourceMaterial>,
    meshes: &mut [SourceMesh],
    assigned: &Assigned,
    keep_blend: bool,
) -> Result<Vec<Arc<Material>>> {
    let materials = Error::gather(drafts.into_iter().map(|draft| {
        let name = draft.gltf.name.clone().unwrap_or_default();
        let material = material(draft, assigned.to(&name), keep_blend);
        material.map_err(|error| error.item(format!("material `{name}`")))
    }))?;
    let mut known = HashMap::new();
    let first_equal = |(index, material): (usize, &Material)| {
        let identity =
            (hash_value(&material.appearance()), material.gltf.name.clone(), material.gltf.extras.clone());
        *known.entry(identity).or_insert(index)
    };
    let first: Vec<usize> = materials.iter().enumerate().map(first_equal).collect();
    let needs: Vec<Needs> = materials.iter().map(|material| Needs::of(&material.gltf)).collect();

    for SourceMesh { name, mesh, .. } in meshes {
        for primitive in &mut Arc::make_mut(mesh).primitives {
            primitive.material = first[primitive.material];
            for index in Vec::from_iter(primitive.materials()) {
                let material = &materials[index];
                needs[index].meet(primitive).map_err(|set| {
                    let material = material.gltf.name.as_deref().unwrap_or_default();
                    Error::new(format!(
                        "mesh `{name}` has no `TEXCOORD_{set}`, but material `{material}` samples it"
                    ))
                    .hint("export the mesh with that UV set, or remove the texture from the material")
                })?;
            }
        }
    }
    Ok(materials.into_iter().map(Arc::new).collect())
}

/// What a material asks of the vertices that it is drawn on.
struct Needs {
    last_uv_set: Option<usize>,
    tangents_from: Option<usize>,
}

impl Needs {
    fn of(material: &gltf::Material) -> Self {
        let last_uv_set = material.textures().iter().map(|(_, slot)| slot.mapping().0).max();
        Self { last_uv_set, tangents_from: tangents::needed_by(material) }
    }

    /// Adds what can be made, or returns the UV set that is missing.
    fn meet(&self, primitive: &mut Primitive) -> Result<(), usize> {
        match self.last_uv_set.filter(|&set| primitive.uvs(set).is_none()) {
            // A loose edge or point has its mesh's material, and never has UVs.
            Some(0) if primitive.mode != Mode::Triangles => {
                let uvs = Attribute::neutral("TEXCOORD_0", 2, primitive.positions.len());
                primitive.attributes.insert("TEXCOORD_0".into(), uvs);
            }
            Some(set) => return Err(set),
            None => {}
        }
        self.tangents_from.into_iter().for_each(|set| tangents::add(primitive, set));
        Ok(())
    }
}

fn material(
    mut draft: SourceMaterial,
    assignment: Option<&Assignment>,
    keep_blend: bool,
) -> Result<Material> {
    specular::convert(&mut draft)?;
    assignment.inspect(|assignment| assignment.apply(&mut draft));
    let (mut gltf, mut textures) = (draft.gltf, Vec::new());
    gltf.visit_textures(|_, slot| {
        textures.push(bake_bundle::item(&draft.textures, slot.index, "texture")?.clone()?);
        slot.index = textures.len() - 1;
        Ok::<_, Error>(())
    })?;
    bring_into_range(&mut gltf);
    let transmits = gltf.extensions.get("KHR_materials_transmission").is_some_and(|transmission| {
        transmission["transmissionFactor"].as_f64().is_some_and(|factor| factor > 0.0)
    });
    let may_be_cutout =
        gltf.alpha_mode == AlphaMode::Blend && gltf.base_color()[3] > 0.99 && !transmits && !keep_blend;
    Ok(Material { gltf, textures, may_be_cutout, ..Default::default() })
}

/// Exporters write factors a little, or a lot, outside what glTF allows.
fn bring_into_range(material: &mut gltf::Material) {
    let brightest = material.emissive_factor.into_iter().fold(0.0, f64::max);
    if brightest > 1.0 {
        brighten(material, brightest);
        material.emissive_factor = material.emissive_factor.map(|channel| channel / brightest);
    }
    let pbr = &mut material.pbr;
    let colors = pbr.base_color_factor.iter_mut().flatten().chain(&mut material.emissive_factor);
    let strength = material.occlusion_texture.iter_mut().flat_map(|slot| &mut slot.strength);
    for share in colors.chain(&mut pbr.metallic_factor).chain(&mut pbr.roughness_factor).chain(strength) {
        *share = share.clamp(0.0, 1.0);
    }
    let cutoff = material.alpha_cutoff.filter(|_| material.alpha_mode == AlphaMode::Mask);
    material.alpha_cutoff = cutoff.map(|cutoff| cutoff.max(0.0));
}

/// Multiplies the strength of a material's emission.
pub fn brighten(material: &mut gltf::Material, factor: f64) {
    let extension = material.extensions.entry(EMISSIVE_STRENGTH).or_insert_with(|| serde_json::json!({}));
    let strength = extension["emissiveStrength"].as_f64().unwrap_or(1.0);
    extension["emissiveStrength"] = (strength * factor).min(f32::MAX.into()).into();
}
