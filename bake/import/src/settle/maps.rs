//! Pictures that do not hold what glTF expects: normals with green down, light above 1, several maps in one.

use super::{Notes, Subject};
use crate::materials::brighten;
use crate::model::{Home, Image, Pixels};
use crate::settings::Green;
use crate::vocabulary;
use bake_build::{Action, Context, Executor, Result};
use bake_texture::Kind;
use serde::{Deserialize, Serialize};

// A picture that cannot be read is passed over here. The stage that bakes it says why, and at which key.
pub fn settle(executor: &Executor, subjects: &mut [Subject], notes: &mut Notes) {
    for subject in subjects {
        turn_green_up(subject, notes);
        keep_light(executor, subject, notes);
        if let Some(Image { name, pixels: Pixels::Masked { opacity, .. }, .. }) =
            subject.material.base_color_image()
        {
            let note = packed_note(executor, &format!("{}/{name}", subject.pack), opacity, "opacity");
            note.into_iter().for_each(|note| subject.note(notes, note));
        }
    }
}

fn turn_green_up(subject: &mut Subject, notes: &mut Notes) {
    let Some(slot) = &subject.material.gltf.normal_texture else { return };
    let image = &mut subject.material.textures[slot.index].image;
    let stem = image.stem().to_lowercase();
    let is_named_down = stem.contains("directx")
        || vocabulary::says(image.stem(), "dx normaldx nordx nrmdx")
            && !vocabulary::says(image.stem(), "gl ogl");
    if subject.settings.normal_green.map_or(is_named_down, |green| green == Green::Down) {
        image.derive(|source| Pixels::GreenFlipped { source });
        if subject.settings.normal_green.is_none() {
            let text = "has a normal map that is named as DirectX's, so its green is turned up \
                (`normal_green = \"up\"` on the material leaves it)";
            subject.note(notes, text);
        }
    }
}

/// The greatest value in a picture, and at least 1.
#[derive(Serialize, Deserialize)]
struct Peak {
    image: Pixels,
}

impl Action for Peak {
    const STAGE: &'static str = "peak";
    type Output = f32;

    fn run(&self, context: &Context) -> Result<f32> {
        self.image.file(context)?.map_or(Ok(1.0), |file| Ok(bake_texture::peak(&context.read(file)?)))
    }
}

/// Emission above 1 goes into the material's strength. No other slot has anywhere to put it.
fn keep_light(executor: &Executor, subject: &mut Subject, notes: &mut Notes) {
    for (key, slot) in subject.material.gltf.textures() {
        let image = &mut subject.material.textures[slot.index].image;
        let Some(Home::File(path)) = &image.home else { continue };
        if !["exr", "tif", "tiff"].iter().any(|extension| path.to_lowercase().ends_with(extension)) {
            continue;
        }
        let own = match &image.pixels {
            Pixels::Masked { color: Some(source), .. } | Pixels::GreenFlipped { source } => source,
            pixels => pixels,
        };
        let item = format!("{}/{}", subject.pack, image.name);
        let peak = executor.run(&item, Peak { image: own.clone() }).unwrap_or(1.0);
        if key == "emissiveTexture" && peak > 1.0 {
            image.derive(|source| Pixels::Dimmed { source, peak });
            brighten(&mut subject.material.gltf, peak.into());
        } else if peak > 1.01 {
            let text = "has values above 1, which are clipped (only an `emissive` picture keeps them)";
            notes.add("texture", item, text.into());
        }
    }
}

/// Whether a picture's red, green and blue hold different maps, and no alpha stands in for them.
#[derive(Serialize, Deserialize)]
struct IsPacked {
    image: Pixels,
    alpha_decides: bool,
}

impl Action for IsPacked {
    const STAGE: &'static str = "channels";
    type Output = bool;

    fn run(&self, context: &Context) -> Result<bool> {
        let image = self.image.decode_as(context, Kind::Data)?;
        Ok(!(self.alpha_decides && image.pixels().any(|texel| texel[3] < 255))
            && bake_texture::is_packed(&image))
    }
}

/// What to say of a picture that `key` reads as one map, if it holds several. It follows the name of what has the key.
pub fn packed_note(executor: &Executor, item: &str, image: &Pixels, key: &str) -> Option<String> {
    let action = IsPacked { image: image.clone(), alpha_decides: key == "opacity" };
    (matches!(image, Pixels::Encoded(_)) && executor.run(item, action).unwrap_or(false)).then(|| {
        format!(
            "has its {key} in several colours, and the brightest counts \
            (`{key} = {{ source = \"...\", channel = \"r\" }}` picks one)"
        )
    })
}
