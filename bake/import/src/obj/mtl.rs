//! The materials of an OBJ, as glTF's.

use crate::materials::SourceMaterial;
use crate::model::Image;
use bake_build::text::decode_legacy;
use bake_build::{Context, Error, Result};
use bake_bundle::gltf::{AlphaMode, TextureInfo, Wrap, extension};
use std::collections::{BTreeSet, HashMap};

/// Every material of an OBJ's MTL files, with the path of the file that defines it.
pub struct Library<'a> {
    context: &'a Context<'a>,
    materials: HashMap<String, (String, tobj::Material)>,
}

impl<'a> Library<'a> {
    /// `lines` are the arguments of `mtllib`: a name with spaces in it, or several names.
    pub fn open(context: &'a Context<'a>, obj: &str, lines: &[&str]) -> Result<Self> {
        let mut materials = HashMap::new();
        for line in lines.iter().collect::<BTreeSet<_>>() {
            let several =
                || line.split_whitespace().map(|name| find(context, obj, name)).collect::<Result<Vec<_>>>();
            let paths =
                find(context, obj, line).map(|path| vec![path]).or_else(|error| several().map_err(|_| error));
            for path in paths.map_err(|error| error.item("its material library"))? {
                let text = decode_legacy(&context.read(context.open(&path)?)?).replace('\r', "\n");
                let (defined, _) = tobj::load_mtl_buf(&mut text.as_bytes()).map_err(|cause| {
                    Error::new(format!("it is not valid MTL: {cause}")).file(&path).hint("export it again")
                })?;
                materials.extend(defined.into_iter().map(|m| (m.name.clone(), (path.clone(), m))));
            }
        }
        Ok(Self { context, materials })
    }

    pub fn draft(&self, name: &str, notes: &mut BTreeSet<String>) -> SourceMaterial {
        let mut draft = SourceMaterial::named(name);
        draft.gltf.pbr.metallic_factor = Some(0.0);
        let Some((path, source)) = self.materials.get(name) else {
            notes.extend(
                (name != "default").then(|| format!("no MTL file defines `{name}`, so it is plain white")),
            );
            return draft;
        };
        set_factors(&mut draft, source);
        let map = |line: Option<&String>| line.map(|line| TextureMap::read(self.context, path, line));
        let other = |key: &str| source.unknown_param.get(key);

        draft.gltf.pbr.base_color_texture =
            map(source.diffuse_texture.as_ref()).and_then(|map| map.slot(&mut draft));
        draft.gltf.emissive_texture = map(other("map_Ke")).and_then(|map| map.slot(&mut draft));
        match map(other("norm").or(source.normal_texture.as_ref())) {
            Some(map) if map.is_grey(self.context) => {
                _ = notes.insert(format!("material `{name}`: its height map is left out"))
            }
            normal => draft.gltf.normal_texture = normal.and_then(|map| map.slot(&mut draft)),
        }
        if let Some(opacity) = map(source.dissolve_texture.as_ref()) {
            draft.set_opacity(opacity.image);
            // OBJ has no word for sides, and what has an opacity map is a card.
            (draft.gltf.alpha_mode, draft.gltf.double_sided) = (AlphaMode::Blend, true);
        }
        let unused = [&source.specular_texture, &source.shininess_texture].map(Option::as_ref);
        for line in unused.into_iter().chain(["map_Pr", "map_Pm", "disp", "refl"].map(other)).flatten() {
            notes.insert(format!("material `{name}`: the map `{line}` is left out"));
        }
        draft
    }
}

