//! Materials as OBJ and FBX have them, a colour and some maps, made into glTF's.

use crate::materials::SourceMaterial;
use crate::model::{Attribute, Image, Pixels};
use crate::scene::SourceScene;
use bake_build::{Context, Result};
use bake_bundle::gltf::{AlphaMode, Mode, TextureInfo, Wrap, extension};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// What is absent is white, opaque, rough and dark.
#[derive(Default)]
pub struct PhongMaterial {
    pub name: String,
    pub color: Option<[f64; 3]>,
    pub opacity: Option<f64>,
    pub emission: [f64; 3],
    pub roughness: Option<f64>,
    pub metallic: Option<f64>,
    pub color_map: Option<TextureMap>,
    pub opacity_map: Option<TextureMap>,
    pub emission_map: Option<TextureMap>,
    pub roughness_map: Option<TextureMap>,
    pub normal_map: Option<TextureMap>,
    /// A height map in old files, and a normal map in many newer ones.
    pub bump_map: Option<TextureMap>,
    /// The kinds of its maps that glTF has no place for, such as `specular`.
    pub other_maps: Vec<&'static str>,
}

/// A picture, and how it lies on UVs whose V counts from the bottom.
pub struct TextureMap {
    pub image: Result<Image>,
    pub uv_set: usize,
    pub scale: [f64; 2],
    /// Radians.
    pub rotation: f64,
    pub offset: [f64; 2],
    pub wrap: [Wrap; 2],
    /// Of a normal map.
    pub strength: Option<f64>,
}

/// The linear value of one channel of a vertex colour. Both formats hold sRGB.
pub fn linear(channel: f32) -> f32 {
    bake_texture::srgb::to_linear((channel * 255.0 + 0.5) as u8)
}

/// Converts the materials of `scene`, whose primitives index `materials`.
pub fn convert(
    context: &Context,
    materials: Vec<PhongMaterial>,
    keep_blend: bool,
    scene: &mut SourceScene,
) -> Vec<SourceMaterial> {
    let mut left_out = BTreeMap::<_, BTreeSet<_>>::new();
    let convert = |mut material: PhongMaterial| {
        material.choose_maps(context);
        for &kind in &material.other_maps {
            left_out.entry(kind).or_default().insert(material.name.clone());
        }
        material.draft(context, keep_blend)
    };
    let drafts: Vec<_> = materials.into_iter().map(convert).collect();
    for (kind, names) in left_out {
        scene.notes.insert(format!("the {kind} map is left out of {}", listed("material", &names)));
    }
    add_missing_uvs(&drafts, scene);
    drafts
}

/// "material `a`", or "material `a` and 2 more".
pub fn listed(kind: &str, names: &BTreeSet<String>) -> String {
    let first = names.first().map_or("", String::as_str);
    match names.len() {
        ..=1 => format!("{kind} `{first}`"),
        count => format!("{kind} `{first}` and {} more", count - 1),
    }
}

/// Modelling tools draw a face without UVs in one texel's colour, and export it so.
fn add_missing_uvs(drafts: &[SourceMaterial], scene: &mut SourceScene) {
    let last_set =
        |draft: &SourceMaterial| draft.gltf.textures().iter().map(|(_, slot)| slot.mapping().0).max();
    let (last_sets, mut unmapped): (Vec<_>, _) = (drafts.iter().map(last_set).collect(), BTreeSet::new());
    for primitive in
        scene.meshes.iter_mut().flat_map(|source| &mut Arc::make_mut(&mut source.mesh).primitives)
    {
        let Some(last) = last_sets[primitive.material].filter(|_| primitive.mode == Mode::Triangles) else {
            continue;
        };
        for name in (0..=last).map(|set| format!("TEXCOORD_{set}")) {
            primitive.attributes.entry(name).or_insert_with_key(|name| {
                unmapped.extend(drafts[primitive.material].gltf.name.clone());
                Attribute::neutral(name, 2, primitive.positions.len())
            });
        }
    }
    if !unmapped.is_empty() {
        let materials = listed("material", &unmapped);
        scene
            .notes
            .insert(format!("faces of {materials} have no UVs, so they show one texel of its picture"));
    }
}

impl PhongMaterial {
    /// Moves the maps that cannot be used to `other_maps`.
    fn choose_maps(&mut self, context: &Context) {
        match self.bump_map.take().filter(|_| self.normal_map.is_none()) {
            Some(bump) if bump.is_no_normal_map(context) => self.other_maps.push("height"),
            Some(bump) => self.normal_map = Some(bump),
            None => {}
        }
        // glTF keeps metalness in the same picture, so a grey one serves only what is no metal.
        if self.roughness_map.take_if(|map| map.image.is_err() || self.metallic > Some(0.0)).is_some() {
            self.other_maps.push("roughness");
        }
    }

