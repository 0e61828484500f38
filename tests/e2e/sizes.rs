//! What would not fit in memory, or in a loader, is refused before the memory is taken.
#![cfg(target_os = "linux")]

use crate::support::{Project, Run, land};

/// Bakes with at most 1 GB.
fn capped(project: &Project) -> Run {
    Run::of(
        &mut project.command_through(
            &["sh", "-c", "ulimit -d 1000000 && exec \"$@\"", "sh"],
            &["land", "--jobs", "2"],
        ),
    )
}

#[test]
fn too_many_nodes_cells_or_plants_are_refused_at_their_key() {
    let layer = |name, keys| format!("[layer.{name}]\nvariants = ['rocks/*']\nradius = 5000\n{keys}\n");
    let plain = |project: &Project| {
        _ = project.edit("manifests/land.toml", "[output]", "[output]\ngeometry = 'plain'")
    };
    let project = land::project();

    land::manifest(&project, &layer("a", "count = 500_000\ncell_size = 10"));
    capped(&project).fails(&["cell_size = 10", "the limit is 200000"]);

    land::manifest(&project, &["a", "b"].map(|name| layer(name, "count = 15_000_000")).concat());
    capped(&project).fails(&["count = 15_000_000", "loaders read at most"]);

    plain(land::manifest(&project, &["a", "b", "c"].map(|name| layer(name, "count = 900_000")).concat()));
    capped(&project).fails(&["count = 900_000", "2700000 nodes"]);

    project.write("ArtSource/t.csv", "variant,x,z\n".to_owned() + &"Boulder,1,2\n".repeat(600_000));
    plain(land::manifest(&project, "[layer.a]\ntable = 'ArtSource/t.csv'\n[tier.high]\n[tier.low]"));
    capped(&project).fails(&["table = 'ArtSource/t.csv'", "1200000 nodes"]);
}

#[test]
fn too_many_lods_are_refused() {
    let (project, shares) = (land::project(), Vec::from_iter((1..=13).map(|lod| 1.0 / f64::from(lod + 1))));
    land::manifest(&project, &format!("[pack.more]\nsource = 'ArtSource/rocks.glb'\nlods = {shares:?}"));
    capped(&project).fails(&["pack.more.lods", "13 LODs"]);
}
