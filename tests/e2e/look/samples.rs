//! The three small samples.

use crate::support::{Project, repository};

#[test]
fn each_sample_has_its_trees_and_equal_draws_in_three_tiers_with_budgets() {
    let project = Project::new();
    for folder in ["ArtSource", "manifests"] {
        project.copy_in(&repository().join(folder), folder);
    }
    for (name, layer, trees) in [
        ("blossom", "cherries", [760, 520, 210]),
        ("falls", "trees", [900, 620, 240]),
        ("moonlit", "birches", [170, 110, 36]),
    ] {
        let tiers = project.bake(name).index.tiers;
        assert_eq!(Vec::from_iter(tiers.iter().map(|tier| tier.layers[layer].instances)), trees, "{name}");
        for tier in &tiers {
            assert_eq!(tier.counts.draws, tiers[0].counts.draws, "{name}");
            assert!(tier.budget.max_triangles.is_some() && !tier.drifts.is_empty(), "{name}");
        }
    }
}
