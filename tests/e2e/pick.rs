//! `bake view --pick`, which is what a click in the window does.
#![cfg(feature = "viewer")]

use crate::support::land::{self, HILLS};
use crate::support::{Project, art};
use bake_bundle::World;
use bake_bundle::tiles::Rect;
use glam::{DVec2, DVec3, dvec3};
use serde_json::{Value, json};

/// What the middle of the picture shows.
fn pick(project: &Project, name: &str, eye: DVec3, target: DVec3) -> Value {
    let camera = [eye, target].map(|at| format!("{},{},{}", at.x, at.y, at.z)).join(",");
    let args = ["view", name, "--camera", &camera, "--size", "101x101", "--pick", "50,50", "--json"];
    project.run(&args).ok().json()["plant"].clone()
}

fn pivots(project: &Project) -> Vec<DVec3> {
    let bundle = project.bake("land");
    let plants = World::open(&bundle, bundle.tier(None).unwrap())
        .unwrap()
        .plants(Rect::centered(DVec2::ZERO, DVec2::splat(300.0)));
    plants.unwrap().iter().map(|one| one.instance.pivot).collect()
}

#[test]
fn the_entry_of_a_picked_plant_removes_it_and_no_other() {
    for output in ["[output]", "[output]\ntile_size = 100"] {
        let project = land::project();
        land::manifest(
            &project,
            &format!("{HILLS}[layer.wood]\nvariants = ['trees/Oak']\ndensity = 0.001\nspacing = 15\n"),
        );
        let before = pivots(project.edit("manifests/land.toml", "[output]", output));
        let (oak, up) = (before[before.len() / 2], DVec3::Y * 2.5);
        let picked = pick(&project, "land", oak + dvec3(3.0, 5.0, 1.0), oak + up);
        assert_eq!([&picked["layer"], &picked["variant"]], ["wood", "trees/Oak"]);
        assert_eq!(
            pick(&project, "land", oak + dvec3(9.0, 30.0, 0.0), oak + dvec3(9.0, 0.0, 0.1)),
            Value::Null
        );

        let after = pivots(project.edit(
            "manifests/land.toml",
            "spacing",
            &format!("remove = [{}]\nspacing", picked["remove"]),
        ));
        assert!(after.len() == before.len() - 1 && after.iter().all(|&at| before.contains(&at) && at != oak));
    }
}

#[test]
fn a_ray_goes_through_the_holes_of_a_cut_out() {
    let project = art::pack(&art::tree("Oak", 10.0, "leaves.png"), "[layer.row]\ntable = 'row.csv'");
    project.write("row.csv", "variant,x,z,scale\nOak,0,0,1\nOak,2.8,-9,1.4\n").bake("p");
    let along = |x: f64, y: f64| pick(&project, "p", dvec3(x, y, 20.0), dvec3(x + 0.05, y, 0.0));
    assert_eq!(
        (&along(1.0, 7.0)["pivot"], &along(1.0, 7.0)["remove"]),
        (&json!([0.0, 0.0, 0.0]), &Value::Null)
    );
    assert_eq!(along(2.8, 9.8)["pivot"], json!([2.8, 0.0, -9.0]));
    project.run(&["view", "p", "--pick", "5000,2"]).fails(&["no pixel 5000,2"]);
}

#[test]
fn far_trees_and_cover_are_named_too() {
    let project = land::project();
    let tables = "[layer.far]\nvariants = ['far/A']\ncount = 1\nradius = 0.01\n\
                  [cover.stones]\nvariants = ['rocks/Boulder']\ndensity = 0.2\ncenter = [50, 0]\nradius = 9";
    land::manifest(&project, tables).bake("land");
    let tree = pick(&project, "land", dvec3(0.0, 3.0, 900.0), DVec3::Y * 3.0);
    assert!(tree["layer"] == "far" && tree["remove"][0].as_f64().unwrap().abs() < 0.02, "{tree}");
    let stone = pick(&project, "land", dvec3(50.0, 1.0, 20.0), dvec3(50.0, 1.0, 0.0));
    assert_eq!([&stone["layer"], &stone["is_cover"]], [&json!("stones"), &json!(true)]);
}
