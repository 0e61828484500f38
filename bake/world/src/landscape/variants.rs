//! The variants that a layer's names and patterns stand for.

use super::{Entry, LayerSettings};
use bake_build::{Error, Result, did_you_mean, values};
use std::collections::BTreeMap;

/// What `patterns` match, sorted by name so that their order changes nothing. No pattern means all.
pub fn select<'a>(patterns: &[String], catalog: &'a [Entry<'a>]) -> Result<Vec<&'a Entry<'a>>> {
    let all: Vec<_> = catalog.iter().collect();
    let matches = Error::gather(patterns.iter().enumerate().map(|(index, pattern)| {
        matching(pattern, &all).map_err(|error| error.key(&["variants", &index.to_string()]))
    }))?;
    let chosen = if patterns.is_empty() { (0..all.len()).collect() } else { matches.concat() };
    let by_name: BTreeMap<_, _> = chosen.into_iter().map(|i| (&all[i].name, all[i])).collect();
    Ok(by_name.into_values().collect())
}

/// The weight of each entry. Where several keys match one, that which matches the fewest counts.
pub fn weights(settings: &LayerSettings, entries: &[&Entry]) -> Result<Vec<f64>> {
    if settings.variants.is_empty() {
        return Err(Error::new("the layer names no variants").hint("add `variants = [\"PACK/*\"]`"));
    }
    let mut keys = Error::gather(settings.weights.iter().map(|(pattern, weight)| {
        let among = |error: Error| error.item("among this layer's variants").key(&["weights", pattern]);
        Ok((matching(pattern, entries).map_err(among)?, weight.0))
    }))?;
    keys.sort_by_key(|(matches, _)| std::cmp::Reverse(matches.len()));
    let mut weights = vec![1.0; entries.len()];
    for (matches, weight) in keys {
        matches.into_iter().for_each(|index| weights[index] = weight);
    }
    Ok(weights)
}

/// The indices of the entries that a full name or a pattern matches. There is at least one.
fn matching(pattern: &str, entries: &[&Entry]) -> Result<Vec<usize>> {
    // `Tree [old]` is a name before it is a pattern.
    let mut found = those(entries, |entry| entry.name == pattern);
    if found.is_empty() {
        let (pack, name) = pattern.split_once('/').unwrap_or_default();
        let is_alias = |entry: &Entry| entry.parts().0 == pack && entry.aliases().any(|alias| alias == name);
        found = those(entries, |entry| is_alias(entry) || values::matches(pattern, &entry.name));
    }
    if !found.is_empty() {
        return Ok(found);
    }
    let names = || entries.iter().map(|entry| entry.name.as_str());
    let hint = match entries.iter().find(|entry| entry.parts().1 == pattern) {
        Some(entry) => did_you_mean(pattern, [entry.name.as_str()]),
        None if pattern.ends_with("/*") || !pattern.contains('/') => {
            let packs: Vec<_> = entries.iter().map(|entry| format!("{}/*", entry.parts().0)).collect();
            did_you_mean(pattern, packs.iter().map(String::as_str).chain(names()))
        }
        None => did_you_mean(pattern, names()),
    };
    Err(Error::new(format!("no variant matches `{pattern}`")).hint(hint))
}

fn those(entries: &[&Entry], wanted: impl Fn(&Entry) -> bool) -> Vec<usize> {
    (0..entries.len()).filter(|&index| wanted(entries[index])).collect()
}
