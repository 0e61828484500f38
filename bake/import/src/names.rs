//! What a node's name says of it.

use std::ops::Range;

/// Names that exporters put around a file's content.
const WRAPPERS: &[&str] = &[
    "root",
    "node",
    "scene",
    "sketchfab",
    "model",
    "gltf",
    "collection",
    "group",
    "empty",
    "null",
    "world",
    "tmp",
    "parent",
    "aux",
    "armature",
    "collada",
    "visual",
    "unnamed",
    "default",
    "up",
    "y",
    "z",
];
const FILE_EXTENSIONS: &[&str] = &["fbx", "obj", "gltf", "glb", "dae", "blend", "gles", "usdz", "stl"];
/// Names that modelling tools give to what the artist did not name.
const DEFAULTS: &[&str] = &[
    "object",
    "mesh",
    "geo",
    "geometry",
    "primitive",
    "material",
    "mat",
    "shape",
    "cube",
    "plane",
    "sphere",
    "icosphere",
    "cylinder",
    "cone",
    "circle",
    "poly",
    "surface",
    "p",
];
const TRUNK: &[&str] = &["trunk", "trunks", "bark", "stem", "stems", "stalk", "wood"];
const LIMBS: &[&str] = &["branch", "branches", "twig", "twigs", "roots"];
const FOLIAGE: &[&str] = &[
    "leaf", "leaves", "leafs", "foliage", "needle", "needles", "frond", "fronds", "bough", "boughs", "crown",
    "canopy", "petal", "petals", "blossom", "blossoms", "fruit", "fruits",
];

/// After one of these, the word for a part is that of a species: `Fruit_Tree`.
const PLANTS: &[&str] = &["tree", "trees", "plant", "plants", "bush", "bushes", "forest", "pack"];

/// The part of a plant that a name speaks of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Organ {
    Trunk,
    Limb,
    Foliage,
}

/// How well a name would serve as a variant's, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Merit {
    /// None, or an exporter's: `RootNode`.
    Wrapper,
    /// A modelling tool's: `Cube.001`.
    Default,
    /// That of a part: `Oak_Trunk`.
    Part,
    Proper,
}

pub fn merit(name: &str) -> Merit {
    let lettered = || words(name).map(|word| &name[word]).filter(|word| !is_number(word));
    let is_file = name.rsplit_once('.').is_some_and(|(_, extension)| is_in(FILE_EXTENSIONS, extension));
    let is_filler = |word| is_in(WRAPPERS, word) || word.eq_ignore_ascii_case("lod");
    if is_file || lettered().all(is_filler) {
        Merit::Wrapper
    } else if lettered().all(|word| is_filler(word) || is_in(DEFAULTS, word)) {
        Merit::Default
    } else if organ(name).is_some() {
        Merit::Part
    } else {
        Merit::Proper
    }
}

pub fn organ(name: &str) -> Option<Organ> {
    organ_word(name).map(|(organ, _)| organ)
}

/// The name without the word for its part: `Oak` for `Oak_Trunk`.
pub fn without_organ(name: &str) -> String {
    organ_word(name).map_or_else(|| name.into(), |(_, word)| cut(name, word))
}

/// The level in a name such as `Oak_LOD1`.
pub fn lod(name: &str) -> Option<u8> {
    lod_words(name).map(|(level, _)| level)
}

/// `Oak` for `Oak_LOD1`.
pub fn without_lod(name: &str) -> String {
    lod_words(name).map_or_else(|| name.into(), |(_, words)| cut(name, words))
}

fn organ_word(name: &str) -> Option<(Organ, Range<usize>)> {
    let organs = [(Organ::Trunk, TRUNK), (Organ::Limb, LIMBS), (Organ::Foliage, FOLIAGE)];
    let known = |word: Range<usize>| {
        organs.iter().find(|(_, list)| is_in(list, &name[word.clone()])).map(|&(organ, _)| (organ, word))
    };
    let (organ, word) = words(name).filter_map(known).last()?;
    let rest = &name[word.end..];
    words(rest).next().is_none_or(|next| !is_in(PLANTS, &rest[next])).then_some((organ, word))
}

fn lod_words(name: &str) -> Option<(u8, Range<usize>)> {
    if !name.as_bytes().windows(3).any(|letters| letters.eq_ignore_ascii_case(b"lod")) {
        return None;
    }
    let level = |(word, next): (Range<usize>, Range<usize>)| {
        // The number in Blender's `Oak_LOD.001` counts copies.
        let is_lod = name[word.clone()].eq_ignore_ascii_case("lod") && &name[word.end..next.start] != ".";
        Some((name[next.clone()].parse().ok().filter(|_| is_lod)?, word.start..next.end))
    };
    words(name).zip(words(name).skip(1)).filter_map(level).last()
}

/// Takes out `words` and the separator that goes with them.
fn cut(name: &str, words: Range<usize>) -> String {
    let is_separator = |c: char| "_-. ".contains(c);
    match (name[..words.start].trim_end_matches(is_separator), &name[words.end..]) {
        ("", after) => after.trim_start_matches(is_separator).into(),
        (before, after) => format!("{before}{after}"),
    }
}

/// Splits at punctuation, around numbers, and where a capital follows a small letter.
pub fn words(name: &str) -> impl Iterator<Item = Range<usize>> {
    let mut chars = name.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, mut last) = chars.find(|(_, c)| c.is_alphanumeric())?;
        let continues = |last: char, c: char| {
            c.is_alphanumeric()
                && c.is_numeric() == last.is_numeric()
                && !(last.is_lowercase() && c.is_uppercase())
        };
        while let Some((_, c)) = chars.next_if(|&(_, c)| continues(last, c)) {
            last = c;
        }
        Some(start..chars.peek().map_or(name.len(), |&(end, _)| end))
    })
}

fn is_number(word: &str) -> bool {
    word.starts_with(char::is_numeric)
}

fn is_in(list: &[&str], word: &str) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_are_read_however_they_are_spelt() {
        for (name, level, rest) in [
            ("Oak_LOD1", Some(1), "Oak"),
            ("oak-lod-2", Some(2), "oak"),
            ("OakLOD03.001", Some(3), "Oak.001"),
            ("LOD0_Fichte grün", Some(0), "Fichte grün"),
            ("Lodgepole_2", None, "Lodgepole_2"),
            ("Clod_1", None, "Clod_1"),
            ("Oak_LOD.001", None, "Oak_LOD.001"),
        ] {
            assert_eq!((lod(name), without_lod(name).as_str()), (level, rest), "{name}");
        }
    }

    #[test]
    fn the_artists_names_rank_above_the_tools() {
        let ranked =
            ["", "GLTF_SceneRootNode", "2cfc5a.fbx", "pCube12", "OakTrunk", "FruitTree", "松"].map(merit);
        use Merit::*;
        assert_eq!(ranked, [Wrapper, Wrapper, Wrapper, Default, Part, Proper, Proper]);
    }
}
