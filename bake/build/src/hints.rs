//! Hints for a name that matches nothing. A wrong hint is worse than none.

use crate::text::folded;
use std::collections::BTreeSet;

/// No more names than this are worth listing.
const FEW: usize = 8;

/// A hint that names what `wrong` is a slip for. Failing that it lists the `valid` names, if they are few.
pub fn did_you_mean<'a>(wrong: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let valid: Vec<_> = valid.into_iter().collect();
    slip_hint(wrong, valid.iter().copied()).or_else(|| {
        let mut distinct = BTreeSet::new();
        let are_few = valid.iter().all(|name| !distinct.insert(format!("`{name}`")) || distinct.len() <= FEW);
        are_few.then(|| match Vec::from_iter(distinct).as_slice() {
            [] => "there are none to choose from".into(),
            [only] => format!("there is only {only}"),
            [most @ .., last] => format!("there are {} and {last}", most.join(", ")),
        })
    })
}

/// A hint that names what `wrong` is a slip for, where a list would not help.
pub fn slip_hint<'a>(wrong: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<String> {
    meant(wrong, valid).map(|name| format!("did you mean `{name}`?"))
}

/// The name that was likely meant: one that differs by a slip, or else the only one that `wrong` is some words of.
pub fn meant<'a>(wrong: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Among thousands, only those that begin most alike are worth the full comparison.
    const MOST: usize = 256;
    let shared =
        |name: &str| name.bytes().zip(wrong.bytes()).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    let mut valid: Vec<_> = valid.into_iter().collect();
    let are_all_compared = valid.len() <= MOST;
    if !are_all_compared {
        valid.select_nth_unstable_by_key(MOST, |name| std::cmp::Reverse(shared(name)));
        valid.truncate(MOST);
    }
    let (wrong, valid) = (words(wrong), Vec::from_iter(valid.into_iter().map(|name| (name, words(name)))));
    let slips = valid.iter().filter_map(|(name, right)| Some((edits(&wrong, right)?, *name)));
    slips
        .min_by_key(|&(edits, name)| (edits, std::cmp::Reverse(shared(name)), name))
        .map(|slip| slip.1)
        .or_else(|| {
            let longer =
                valid.iter().filter(|(_, right)| !wrong.is_empty() && differing(&wrong, right)[0].is_empty());
            let longer: BTreeSet<_> = longer.map(|&(name, _)| name).collect();
            longer.first().copied().filter(|_| longer.len() == 1 && are_all_compared)
        })
}

/// The edits from one name to another, if they are few enough for a slip. Only the words that differ count, or
/// `min_slope` would be one for `max_slope`, and `trees/Elm` for `trees/Ash`.
fn edits(wrong: &[String], right: &[String]) -> Option<usize> {
    let [wrong, right] = differing(wrong, right).map(|words| words.concat());
    let edits = strsim::damerau_levenshtein(&wrong, &right);
    let lengths = [&wrong, &right].map(|text| text.chars().count());
    let (shorter, longer) = (lengths[0].min(lengths[1]), lengths[0].max(lengths[1]));
    let alike = wrong.chars().zip(right.chars()).take_while(|(a, b)| a == b).count();
    let count = |text: &str, letter: char| text.matches(letter).count();
    let is_shuffled = shorter == longer && wrong.chars().all(|c| count(&wrong, c) == count(&right, c));
    let is_slip = match edits {
        0 => true,
        // Another number is another thing.
        _ if [&wrong, &right].iter().all(|text| text.chars().all(char::is_numeric)) => false,
        // Another letter makes another word, if it is the first or one of few: `height`, `weight`.
        1 if shorter == longer && !is_shuffled => longer >= 4 && alike >= 1,
        1 => longer >= 3,
        // Opposites differ at their start: `include`, `exclude`.
        2 => longer >= 6 && alike >= 3 || longer >= 5 && is_shuffled && alike >= 1,
        _ => false,
    };
    is_slip.then_some(edits)
}

/// Each name without the words that both begin or end with.
fn differing<'a>(mut a: &'a [String], mut b: &'a [String]) -> [&'a [String]; 2] {
    while !a.is_empty() && a.first() == b.first() {
        (a, b) = (&a[1..], &b[1..]);
    }
    while !a.is_empty() && a.last() == b.last() {
        (a, b) = (&a[..a.len() - 1], &b[..b.len() - 1]);
    }
    [a, b]
}

/// In small letters, split at punctuation, around numbers and before capitals. Numbers lose their leading zeros.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = crate::text::composed(name).chars().collect();
    let continues = |a: &char, b: &char| {
        a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
            || a.is_numeric() && b.is_numeric()
    };
    let words = letters.chunk_by(continues).filter(|word| word[0].is_alphanumeric()).map(String::from_iter);
    words
        .map(|word| word.parse::<u64>().map_or_else(|_| folded(&word), |number| number.to_string()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_named() {
        for (wrong, right) in [
            ("sede", "seed"),
            ("Rok", "Rock"),
            ("trees/Oka", "trees/Oak"),
            ("baseColour", "base_color"),
            ("leafs.png", "leaves.png"),
            ("Oak 01", "Oak_1"),
            ("max_triangles", "max_view_triangles"),
        ] {
            assert_eq!(meant(wrong, ["Oak_2", right, "max_slope"]), Some(right), "{wrong}");
        }
    }

    #[test]
    fn another_word_or_an_opposite_is_no_slip() {
        for (wrong, other) in [
            ("extends", "seed"),
            ("include", "exclude"),
            ("min_slope", "max_slope"),
            ("minimum", "maximum"),
            ("keep_near", "keep_clear"),
            ("no_billboard", "billboard"),
            ("unfreeze", "freeze"),
            ("weight", "height"),
            ("trees/Elm", "trees/Ash"),
            ("Oak_11", "Oak_111"),
            ("#70a030", ".gitattributes"),
            ("", "seed"),
        ] {
            assert_eq!(meant(wrong, [other]), None, "{wrong}");
        }
    }

    #[test]
    fn few_names_are_listed_and_many_are_not() {
        assert_eq!(did_you_mean("ultra", ["low", "high", "low"]).unwrap(), "there are `high` and `low`");
        assert_eq!(did_you_mean("ultra", "a b c d e f g h i".split(' ')), None);
    }
}
