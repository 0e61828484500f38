//! Whether a material is solid, cut out or translucent.

use super::pictures::{Alpha, look};
use super::{Notes, Subject};
use crate::model::{ColorUse, Home, Image, Pixels};
use crate::{names, vocabulary};
use bake_build::{Action, Context, Executor, Result};
use bake_bundle::gltf::AlphaMode;
use serde::{Deserialize, Serialize};

/// What the libraries of scanned plants call a colour map.
const COLOR_WORDS: &str = "diff diffuse dif albedo alb color colour col d c bc";

pub fn settle(executor: &Executor, subjects: &mut [Subject], notes: &mut Notes) -> Result<()> {
    let mut seen = look_at(executor, subjects)?;
    let mut has_changed = false;
    for (subject, &(alpha, _)) in subjects.iter_mut().zip(&seen) {
        if alpha == Alpha::Solid && subject.wants_outline() {
            has_changed |= take_sister_alpha(executor, subject, notes)?;
        }
    }
    if has_changed {
        seen = look_at(executor, subjects)?;
    }
    for (subject, (alpha, holes)) in subjects.iter_mut().zip(seen) {
        decide(subject, alpha, holes, notes);
    }
    Ok(())
}

/// For each: what its picture's alpha holds, and for opaque cards the share of them that it would cut out.
fn look_at<'a>(executor: &Executor, subjects: &'a [Subject]) -> Result<Vec<(Alpha, f32)>> {
    let mut questions = Vec::new();
    let mut ask = |subject: &'a Subject| {
        let Some(image) = subject.material.base_color_image() else { return Ok(Some(Alpha::Solid)) };
        let samples = subject.parts.iter().take(8).flat_map(|(_, part)| &part.samples);
        let places = match subject.material.gltf.alpha_mode {
            AlphaMode::Opaque if !subject.is_cards() || subject.settings.cutoff.is_some() => {
                return Ok(Some(Alpha::Solid));
            }
            AlphaMode::Opaque => samples.map(|sample| sample.uv).collect(),
            // Most leaves are such. They are taken at their word, so that painting one redoes only its texture.
            AlphaMode::Mask if subject.is_cards() => {
                let Pixels::Encoded(file) = image.pixels else { return Ok(Some(Alpha::Outline)) };
                let has_alpha = bake_texture::may_have_alpha(&executor.read(file)?);
                return Ok(Some(if has_alpha { Alpha::Outline } else { Alpha::Solid }));
            }
            _ => Vec::new(),
        };
        questions.push((subject.pack, image, places));
        Ok(None)
    };
    let known = subjects.iter().map(&mut ask).collect::<Result<Vec<_>>>()?;
    let mut answers = look(executor, &questions, false)?.into_iter().map(|(alpha, texels)| {
        (alpha, texels.iter().filter(|texel| texel[3] < 128).count() as f32 / texels.len().max(1) as f32)
    });
    Ok(known
        .into_iter()
        .filter_map(|known| known.map(|alpha| (alpha, 0.0)).or_else(|| answers.next()))
        .collect())
}

fn decide(subject: &mut Subject, alpha: Alpha, holes: f32, notes: &mut Notes) {
    let least_of_vertices = match subject.material.vertex_colors {
        ColorUse::Tint => subject
            .parts
            .iter()
            .filter_map(|(_, part)| part.vertex_alpha)
            .map(|[least, _]| least)
            .fold(1.0, f32::min),
        _ => 1.0,
    };
    let is_in_doubt = std::mem::take(&mut subject.material.may_be_cutout) && least_of_vertices >= 0.99;
    let gltf = &subject.material.gltf;
    let is_whole = alpha == Alpha::Solid && least_of_vertices * gltf.base_color()[3] > gltf.cutoff();
    // OBJ and FBX have no word for a cut-out, so there a picture without alpha is usually just that.
    let was_meant_cut = gltf.alpha_mode == AlphaMode::Mask || gltf.double_sided || subject.is_named_foliage();
    if is_whole && was_meant_cut && subject.wants_outline() && least_of_vertices >= 0.99 {
        let text =
            "is on cards, but its picture has no alpha to cut them out (`opacity` on the material names one)";
        subject.note(notes, text);
    }
    let mode = match (gltf.alpha_mode, alpha) {
        (AlphaMode::Blend, Alpha::Solid) if is_in_doubt => AlphaMode::Opaque,
        (AlphaMode::Blend, Alpha::Outline) if is_in_doubt => {
            let text =
                "is a cut-out, so it is MASK instead of BLEND (`keep_blend = true` on the pack leaves it)";
            subject.note(notes, text);
            AlphaMode::Mask
        }
        // Cards stay as they are: only cut-outs let light through.
        (AlphaMode::Mask, _) if is_whole && !subject.is_cards() && subject.settings.cutoff.is_none() => {
            AlphaMode::Opaque
        }
        (AlphaMode::Opaque, Alpha::Outline) if holes > 0.1 => {
            let text = "is OPAQUE, so the outline in its picture's alpha is ignored (`cutoff = 0.5` on the material \
                cuts it out)";
            return subject.note(notes, text);
        }
        _ => return,
    };
    (subject.material.gltf.alpha_mode, subject.material.gltf.alpha_cutoff) = (mode, None);
}

