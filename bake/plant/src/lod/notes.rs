//! What an artist is told of LODs that are not as asked for.

use super::BakedLods;
use super::search::ALLOWANCE;
use bake_bundle::VariantId;
use std::collections::BTreeMap;

pub fn listed(shares: &[f64]) -> String {
    shares.iter().map(f64::to_string).collect::<Vec<_>>().join(" or ")
}

/// Of LODs that were `made` with other shares than those `wanted`, or left out.
pub fn shortfall(wanted: &[f64], made: &[f64]) -> Option<String> {
    let raised = wanted.iter().zip(made).filter(|&(wanted, &made)| made > wanted * ALLOWANCE);
    let mut parts: Vec<_> =
        raised.map(|(wanted, &made)| format!("the LOD at {wanted} has {}", rounded(made))).collect();
    parts.extend((made.len() < wanted.len()).then(|| format!("no LOD at {}", listed(&wanted[made.len()..]))));
    (!parts.is_empty()).then(|| parts.join(", and "))
}

/// To two digits.
pub fn rounded(share: f64) -> f64 {
    format!("{share:.1e}").parse().unwrap_or(share)
}

/// The notes of `variants`, which come pack by pack. Most low-poly art has a shortfall, so a pack gets one line.
pub fn notes(variants: &[(&VariantId, &BakedLods)]) -> Vec<String> {
    let mut notes = Vec::new();
    for pack in variants.chunk_by(|(a, _), (b, _)| a.pack() == b.pack()) {
        let mut subjects = BTreeMap::<&str, Vec<&VariantId>>::new();
        for (id, lods) in pack {
            lods.notes.iter().for_each(|note| subjects.entry(note).or_default().push(id));
        }
        notes.extend(subjects.into_iter().map(|(note, ids)| match ids[..] {
            [id] => format!("variant `{id}`: {note}"),
            _ => format!("variant `{}`, and {} more: {note}", ids[0], ids.len() - 1),
        }));
        let short: Vec<_> =
            pack.iter().filter_map(|(id, lods)| Some((id, lods.shortfall.as_ref()?))).collect();
        notes.extend(short.first().map(|(id, shortfall)| match short.len() {
            1 => format!("variant `{id}`: {shortfall}: fewer triangles would change its look"),
            count => format!(
                "{count} variants have larger or fewer LODs, as fewer triangles would change their look (`{id}`: {shortfall})"
            ),
        }));
    }
    notes
}
