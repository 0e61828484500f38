//! Rendered billboards beside their full meshes, 100 pixels across, from the ground and from the air.

use crate::support::{Project, shared_art};
use bake_viewer::{Camera, Gpu, Look, Options, Viewer, direction};
use glam::Vec3;

const SIDE: u32 = 128;
/// Azimuth and elevation. None is that of a view, and the sun is behind, beside and before the camera.
const DIRECTIONS: [[f32; 2]; 4] = [[137.0, 0.0], [10.0, 25.0], [254.0, 85.0], [137.0, 55.0]];

/// Coverage in cells of four by four pixels, and the mean brightness.
fn looks(project: &Project, keys: &str) -> [(Vec<f32>, f32); 4] {
    let manifest = format!("[pack.p]\nsource = 'ArtSource/tree.glb'\n{keys}\n[layer.one]\ntable = 'one.csv'");
    let bundle = project.manifest("p", &manifest).bake("p");
    let size = bundle.index.variants.values().next().expect("the table names one").size;
    let options = Options { look: Look::Studio, ..Default::default() };
    let mut viewer = Viewer::new(&Gpu::headless().unwrap(), options.setup(), &bundle, &options).unwrap();
    DIRECTIONS.map(|[azimuth, elevation]| {
        let middle = Vec3::Y * size.y / 2.0;
        viewer.view.camera =
            Camera::new(middle + direction(azimuth, elevation) * 13.0 * size.max_element(), middle);
        viewer.view.camera.field_of_view = (SIDE as f32 / 1300.0).to_degrees();
        let (mut cells, mut light) = (vec![0.0; (SIDE * SIDE / 16) as usize], 0.0);
        for (x, y, pixel) in viewer.picture([SIDE; 2]).unwrap().0.enumerate_pixels() {
            let [red, green, blue, alpha] = pixel.0.map(|byte| f32::from(byte) / 255.0);
            cells[(y / 4 * SIDE / 4 + x / 4) as usize] += alpha;
            light += alpha * Vec3::new(red, green, blue).powf(2.2).dot(Vec3::new(0.2126, 0.7152, 0.0722));
        }
        let brightness = light / cells.iter().sum::<f32>();
        (cells, brightness)
    })
}

#[test]
#[ignore = "needs ../shared/art"]
fn a_real_tree_keeps_its_area_brightness_and_outline_in_three_megabytes() {
    for file in [
        "quaternius-draco/tree-oak-1",
        "quaternius-stylized-packs/palm_trees",
        "kenney-nature-kit/tree_oak_fall",
    ] {
        let project = Project::new();
        project
            .write("ArtSource/tree.glb", std::fs::read(shared_art(&format!("nature/{file}.glb"))).unwrap());
        let all = project.manifest("p", "[pack.p]\nsource = 'ArtSource/tree.glb'").bake("p");
        project
            .write("one.csv", format!("variant,x,y,z\n{},0,0,0", all.index.variants.keys().next().unwrap()));
        let bytes = || project.json("out/p/bundle.json")["counts"]["gpu_bytes"].as_u64().unwrap();

        let (meshes, before) = (looks(&project, ""), bytes());
        let billboards = looks(&project, "billboard = true\nbillboard_distance = 1");
        assert!((1_000_000..=3_000_000).contains(&(bytes() - before)), "{file}: {}", bytes() - before);
        for ((mesh, billboard), from) in meshes.iter().zip(&billboards).zip(DIRECTIONS) {
            let sum = |pick: fn(f32, f32) -> f32| {
                mesh.0.iter().zip(&billboard.0).map(|(&a, &b)| pick(a, b)).sum::<f32>()
            };
            let (area, brightness) = (sum(|_, b| b) / sum(|a, _| a) - 1.0, billboard.1 / mesh.1 - 1.0);
            let overlap = sum(f32::min) / sum(f32::max);
            assert!(
                area.abs() <= 0.07 && brightness.abs() <= 0.1 && overlap >= 0.85,
                "{file} from {from:?}: {area}, {brightness}, {overlap}"
            );
        }
    }
}