    fn draft(self, context: &Context, keep_blend: bool) -> SourceMaterial {
        let mut draft = SourceMaterial::named(&self.name);
        // Beside a picture, exporters write the value that the picture replaced: grey, or even black.
        let [r, g, b] = self.color.filter(|_| self.color_map.is_none()).unwrap_or([1.0; 3]);
        // Nobody means a plant to be invisible: exporters disagree on which end is opaque.
        let alpha = self.opacity.filter(|&alpha| alpha > 0.0 && self.opacity_map.is_none()).unwrap_or(1.0);
        let material = &mut draft.gltf;
        material.pbr.base_color_factor = Some([r, g, b, alpha]);
        material.pbr.metallic_factor = self.metallic.or(Some(0.0));
        material.pbr.roughness_factor = self.roughness.filter(|_| self.roughness_map.is_none());
        material.emissive_factor = self.emission;
        // Neither format says whether a colour picture's alpha counts, so `settle` looks at it, unless told not to.
        let may_have_alpha =
            self.color_map.as_ref().is_some_and(|map| !(keep_blend && map.is_solid(context)));
        if alpha < 1.0 || may_have_alpha || self.opacity_map.is_some() {
            material.alpha_mode = AlphaMode::Blend;
        }
        // Nor do they have a word for sides, and what has an opacity map is a card.
        material.double_sided = self.opacity_map.is_some();

        let is_own_alpha = |map: &TextureMap| {
            self.color_map.as_ref().is_some_and(|color| color.is_same_picture(map))
                && !map.has_unmarked_channel(context)
        };
        let opacity = self.opacity_map.filter(|map| !is_own_alpha(map));
        draft.gltf.pbr.base_color_texture = self.color_map.and_then(|map| map.slot(&mut draft));
        opacity.into_iter().for_each(|map| draft.set_opacity(map.image));
        draft.gltf.emissive_texture = self.emission_map.and_then(|map| map.slot(&mut draft));
        draft.gltf.pbr.metallic_roughness_texture = self.roughness_map.and_then(|map| map.slot(&mut draft));
        draft.gltf.normal_texture = self.normal_map.and_then(|map| {
            let scale = map.strength.filter(|&strength| strength != 1.0);
            Some(TextureInfo { scale, ..map.slot(&mut draft)? })
        });
        draft
    }
}

impl TextureMap {
    pub fn new(image: Result<Image>) -> Self {
        let wrap = [Wrap::Repeat; 2];
        Self { image, uv_set: 0, scale: [1.0; 2], rotation: 0.0, offset: [0.0; 2], wrap, strength: None }
    }

    fn is_same_picture(&self, other: &Self) -> bool {
        matches!((&self.image, &other.image), (Ok(a), Ok(b)) if a.pixels == b.pixels)
    }

    /// Such a channel is no part of the colour, but is what an opacity map means.
    fn has_unmarked_channel(&self, context: &Context) -> bool {
        let file = match self.image.as_ref().map(|image| &image.pixels) {
            Ok(Pixels::File(path)) if path.to_lowercase().contains(".tif") => context.open(path).ok(),
            Ok(&Pixels::Encoded(file)) => Some(file),
            _ => None,
        };
        file.and_then(|file| context.read(file).ok())
            .is_some_and(|file| bake_texture::has_unmarked_channel(&file))
    }

    /// A picture that cannot be read is reported later, if it is used.
    fn decode(&self, context: &Context) -> Option<bake_texture::RgbaImage> {
        self.image.as_ref().ok()?.pixels.decode(context).ok()
    }

    fn is_solid(&self, context: &Context) -> bool {
        self.decode(context).is_some_and(|pixels| pixels.pixels().all(|texel| texel[3] == 255))
    }

    /// Normals point out of the surface on average. Heights are grey, or are the colour picture once more.
    fn is_no_normal_map(&self, context: &Context) -> bool {
        self.decode(context).is_some_and(|pixels| {
            let sum = |channel| pixels.pixels().map(|texel| u64::from(texel[channel])).sum::<u64>();
            let [red, green, blue] = [0, 1, 2].map(sum);
            8 * blue <= 9 * red.max(green)
        })
    }

    fn slot(self, draft: &mut SourceMaterial) -> Option<TextureInfo> {
        let mut slot = TextureInfo { tex_coord: self.uv_set, ..draft.slot(self.image)? };
        if let Ok(texture) = &mut draft.textures[slot.index] {
            [texture.sampler.wrap_s, texture.sampler.wrap_t] = self.wrap;
        }
        if (self.scale, self.rotation, self.offset) != ([1.0; 2], 0.0, [0.0; 2]) {
            // glTF counts V from the top, so it scales and turns about the other corner.
            let (sin, cos) = libm::sincos(self.rotation);
            let offset = [self.offset[0] - sin * self.scale[1], 1.0 - cos * self.scale[1] - self.offset[1]];
            let mut transform = serde_json::json!({ "scale": self.scale, "offset": offset });
            if self.rotation != 0.0 {
                transform["rotation"] = self.rotation.into();
            }
            slot.extensions.insert(extension::TEXTURE_TRANSFORM.into(), transform);
        }
        Some(slot)
    }
}
