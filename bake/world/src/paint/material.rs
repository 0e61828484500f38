//! A painted terrain's material in each tier.

use super::PaintPlan;
use super::maps::{EncodeMap, StoredWeights};
use super::pictures::{Content, PackTexture};
use bake_build::staging::{Digest, Staging};
use bake_build::{Error, Executor, Result};
use bake_bundle::extras::Keyword;
use bake_bundle::gltf::{self, TextureInfo};
use bake_bundle::index::TERRAIN;
use bake_bundle::paint::{EXTENSION, Slots};
use bake_plant::materials::{BakedMaterial, BakedTexture};
use bake_plant::settings::Output;
use bake_plant::textures::TextureFile;
use bake_texture::{Format, Info, Kind, Settings, Wrap};
use rayon::prelude::*;
use serde_json::json;

impl PaintPlan {
    /// `base` has the terrain's normal map. With tiles, `weights` serve only for the far colour map.
    pub fn material(
        &self,
        (executor, staging): (&Executor, &Staging),
        base: &BakedMaterial,
        weights: &StoredWeights,
        output: Output,
    ) -> Result<BakedMaterial> {
        let repeating = Settings {
            format: output.textures,
            quality: output.quality,
            max_size: output.max_texture.0,
            ..Settings::default()
        };
        let once = Settings { wrap: [Wrap::Clamp; 2], ..repeating.clone() };
        let texture = |name: &str, settings: &Settings, (digest, info): (Digest, Info)| {
            let path = staging.add_stored(executor, settings.format.extension(), &digest)?;
            let wrap = if settings.wrap[0] == Wrap::Clamp { gltf::Wrap::Clamp } else { gltf::Wrap::Repeat };
            let sampler = gltf::Sampler { wrap_s: wrap, wrap_t: wrap, ..Default::default() };
            Ok::<_, Error>(BakedTexture {
                name: name.into(),
                file: TextureFile { path, digest, info, smaller: Default::default() },
                sampler,
            })
        };
        let map = |name: &str, weights, paint, settings: Settings| {
            let action = EncodeMap { weights, paint, settings: settings.clone() };
            texture(name, &settings, executor.run(&format!("{TERRAIN}/{name}"), action)?)
        };
        let pictures = self.pictures.par_iter().enumerate().flat_map(|(index, (name, color, own))| {
            [
                (Slots::Colors.key(index), name.clone(), name, Content::Colors(own.colors.clone(), *color)),
                (
                    Slots::Normals.key(index),
                    format!("{name} normals"),
                    name,
                    Content::Normals(own.normals.clone()),
                ),
            ]
        });
        let pictures = pictures.map(|(slot, name, ground, content)| {
            let action = PackTexture { content, side: self.side, settings: repeating.clone() };
            let packed = executor
                .run(&format!("{TERRAIN}/{name}"), action)
                .map_err(|error| error.key(&["ground", ground]))?;
            Ok((Some(slot), texture(&name, &repeating, packed)?))
        });
        // ETC1S keeps brightness, and weights have three channels that are unrelated.
        let format = if output.textures == Format::Png { Format::Png } else { Format::Uastc };
        let pages = Vec::from_iter(weights.pages().filter(|_| output.tile_size.is_none()));
        let pages = pages.into_par_iter().enumerate().map(|(index, page)| {
            let settings = Settings { kind: Kind::Data, format, ..once.clone() };
            Ok((Some(Slots::Weights.key(index)), map(&format!("weights {index}"), page, None, settings)?))
        });
        let far = rayon::iter::once(())
            .map(|()| Ok((None, map("ground", weights.clone(), Some(self.paint.clone()), once.clone())?)));

        let (mut material, mut slots) = (base.clone(), serde_json::Map::new());
        for (slot, texture) in Error::gather(far.chain(pages).chain(pictures).collect::<Vec<_>>())? {
            let info = TextureInfo { index: material.textures.len(), ..Default::default() };
            material.textures.push(texture);
            match slot {
                Some(slot) => _ = slots.insert(slot, json!(info)),
                None => material.gltf.pbr.base_color_texture = Some(info),
            }
        }
        material.gltf.extensions.insert(EXTENSION.into(), slots.into());
        material.extras.keywords.0.extend([Keyword::BASE_COLOR_MAP, Keyword::PAINTED]);
        material.extras.paint = Some(self.paint.clone());
        Ok(material)
    }
}