fn set_factors(draft: &mut SourceMaterial, source: &tobj::Material) {
    // Through text, so that 0.8 is not written as 0.800000011920929.
    let widen =
        |value: f32| value.to_string().parse().ok().filter(|value: &f64| value.is_finite()).unwrap_or(1.0);
    let other = |key: &str| source.unknown_param.get(key)?.trim().parse().ok().map(widen);
    // Beside a picture, exporters write the colour that the picture replaced: grey, or even black.
    let [r, g, b] =
        source.diffuse.filter(|_| source.diffuse_texture.is_none()).map_or([1.0; 3], |c| c.map(widen));
    let alpha = source.dissolve.map(widen).or_else(|| other("Tr").map(|clear| 1.0 - clear));
    let alpha = alpha.filter(|_| source.dissolve_texture.is_none()).unwrap_or(1.0);
    let from_exponent = |exponent| 1.0 - (widen(exponent).max(0.0) / 1000.0).sqrt();

    let material = &mut draft.gltf;
    material.pbr.base_color_factor = Some([r, g, b, alpha]);
    material.pbr.metallic_factor = other("Pm").or(Some(0.0));
    material.pbr.roughness_factor = other("Pr").or(source.shininess.map(from_exponent));
    material.alpha_mode = if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
    let has_glow_map = source.unknown_param.contains_key("map_Ke");
    material.emissive_factor =
        if has_glow_map { [1.0; 3] } else { source.emissive.unwrap_or_default().map(widen) };
}

/// Exporters write the paths of the artist's own disk, so a file is also looked for beside the model.
fn find(context: &Context, from: &str, name: &str) -> Result<String> {
    let name = name.trim_matches('"');
    let last = name.rsplit(['/', '\\']).next().unwrap_or(name);
    context.find_beside(from, name).or_else(|error| context.find_beside(from, last).map_err(|_| error))
}

/// A line such as `-s 2 2 1 -clamp on bark.png`.
struct TextureMap {
    image: Result<Image>,
    scale: [f64; 2],
    offset: [f64; 2],
    wrap: Wrap,
}

impl TextureMap {
    fn read(context: &Context, mtl: &str, line: &str) -> Self {
        let (mut scale, mut offset, mut wrap) = ([1.0; 2], [0.0; 2], Wrap::Repeat);
        let (mut rest, mut option, mut position) = (line.trim(), "", 0);
        while let Some((word, after)) = rest.split_once(char::is_whitespace) {
            let number = word.parse::<f64>().ok().filter(|number| number.is_finite() && !option.is_empty());
            match (option, number) {
                (_, None) if word.starts_with('-') => (option, position) = (word, 0),
                ("-s", Some(number)) if position <= 2 => scale[position - 1] = number,
                ("-o", Some(number)) if position <= 2 => offset[position - 1] = number,
                ("-clamp", _) if word == "on" => wrap = Wrap::Clamp,
                (_, None) if position != 1 => break,
                _ => {}
            }
            (rest, position) = (after.trim_start(), position + usize::from(!option.is_empty()));
        }
        Self { image: find(context, mtl, rest).map(Image::of_file), scale, offset, wrap }
    }

    /// `bump` names a height map in old files, and a normal map in Blender's.
    fn is_grey(&self, context: &Context) -> bool {
        let pixels = self.image.as_ref().ok().and_then(|image| image.pixels.decode(context).ok());
        pixels.is_some_and(|pixels| pixels.pixels().all(|texel| texel[2].abs_diff(texel[0]) < 8))
    }

    fn slot(self, draft: &mut SourceMaterial) -> Option<TextureInfo> {
        let mut slot = draft.slot(self.image)?;
        if let Ok(texture) = &mut draft.textures[slot.index] {
            (texture.sampler.wrap_s, texture.sampler.wrap_t) = (self.wrap, self.wrap);
        }
        if (self.scale, self.offset) != ([1.0; 2], [0.0; 2]) {
            let offset = [self.offset[0], 1.0 - self.scale[1] - self.offset[1]];
            let transform = serde_json::json!({ "scale": self.scale, "offset": offset });
            slot.extensions.insert(extension::TEXTURE_TRANSFORM.into(), transform);
        }
        Some(slot)
    }
}
