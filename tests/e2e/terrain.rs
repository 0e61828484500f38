//! Heightmaps, the terrain's cells, and plants that stand on them.

use crate::support::land::{self, HILLS, batches, instances, tiers};
use crate::support::{art, assert_valid_gltf, shared_art};
use bake_bundle::reader::{Instance, Primitive, Scene};
use glam::{DVec3, Vec3, Vec3Swizzles};
use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, Rgb};
use std::collections::BTreeMap;

/// A manifest with no layer would show all the art.
const NO_PLANTS: &str = "\n[layer.none]\nvariants = ['rocks/*']\ncount = 0";

fn cells(scene: &Scene) -> impl Iterator<Item = &Primitive> {
    batches(scene, "terrain").map(|batch| &scene.meshes[batch.mesh].primitives[0])
}

fn triangles(scene: &Scene) -> Vec<[Vec3; 3]> {
    let corners =
        |cell: &Primitive| cell.indices.iter().map(|&i| cell.positions()[i as usize]).collect::<Vec<_>>();
    cells(scene).flat_map(corners).collect::<Vec<_>>().as_chunks().0.to_vec()
}

/// How far `pivot` is above the drawn triangle under it.
fn gap(pivot: DVec3, triangles: &[[Vec3; 3]]) -> f64 {
    let height = |triangle: &[Vec3; 3]| {
        let [a, b, c] = triangle.map(|corner| corner.as_dvec3() - pivot);
        let weights = DVec3::new(c.xz().perp_dot(b.xz()), a.xz().perp_dot(c.xz()), b.xz().perp_dot(a.xz()));
        (weights.min_element() >= 0.0).then(|| weights.dot(DVec3::new(a.y, b.y, c.y)) / weights.element_sum())
    };
    -triangles.iter().find_map(height).expect("no triangle faces up under the plant")
}

/// Whether the highest corner of a tree's trunk is in the drawn ground, to within the step that bedding goes in.
fn is_bedded(tree: &Instance, triangles: &[[Vec3; 3]]) -> bool {
    let corners = art::pillar(0.2, 1.0).map(|[corner, ..]| tree.place(corner.into()));
    let gaps = corners.into_iter().chain([tree.pivot]).map(|corner| gap(corner, triangles));
    (-0.01..0.002).contains(&gaps.fold(f64::MIN, f64::max))
}

#[test]
fn plants_stand_on_the_triangles_of_their_own_tier() {
    let layer = "[layer.wood]\nvariants = ['trees/*']\ncount = 300\nsize = [399, 399]";
    let scenes = tiers(&format!("{HILLS}resolution = {{ high = 45, low = 7 }}\n{layer}"));
    for (scene, squares) in scenes.iter().zip([45, 7]) {
        let (triangles, wood) = (triangles(scene), instances(scene, "wood"));
        assert_eq!((triangles.len(), wood.len()), (2 * squares * squares, 300));
        assert!(wood.iter().all(|tree| is_bedded(tree, &triangles)));
    }
}

#[test]
fn cells_meet_without_a_crack_or_a_seam() {
    let project = land::project();
    project.write("ground.png", art::leaves(8, 0));
    let look = "texture = 'ground.png'\ntexture_size = 7\nnormal_map = 'ground.png'\nnormal_map_size = 3";
    for size in ["[400, 250]", "[61000.5, 38000]"] {
        let hills = HILLS.replace("[400, 400]", size);
        let tables = format!("{hills}resolution = 37\n{look}\ncolors = [{{ color = '#808080' }}]{NO_PLANTS}");
        let scene = land::manifest(&project, &tables).scene("land");
        assert_eq!(cells(&scene).count(), 4 * if size == "[400, 250]" { 3 } else { 2 });
        let mut vertices = BTreeMap::new();
        for (cell, i) in cells(&scene).flat_map(|cell| (0..cell.positions().len()).map(move |i| (cell, i))) {
            let values = cell.attributes.values().map(|attribute| {
                attribute.values.chunks(attribute.format.element.width()).nth(i).unwrap().to_vec()
            });
            let values: Vec<_> = values.collect();
            let place = cell.positions()[i].xz().to_array().map(f32::to_bits);
            assert_eq!(
                (values.len(), vertices.entry(place).or_insert(values.clone())),
                (5, &mut values.clone())
            );
        }
        assert_eq!(vertices.len(), 38 * 24);
    }
    assert_valid_gltf([project.path("out/land")]);
}