impl Subject<'_> {
    /// Whether it is drawn on cards with an alpha that only its own picture could give.
    fn wants_outline(&self) -> bool {
        let has_own_picture =
            self.material.base_color_image().is_some_and(|image| matches!(image.pixels, Pixels::Encoded(_)));
        let gltf = &self.material.gltf;
        has_own_picture
            && gltf.alpha_mode != AlphaMode::Opaque
            && gltf.base_color()[3] > 0.99
            && self.is_cards()
    }
}

/// Finds the first of some files that lies beside another.
#[derive(Serialize, Deserialize)]
struct FindBeside {
    from: String,
    names: Vec<String>,
}

impl Action for FindBeside {
    const STAGE: &'static str = "find alpha";
    type Output = Option<String>;

    fn run(&self, context: &Context) -> Result<Option<String>> {
        Ok(self.names.iter().find_map(|name| context.find_beside(&self.from, name).ok()))
    }
}

/// Gives the base colour the alpha map that lies beside it. False if there is none.
fn take_sister_alpha(executor: &Executor, subject: &mut Subject, notes: &mut Notes) -> Result<bool> {
    let slot = subject.material.gltf.pbr.base_color_texture.as_ref().expect("it has a picture").index;
    let image = &mut subject.material.textures[slot].image;
    let Some(search) = sister_search(image) else { return Ok(false) };
    let Some(path) = executor.run(&format!("{}/{}", subject.pack, image.name), search)? else {
        return Ok(false);
    };
    let opacity = Box::new(Pixels::Encoded(executor.sources.open_found(path)?.blob));
    image.derive(|color| Pixels::Masked { color: Some(color), opacity });
    subject.note(
        notes,
        "takes its alpha from the map beside its picture (`opacity` on the material names another)",
    );
    Ok(true)
}

fn sister_search(image: &Image) -> Option<FindBeside> {
    let (from, folders, own) = match image.home.as_ref()? {
        Home::File(path) => (path, &[""][..], path.rsplit('.').next().map(str::to_lowercase)),
        // Only a name that came from a library of maps says what its sisters are called.
        Home::Model(path) if vocabulary::says(image.stem(), COLOR_WORDS) => {
            (path, &["", "textures/"][..], None)
        }
        Home::Model(_) => return None,
    };
    let extensions: Vec<_> = ["png", "jpg"]
        .into_iter()
        .chain(own.as_deref().filter(|own| !["png", "jpg"].contains(own)))
        .collect();
    let mut names = Vec::new();
    for (folder, stem) in folders
        .iter()
        .flat_map(|folder| sister_stems(image.stem()).into_iter().map(move |stem| (folder, stem)))
    {
        names.extend(extensions.iter().map(|extension| format!("{folder}{stem}.{extension}")));
    }
    Some(FindBeside { from: from.clone(), names })
}

/// `fern_alpha_1k` and `fern_opacity_1k` for `fern_diff_1k`, and `fern_alpha` and `fern_opacity` for `fern`.
fn sister_stems(stem: &str) -> [String; 2] {
    // Blender names a picture that it joined after both of its parts.
    let stem = stem
        .split_once('-')
        .filter(|(_, rest)| vocabulary::says(rest, "alpha opacity"))
        .map_or(stem, |(own, _)| own);
    let word =
        names::words(stem).skip(1).filter(|word| vocabulary::says(&stem[word.clone()], COLOR_WORDS)).last();
    let (before, after) = match word {
        Some(word) => {
            let before = &stem[..word.start];
            let base = ["Base", "base_", "Base_"].into_iter().find_map(|base| before.strip_suffix(base));
            (base.unwrap_or(before).to_owned(), &stem[word.end..])
        }
        None => (format!("{stem}_"), ""),
    };
    ["alpha", "opacity"].map(|word| format!("{before}{word}{after}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alpha_map_is_named_as_its_library_would() {
        for (color, alpha) in [
            ("fern_02_diff_1k", "fern_02_alpha_1k"),
            ("LeafSet004_2K-JPG_Color", "LeafSet004_2K-JPG_opacity"),
            ("Oak_Leaves_BaseColor", "Oak_Leaves_opacity"),
            ("qgCoa2_2K_Albedo", "qgCoa2_2K_opacity"),
            ("fern_02_diff-fern_02_alpha", "fern_02_alpha"),
            ("leaf", "leaf_alpha"),
        ] {
            assert!(sister_stems(color).contains(&alpha.to_owned()), "{:?}", sister_stems(color));
        }
    }
}
