//! Finishes the materials of a file: converts, applies the manifest's settings, mends and checks them.

use super::scene::SourceMesh;
use super::{specular, tangents};
use crate::model::{Attribute, Image, Material, Pixels, Primitive, Texture};
use crate::{ImportSettings, MaterialSettings};
use bake_build::{Context, Error, Result, hash_value};
use bake_bundle::gltf::{self, AlphaMode, Mode, TextureInfo};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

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
            let name = color.as_ref().unwrap_or(&opacity).name.clone();
            let color = color.map(|color| Box::new(color.pixels));
            Ok(Image::new(name, Pixels::Masked { color, opacity: Box::new(opacity.pixels) }))
        };
        match self.gltf.pbr.base_color_texture.as_ref().map(|slot| &mut self.textures[slot.index]) {
            Some(color) => {
                *color = color.clone().and_then(|t| Ok(Texture { image: masked(Some(t.image))?, ..t }))
            }
            None => self.gltf.pbr.base_color_texture = self.slot(masked(None)),
        }
    }
}

/// The manifest's settings for materials, by name.
pub struct Assigned<'a>(BTreeMap<&'a str, Assignment<'a>>);

struct Assignment<'a> {
    settings: &'a MaterialSettings,
    /// Base colour, normal and opacity.
    images: [Option<Image>; 3],
    /// Whether the pictures cut shapes out.
    has_holes: bool,
}

impl<'a> Assigned<'a> {
    /// The paths in `pack` are those under which its pictures were found.
    pub fn new(context: &Context, pack: &'a ImportSettings) -> Result<Self> {
        let open = |(name, settings): (&'a String, &'a MaterialSettings)| {
            let paths = [&settings.base_color, &settings.normal, &settings.opacity];
            let images = paths.map(|path| path.clone().map(|path| Image::of_file(path.0)));
            let has_holes = match &images {
                [Some(color), _, None] if settings.cutoff.is_none() => has_holes(context, color)?,
                [.., opacity] => opacity.is_some(),
            };
            Ok((name.as_str(), Assignment { settings, images, has_holes }))
        };
        Ok(Self(Error::gather(pack.material.iter().map(open))?.into_iter().collect()))
    }
}

fn has_holes(context: &Context, image: &Image) -> Result<bool> {
    let pixels = image.pixels.decode(context).map_err(|error| image.blame(error))?;
    Ok(pixels.pixels().any(|texel| texel[3] < 128) && bake_texture::is_cutout(&pixels))
}

impl Assignment<'_> {
    fn apply(&self, draft: &mut SourceMaterial) {
        let [color, normal, opacity] = self.images.clone();
        if let Some(color) = color {
            draft.gltf.pbr.base_color_texture = draft.slot(Ok(color));
            // The file's colour stood in for the picture, and would now darken it.
            draft.gltf.pbr.base_color_factor = None;
        }
        if let Some(normal) = normal {
            draft.gltf.normal_texture = draft.slot(Ok(normal));
        }
        opacity.into_iter().for_each(|opacity| draft.set_opacity(Ok(opacity)));
        let material = &mut draft.gltf;
        let was_opaque = material.alpha_mode == AlphaMode::Opaque;
        match self.settings.cutoff.map(|cutoff| cutoff.0) {
            Some(0.0) => material.alpha_mode = AlphaMode::Opaque,
            Some(cutoff) => (material.alpha_mode, material.alpha_cutoff) = (AlphaMode::Mask, Some(cutoff)),
            None if self.has_holes && was_opaque => material.alpha_mode = AlphaMode::Mask,
            None => {}
        }
        let became_cards = was_opaque && material.alpha_mode == AlphaMode::Mask;
        material.double_sided = self.settings.double_sided.unwrap_or(material.double_sided || became_cards);
    }
}

/// The finished `drafts`, in their order. Where two are equal, `meshes` are pointed at the first.
pub fn finish(
    drafts: Vec<SourceMaterial>,
    meshes: &mut [SourceMesh],
    assigned: &Assigned,
    keep_blend: bool,
) -> Result<Vec<Arc<Material>>> {
    let mut materials = Error::gather(drafts.into_iter().map(|draft| {
        let name = draft.gltf.name.clone().unwrap_or_default();
        let material = material(draft, assigned.0.get(name.as_str()), keep_blend);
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
            let used: Vec<_> =
                primitive.alternatives.iter().map(|a| a.1).chain([primitive.material]).collect();
            for index in used {
                let material = &mut materials[index];
                material.may_be_cutout = material.may_be_cutout && !is_translucent(primitive);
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
    let may_be_cutout = gltf.alpha_mode == AlphaMode::Blend
        && gltf.pbr.base_color_texture.is_some()
        && gltf.base_color()[3] > 0.99
        && !transmits
        && !keep_blend;
    Ok(Material { gltf, textures, may_be_cutout })
}

/// Exporters write factors a little, or a lot, outside what glTF allows.
fn bring_into_range(material: &mut gltf::Material) {
    let brightest = material.emissive_factor.into_iter().fold(0.0, f64::max);
    if brightest > 1.0 {
        let extension = material
            .extensions
            .entry("KHR_materials_emissive_strength")
            .or_insert_with(|| serde_json::json!({}));
        let strength = extension["emissiveStrength"].as_f64().unwrap_or(1.0);
        extension["emissiveStrength"] = (strength * brightest).min(f32::MAX.into()).into();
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

fn is_translucent(primitive: &Primitive) -> bool {
    let colors = primitive.attributes.get("COLOR_0").filter(|colors| colors.width == 4);
    colors.is_some_and(|colors| colors.values.iter().skip(3).step_by(4).any(|&alpha| alpha < 0.99))
}
