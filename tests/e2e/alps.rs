//! The sample scene.

use crate::support::{Project, assert_valid_gltf, repository};

#[test]
fn the_alps_are_valid_and_have_the_same_draws_in_every_tier() {
    let project = Project::new();
    for folder in ["ArtSource", "manifests"] {
        project.copy_in(&repository().join(folder), folder);
    }
    let bundle = project.bake("alps");
    assert_valid_gltf([bundle.folder()]);

    let tiers = &bundle.index.tiers;
    assert_eq!(
        tiers.iter().map(|tier| &tier.name[..]).collect::<Vec<_>>(),
        ["enhanced", "standard", "compatible"]
    );
    assert!(tiers[0].counts.billboards >= 108_556);
    for tier in tiers {
        assert_eq!(tier.counts.draws, tiers[0].counts.draws);
        let plants =
            ["birches", "dead_trees", "bushes", "flowers", "grass"].map(|layer| tier.layers[layer].draws);
        assert_eq!(plants, [10, 5, 5, 5, 3], "{}", tier.name);
    }
    if cfg!(feature = "viewer") {
        project.run(&["validate", "alps"]).ok();
    }
}
