//! Materials as the bundle has them: baked textures, a full name and keywords, each stored once.

use crate::textures::{TextureFile, Textures};
use bake_bundle::extras::{self, Keyword, Keywords, MaterialExtras};
use bake_bundle::gltf::{self, AlphaMode, extension};
use bake_bundle::writer::Writer;
use bake_import::model::{BackFaces, Material};
use std::collections::{BTreeSet, HashMap};
use std::convert::Infallible;

#[derive(Clone)]
pub struct BakedMaterial {
    /// `pack/name`.
    pub name: String,
    /// Named without the pack. Each slot's `index` is into `textures`.
    pub gltf: gltf::Material,
    pub textures: Vec<BakedTexture>,
    pub extras: MaterialExtras,
}

#[derive(Clone)]
pub struct BakedTexture {
    pub name: String,
    pub file: TextureFile,
    pub sampler: gltf::Sampler,
}

#[derive(Default)]
pub struct Materials {
    pub all: Vec<BakedMaterial>,
    by_content: HashMap<String, usize>,
}

impl Materials {
    /// The index of `material` with further keywords. An equal material of an earlier pack stands in for it.
    pub fn add(&mut self, material: &BakedMaterial, keywords: impl IntoIterator<Item = Keyword>) -> usize {
        let mut material = material.clone();
        material.extras.keywords.0.extend(keywords);
        let textures: Vec<_> = material.textures.iter().map(|t| (&t.file.path, &t.sampler)).collect();
        let content =
            serde_json::to_string(&(&material.gltf, textures, &material.extras)).expect("glTF serialises");
        *self.by_content.entry(content).or_insert_with(|| {
            self.all.push(material);
            self.all.len() - 1
        })
    }
}

impl BakedMaterial {
    /// A material with its baked textures, before the keywords that depend on the mesh.
    pub fn new(baked: &Textures, owner: &str, material: &Material, mut extras: MaterialExtras) -> Self {
        let (mut gltf, mut textures) = (material.gltf.clone(), Vec::new());
        let Ok(()) = gltf.visit_textures(|slot, info| {
            let (source, file) =
                (&material.textures[info.index], baked.get(owner, material, slot, info).clone());
            info.index = textures.len();
            textures.push(BakedTexture {
                name: source.image.name.clone(),
                file,
                sampler: source.sampler.clone(),
            });
            Ok::<_, Infallible>(())
        });
        gltf.double_sided &= material.back_faces != BackFaces::Copy;
        extras.keywords.0.extend((material.back_faces == BackFaces::Same).then_some(Keyword::BENT_NORMALS));
        extras.keywords.0.extend(implied_keywords(&gltf).0);
        Self { name: format!("{owner}/{}", material.name()), gltf, textures, extras }
    }

    /// This material for a layer whose tint is not kept to leaves.
    pub fn wholly_tinted(&self) -> Self {
        Self { extras: MaterialExtras { tint_mask: None, ..self.extras.clone() }, ..self.clone() }
    }

    /// Adds the material and its textures to the file of a tier with `max_texture`, and returns its index there.
    pub fn write(&self, writer: &mut Writer, max_texture: u32) -> usize {
        let mut material = self.gltf.clone();
        let Ok(()) = material.visit_textures(|_, info| {
            let BakedTexture { name, file, sampler } = &self.textures[info.index];
            info.index = writer.texture(name, &file.within(max_texture).path, sampler);
            Ok::<_, Infallible>(())
        });
        material.name = Some(self.name.clone());
        material.extras = Some(extras::merge(material.extras.as_ref(), &self.extras));
        writer.material(material)
    }
}

/// What in a glTF material selects a shader: its modes, its slots and its extensions.
fn implied_keywords(material: &gltf::Material) -> Keywords {
    let mut keywords = BTreeSet::new();
    keywords.extend(match material.alpha_mode {
        AlphaMode::Opaque => None,
        AlphaMode::Mask => Some(Keyword::ALPHA_TEST),
        AlphaMode::Blend => Some(Keyword::BLEND),
    });
    keywords.extend(material.double_sided.then_some(Keyword::DOUBLE_SIDED));
    for (slot, info) in material.textures() {
        keywords.insert(shout(&slot.replace("Texture", "Map")));
        keywords.extend(
            info.extensions.contains_key(extension::TEXTURE_TRANSFORM).then(|| shout("textureTransform")),
        );
        keywords.extend(
            Some(info.mapping().0)
                .filter(|&set| set > 0)
                .map(|set| shout(&format!("{}_uv{set}", slot.replace("Texture", "Map")))),
        );
    }
    keywords.extend(
        material
            .extensions
            .keys()
            .map(|name| shout(&name.trim_start_matches("KHR_materials_").to_lowercase())),
    );
    Keywords(keywords)
}

/// `baseColorMap` as `BASE_COLOR_MAP`.
fn shout(name: &str) -> Keyword {
    let words = name
        .chars()
        .flat_map(|c| c.is_ascii_uppercase().then_some('_').into_iter().chain([c.to_ascii_uppercase()]));
    Keyword(words.collect())
}