#[test]
fn every_format_gives_the_same_heights() {
    let (project, samples) = (land::project(), land::hills());
    let grey = DynamicImage::from(ImageBuffer::<Luma<u16>, _>::from_raw(33, 33, samples.clone()).unwrap());
    let metres = |x, y| Rgb([f32::from(samples[(33 * y + x) as usize]) / 65535.0 * 60.0; 3]);
    let files = [
        ("8.png", grey.to_luma8().into(), ImageFormat::Png),
        ("16.png", grey.clone(), ImageFormat::Png),
        ("16.tif", grey.clone(), ImageFormat::Tiff),
        ("shares.exr", grey.to_rgb32f().into(), ImageFormat::OpenExr),
        ("metres.exr", ImageBuffer::from_fn(33, 33, metres).into(), ImageFormat::OpenExr),
    ];
    for (name, image, format) in &files {
        image.save_with_format(project.path(&format!("ArtSource/{name}")), *format).unwrap();
    }
    for name in files.iter().map(|file| file.0).chain(["hills.r16"]) {
        let hills = HILLS.replace("hills.r16", name);
        let hills = if name == "metres.exr" { hills.replace("height = [0, 60]", "") } else { hills };
        let scene = land::manifest(&project, &format!("{hills}{NO_PLANTS}")).scene("land");
        assert_eq!(cells(&scene).map(|cell| cell.triangles()).sum::<u64>(), 2 * 32 * 32);
        for vertex in triangles(&scene).as_flattened() {
            let sample = ((vertex.xz() + 200.0) / 12.5).as_usizevec2();
            let expected = f32::from(samples[33 * sample.y + sample.x]) / 65535.0 * 60.0;
            assert!((vertex.y - expected).abs() < 0.001, "{name}");
        }
    }
    land::manifest(&project, &HILLS.replace("hills.r16", "metres.exr"))
        .run(&["land"])
        .fails(&["already in metres"]);
    land::manifest(&project, &HILLS.replace("height = [0, 60]", "")).run(&["land"]).fails(&["add `height"]);
    project.write("ArtSource/hills.r16", [0; 12]);
    land::manifest(&project, HILLS).run(&["land"]).fails(&["hills.r16", "12 bytes", "samples = "]);
    land::manifest(&project, &format!("{HILLS}samples = [3, 2]")).run(&["land"]).ok();
}

#[test]
fn coats_follow_height_and_slope() {
    let coats = "colors = [
        { color = '#00ff00' },
        { color = '#ffffff', altitude = [40, 60], altitude_fade = 2 },
        { color = '#ff0000', slope = [30, 90], slope_fade = 2 },
    ]";
    let (scene, mut seen) = (&tiers(&format!("{HILLS}{coats}{NO_PLANTS}"))[0], [0; 3]);
    for cell in cells(scene) {
        let vertices = cell.positions().iter().zip(cell.normals().unwrap());
        for ((at, normal), color) in vertices.zip(cell.attribute::<3>("COLOR_0").unwrap()) {
            let coat = match (normal.normalize().y.acos().to_degrees(), at.y) {
                (32.0.., _) => 2,
                (..28.0, 41.0..) => 1,
                (..28.0, ..39.0) => 0,
                _ => continue,
            };
            assert_eq!(color, &[[0.0, 1.0, 0.0], [1.0; 3], [1.0, 0.0, 0.0]][coat]);
            seen[coat] += 1;
        }
    }
    assert!(seen.iter().all(|&count| count > 20));
}

#[test]
#[ignore = "needs ../shared/art"]
fn plants_keep_their_footing_20_km_out_on_mont_blanc() {
    let heightmap = shared_art("terrain/mont-blanc/alps-montblanc.png");
    let project = land::project();
    project.write("height.png", std::fs::read(heightmap).unwrap());
    let tables =
        "[terrain]\nsource = 'height.png'\nsize = [60000, 60000]\nheight = [454, 4810]\nresolution = 128
        [layer.all]\nvariants = ['trees/*']\ncount = 100
        [layer.far]\nvariants = ['trees/*']\ncount = 100\ncenter = [20000, -21000]\nradius = 50";
    let scene = land::manifest(&project, tables).scene("land");
    let (triangles, trees) =
        (triangles(&scene), [instances(&scene, "all"), instances(&scene, "far")].concat());
    assert_eq!(trees.len(), 200);
    assert!(trees.iter().all(|tree| is_bedded(tree, &triangles)));
}
