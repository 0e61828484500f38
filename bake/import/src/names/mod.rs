//! What a name says of a node or a file.

mod vocabulary;

use bake_build::sources::{ART_FOLDER, paths};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use vocabulary::*;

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
    let is_file = name.split('.').skip(1).any(|extension| is_in(FILE_EXTENSIONS, extension));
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

/// How tall the things that a name speaks of can be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Species {
    Tree,
    Low,
    Other,
}

/// What the last such word names: a `Flower_Tree` is a tree.
pub fn species(name: &str) -> Option<Species> {
    let lists = [(Species::Tree, TREES), (Species::Low, LOW_PLANTS), (Species::Other, OTHER_SPECIES)];
    let known = |word: Range<usize>| lists.iter().find(|(_, list)| is_in(list, &name[word.clone()]));
    words(name).filter_map(known).last().map(|&(species, _)| species)
}

/// `Trees`, but not `Grass`.
pub fn is_plural(name: &str) -> bool {
    let is_plural = |word: &str| word.ends_with('s') && !word.ends_with("ss") && !word.ends_with("us");
    words(name).map(|word| &name[word]).any(|word| is_plural(word) && species(word).is_some())
}

pub fn is_ground(name: &str) -> bool {
    has_word(name, GROUND) && species(name).is_none()
}

/// `Flower_Group`, but not a tool's `Group001`.
pub fn is_clump(name: &str) -> bool {
    has_word(name, CLUMPS) && merit(name) > Merit::Default
}

pub fn is_collider(name: &str) -> bool {
    let mut before = None;
    words(name).map(|word| &name[word]).any(|word| match before.replace(word) {
        None => is_in(COLLIDER_PREFIXES, word) || is_in(COLLIDERS, word),
        Some(before) => is_in(COLLIDERS, word) && !is_in(REMARKS, before),
    })
}

/// `Oak` for `Oak_Billboard`.
pub fn billboard_of(name: &str) -> Option<String> {
    words(name).find(|word| is_in(BILLBOARDS, &name[word.clone()])).map(|word| cut(name, word))
}

/// `Oak` for Blender's `Oak.001`.
pub fn without_copy_number(name: &str) -> Option<&str> {
    let (stem, number) = name.rsplit_once('.')?;
    (number.len() >= 3 && number.bytes().all(|byte| byte.is_ascii_digit())).then_some(stem)
}

/// The folder whose name a model takes. Every download from Sketchfab is called `scene.gltf`.
pub fn file_title(path: &str) -> Option<&str> {
    let folder =
        paths::folder(path).rsplit('/').find(|folder| !folder.is_empty() && !is_format_folder(folder))?;
    let says_something = !matches!(folder, ART_FOLDER | "." | "..") && !folder.ends_with(':');
    (path[paths::folder(path).len()..].eq_ignore_ascii_case("scene.gltf") && says_something).then_some(folder)
}

pub fn is_format_folder(folder: &str) -> bool {
    is_in(FORMAT_FOLDERS, folder) || folder.to_lowercase().starts_with("gltf")
}

/// Makes the second `Rock` `Rock_2`, or takes the next number that is free.
pub fn number_repeats(names: Vec<&mut String>) {
    let mut taken: HashSet<String> = names.iter().map(|name| name.to_string()).collect();
    let mut last_number: HashMap<String, usize> = HashMap::new();
    for name in names {
        let number = last_number.entry(name.clone()).or_default();
        *number += 1;
        if *number > 1 {
            while !taken.insert(format!("{name}_{number}")) {
                *number += 1;
            }
            *name = format!("{name}_{number}");
        }
    }
}

/// The first few of `names`, for a note.
pub fn listing<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MOST: usize = 5;
    let names: BTreeSet<_> = names.into_iter().collect();
    let first: Vec<_> = names.iter().take(MOST).map(|name| format!("`{name}`")).collect();
    let more = if names.len() > MOST { format!(" and {} more", names.len() - MOST) } else { String::new() };
    first.join(", ") + &more
}

fn has_word(name: &str, list: &[&str]) -> bool {
    words(name).any(|word| is_in(list, &name[word]))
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
