//! Materials as the bundle has them: baked textures, a full name and keywords, each stored once.

use bake_bundle::extras::{self, Keyword, Keywords, MaterialExtras};
use bake_bundle::gltf::{self, AlphaMode, extension};
use bake_bundle::writer::Writer;
use bake_plant::textures::{Request, Stored, Textures};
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
    pub stored: Stored,
    pub sampler: gltf::Sampler,
}

#[derive(Default)]
pub struct Materials {
    pub textures: Textures,
    pub all: Vec<BakedMaterial>,
    /// What the artist should know of how materials and textures were changed.
    pub notes: BTreeSet<String>,
    by_content: HashMap<String, usize>,
}

impl Materials {
    pub fn new(textures: Textures) -> Self {
        Self { textures, ..Self::default() }
    }

    /// A material with its baked textures, before the keywords that depend on the mesh.
    pub fn resolve(&mut self, request: &Request, mut extras: MaterialExtras) -> BakedMaterial {
        let (mut gltf, mut textures) = (request.material.gltf.clone(), Vec::new());
        let name = format!("{}/{}", request.owner, gltf.name.as_deref().unwrap_or_default());
        let mut is_cutout = false;
        let Ok(()) = gltf.visit_textures(|slot, info| {
            let (source, stored) =
                (&request.material.textures[info.index], self.textures.get(request, slot, info));
            is_cutout |= slot == "baseColorTexture" && stored.info.cutout;
            if let Some((width, height)) = stored.info.resampled_from {
                let (image, to) = (&source.image.name, &stored.info);
                let sizes = format!("from {width}x{height} to {}x{}", to.width, to.height);
                self.notes.insert(format!("texture `{}/{image}` was resampled {sizes}", request.owner));
            }
            info.index = textures.len();
            textures.push(BakedTexture {
                name: source.image.name.clone(),
                stored: stored.clone(),
                sampler: source.sampler.clone(),
            });
            Ok::<_, Infallible>(())
        });
        if is_cutout && gltf.alpha_mode == AlphaMode::Blend {
            (gltf.alpha_mode, gltf.alpha_cutoff) = (AlphaMode::Mask, None);
            let note =
                "is a cut-out, so it is MASK instead of BLEND (`keep_blend = true` on the pack leaves it)";
            self.notes.insert(format!("material `{name}` {note}"));
        }
        extras.keywords.0.extend(implied_keywords(&gltf).0);
        BakedMaterial { name, gltf, textures, extras }
    }

    /// The index of `material` with further keywords. An equal material of an earlier pack stands in for it.
    pub fn add(&mut self, material: &BakedMaterial, keywords: impl IntoIterator<Item = Keyword>) -> usize {
        let mut material = material.clone();
        material.extras.keywords.0.extend(keywords);
        let textures: Vec<_> = material.textures.iter().map(|t| (&t.stored.path, &t.sampler)).collect();
        let content =
            serde_json::to_string(&(&material.gltf, textures, &material.extras)).expect("glTF serialises");
        *self.by_content.entry(content).or_insert_with(|| {
            self.all.push(material);
            self.all.len() - 1
        })
    }
}

impl BakedMaterial {
    /// Adds the material and its textures to a file, and returns its index there.
    pub fn write(&self, writer: &mut Writer) -> usize {
        let mut material = self.gltf.clone();
        let Ok(()) = material.visit_textures(|_, info| {
            let BakedTexture { name, stored, sampler } = &self.textures[info.index];
            info.index = writer.texture(name, &stored.path, sampler);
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
