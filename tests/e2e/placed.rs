//! Tables and scenes.

use crate::support::land::{self, HILLS, batches, instances, places};
use crate::support::{Project, art, assert_valid_gltf};
use bake_bundle::reader::Scene;
use glam::{DMat4, DQuat, DVec3, Vec3, Vec3Swizzles, dvec2, dvec3};
use serde_json::json;

const TABLE: &str = "[layer.placed]\ntable = 'placed.csv'";
const SCENE: &str = "[layer.placed]\nscene = 'scene.glb'";
const CLEAN: &str = "variant,x,y,z,yaw,scale\ntrees/Oak,1.5,,-20.25,90,1.25\nBoulder,-3,7.125,4,,\n";

fn with_table(project: &Project, text: impl AsRef<[u8]>) -> &Project {
    land::manifest(project.write("placed.csv", text), &format!("{HILLS}{TABLE}"))
}

#[test]
fn a_row_gives_place_turn_and_size_and_an_empty_y_is_the_ground() {
    let project = land::project();
    let scene = with_table(&project, CLEAN).scene("land");
    let [oak, boulder] = instances(&scene, "placed")[..] else { panic!("not two plants") };
    let under = scene.ground.unwrap().surface(oak.pivot.xz());
    // The lowest ground under the corners of its trunk.
    let height = under.height - 0.25 * under.gradient.abs().element_sum();
    assert!(oak.place(Vec3::Z).xz().abs_diff_eq(dvec2(2.75, -20.25), 0.001));
    assert!((-0.01..0.001).contains(&(oak.pivot.y - height)) && height > 1.0);
    assert_eq!(boulder.place(Vec3::ONE), dvec3(-2.0, 8.125, 5.0));
}

#[test]
fn a_table_gives_the_same_bundle_however_it_was_saved() {
    let project = land::project();
    let clean = with_table(&project, CLEAN).scene("land");
    let european = CLEAN.replace(',', ";").replace('.', ",");
    let texts = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , ").replace("trees/", "trees\\"),
        format!("sep=;\nTrees, by the lake;;;\n\n{}", european.replace('\n', "\n;;;;;\n\n")),
        european.replace('-', "\u{2212}"),
        CLEAN.replace("variant,x,y,z,yaw,scale\n", ""),
        CLEAN.replace("variant,x,y,z,yaw,scale", "# Variant ,X (m),\"Y\",Z [m],Yaw,SCALE,") + "# the end",
        "note,z,x,scale,yaw,y,variant\n\"old, big\",\"-20,25\",\"1,5\",\"1,25\",90,,oak\n,4,-3,,,\"7,125\",Boulder.002".into(),
    ];
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let western = [b"B\xe4ume\n", CLEAN.as_bytes()].concat();
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, western]) {
        assert!(with_table(&project, &bytes).scene("land") == clean, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_table_that_is_wrong_or_ambiguous_names_the_line_and_the_cause() {
    let project = land::project();
    let rows = "variant,x,y,z,yaw,scale\r\n\r\nOka,0,0,0\r\nOak,1,5,0,2,0,1\r\nOak,,0,0\r\nOak,NaN,0,0\r\nOak,900,,0\r\nOak,2 m,0,0";
    with_table(&project, rows).run(&["land"]).fails(&[
        "placed.csv:3:1",
        "did you mean `Oak`?",
        "has 7 cells",
        "`x` is empty",
        "`NaN`",
        "no ground at 900, 0",
        "placed.csv:8:1",
        "`2 m` is not a number",
    ]);
    for (text, cause) in [
        ("variant;x;z\nOak;1.234;0,5", "`1.234` could be thousands or decimals"),
        ("variant,x,z,scael\nOak,1,2,3", "did you mean `scale`?"),
        ("variant,x,z,rotation\nOak,1,2,3", "did you mean `yaw`?"),
        ("x,z,variant\n#VALUE!,2,Oak", "`#VALUE!` is not a number"),
        ("variant,x,z,X\nOak,1,2,3", "two columns"),
        ("plant,east,north\nOak,1,2", "no row names the columns"),
    ] {
        with_table(&project, text).run(&["land"]).fails(&["placed.csv", cause]);
    }
}

#[test]
fn pivots_keep_their_millimetre_20_km_from_the_origin() {
    let project = land::project();
    for xs in [&[20000.0014, 20003.3333][..], &[0.0007, 20000.0011], &[-20000.0029, 0.0007, 20000.0029]] {
        let rows = xs.iter().map(|x| ["Oak", "far/A"].map(|name| format!("{name},{x},0,{x},0,1\n")).concat());
        let scene =
            land::manifest(project.write("placed.csv", rows.collect::<String>()), TABLE).scene("land");
        let places = places(&scene, "placed");
        for &x in xs {
            assert_eq!(
                places.iter().filter(|at| at.distance([x, x].into()) < 0.001).count(),
                2,
                "{places:?}"
            );
        }
    }
}

/// The corners of every triangle of a layer in the world, each with whether it faces away from its plant.
fn corners(scene: &Scene, layer: &str) -> Vec<(DVec3, bool)> {
    let mut corners = Vec::new();
    for (batch, one) in
        batches(scene, layer).flat_map(|batch| batch.instances.iter().map(move |one| (batch, one)))
    {
        assert!(one.scale.min_element() > 0.0);
        let primitive = &scene.meshes[batch.mesh].primitives[0];
        for triangle in primitive.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|i| one.place(primitive.positions()[i as usize]));
            assert!([a, b, c].iter().all(|corner| batch.extras.bounds.contains(corner.as_vec3(), 0.0)));
            corners.extend([a, b, c].map(|corner| (corner, (b - a).cross(c - a).dot(a - one.pivot) > 0.0)));
        }
    }
    corners
}

