//! Whether a name speaks of something.

use crate::names;

/// Leaves, and what else of a plant is soft.
pub const FOLIAGE: &str = "leaf leaves foliage needle frond canopy crown petal blossom flower grass fern blade \
    blatt blaetter hoja folha feuille foglie";

/// Whether `name` has one of the space-separated `words`: alone, in the plural, or at the end of a compound such as
/// `palmtree`.
pub fn says(name: &str, words: &str) -> bool {
    last_said(name, words).is_some()
}

/// Where the last such word ends.
pub fn last_said(name: &str, words: &str) -> Option<usize> {
    let is_listed = |own: &str| {
        let forms = [Some(own), own.strip_suffix('s'), own.strip_suffix("es")];
        let mut pairs =
            forms.into_iter().flatten().flat_map(|own| words.split(' ').map(move |word| (own, word)));
        pairs.any(|(own, word)| {
            own.strip_suffix(word).is_some_and(|rest| rest.is_empty() || rest.len() >= 3 && word.len() >= 4)
        })
    };
    names::words(name)
        .filter(|word| is_listed(&name[word.clone()].to_lowercase()))
        .map(|word| word.end)
        .last()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_in_plurals_and_compounds_but_not_by_chance() {
        for name in ["Tree_01", "lowpoly-trees", "PalmTree", "palmtree", "Bushes.001", "PINE"] {
            assert!(says(name, "tree bush pine fir"), "{name}");
        }
        for name in ["Street", "Spines", "Alpine hut", "Campfire", "kefir", ""] {
            assert!(!says(name, "tree bush pine fir"), "{name}");
        }
    }
}