#[test]
fn a_scene_keeps_mirror_and_shear() {
    let (project, mut gltf) = (land::project(), art::Gltf::new());
    let turn = DQuat::from_euler(glam::EulerRot::YXZ, 0.7, 0.4, 0.0);
    let at = |x: f64, scale: DVec3| DMat4::from_scale_rotation_translation(scale, turn, DVec3::X * x);
    let stretch = DMat4::from_scale(dvec3(1.0, 2.0, 0.5));
    let worlds = [
        at(0.0, dvec3(1.0, 2.0, 3.0)),
        at(20.0, dvec3(-1.0, 1.0, 1.0)),
        at(40.0, dvec3(1.0, 1.0, -2.0)),
        stretch * at(60.0, DVec3::ONE),
    ];
    for (i, world) in worlds[..3].iter().enumerate() {
        gltf.root(json!({ "name": format!("Boulder.00{i}"), "matrix": world }));
    }
    let child = gltf.push("nodes", json!({ "name": "Boulder", "matrix": at(60.0, DVec3::ONE) }));
    gltf.root(json!({ "name": "Group", "matrix": stretch, "children": [child] }));
    gltf.root(json!({ "name": "Camera" }));
    land::manifest(project.write("scene.glb", gltf.glb()), SCENE).run(&["land"]).ok().says(&["`Camera`"]);

    let scene = project.scene("land");
    assert_eq!(batches(&scene, "placed").map(|batch| batch.instances.len()).collect::<Vec<_>>(), [1, 2, 1]);
    let corners = corners(&scene, "placed");
    assert!(corners.iter().all(|corner| corner.1), "a copy is inside out");
    let source = art::pillar(1.0, 2.0).concat();
    for (world, &corner) in worlds.iter().flat_map(|world| source.iter().map(move |corner| (world, corner))) {
        let expected = world.transform_point3(Vec3::from(corner).as_dvec3());
        assert!(corners.iter().any(|corner| corner.0.distance(expected) < 4.0 / 8000.0), "{expected}");
    }
    assert_valid_gltf([project.path("out/land")]);

    gltf.root(json!({ "name": "Bolder.004" }));
    project.write("scene.glb", gltf.glb()).run(&["land"]).fails(&["scene.glb", "did you mean `Boulder`?"]);
}

#[test]
fn a_copy_of_the_packs_own_object_is_not_scaled_twice() {
    let (project, mut gltf) = (land::project(), art::Gltf::new());
    let material = gltf.push("materials", json!({}));
    let primitive = gltf.quads(&art::pillar(0.01, 0.02), material);
    let mesh = gltf.push("meshes", json!({ "primitives": [primitive] }));
    gltf.root(json!({ "name": "Boulder", "mesh": mesh, "scale": [100, 100, 100] }));
    project.write("ArtSource/rocks.glb", gltf.glb());
    gltf.root(
        json!({ "name": "Boulder.001", "mesh": mesh, "scale": [150, 150, 150], "translation": [9, 0, 0] }),
    );
    gltf.root(json!({ "name": "Boulder.002", "scale": [2, 2, 2], "translation": [30, 0, 0] }));
    let scene = land::manifest(project.write("scene.glb", gltf.glb()), SCENE).scene("land");
    let mut placed: Vec<_> =
        instances(&scene, "placed").iter().map(|one| (one.scale.y, one.pivot.x)).collect();
    placed.sort_by(|a, b| a.0.total_cmp(&b.0));
    assert_eq!(placed, [(1.0, 0.0), (1.5, 9.0), (2.0, 30.0)]);
}

#[test]
fn without_layers_packs_stand_as_in_their_source_and_an_atlas_in_a_row() {
    let scene = &land::tiers("")[0];
    assert_eq!(places(scene, "rocks"), [[0.0, 0.0].into(), [10.0, 0.0].into()]);
    let [a, b] = places(scene, "far")[..] else { panic!("not two trees") };
    assert!(a.y == b.y && a.y < -5.0 && a.distance(b) > 4.0);
}
