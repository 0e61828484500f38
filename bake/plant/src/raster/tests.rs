use super::specimens::*;
use super::*;
use glam::{Mat3, uvec2, vec2, vec3};
use std::f32::consts::PI;

/// A square metre at `z`, which faces +Z.
fn square(quads: u32, z: f32) -> Primitive {
    sheets(1, [quads; 2], |_, uv| uv.extend(z))
}

fn front() -> Camera {
    Camera { rotation: Mat3::IDENTITY, corner: vec2(-0.5, 1.5), pixel: 0.01, size: uvec2(200, 200) }
}

fn scene_of(parts: impl IntoIterator<Item = (Primitive, Material)>) -> RasterMesh {
    let variant = variant(parts);
    scene(&variant, &variant.lods[0])
}

#[test]
fn neighbours_cover_each_pixel_exactly_once() {
    let scene = scene_of([(square(40, 0.0), plain([1.0; 3]))]);
    let mut counts = vec![0; 200 * 200];
    let area = scene.render_watched(&front(), true, |_, pixel, _| counts[pixel] += 1).area();
    assert_eq!((area, counts.into_iter().max()), (100 * 100, Some(1)));
}

#[test]
fn the_alpha_test_reads_the_texture_the_factor_and_the_wrap_mode() {
    let area = |shift: f32, alpha: f64| {
        let (mut card, mut material) = (square(1, 0.0), leaf([1.0; 3]));
        card.attributes.get_mut("TEXCOORD_0").unwrap().values.iter_mut().for_each(|uv| *uv += shift);
        material.gltf.pbr.base_color_factor = Some([1.0, 1.0, 1.0, alpha]);
        scene_of([(card, material)]).render(&front(), true).area() as f32 / 1e4
    };
    for (shift, alpha, expected) in
        [(0.0, 1.0, PI / 4.0), (-7.3, 0.9, PI / 4.0), (0.0, 0.4, 0.0), (2.5, 0.4, 0.0)]
    {
        assert!((area(shift, alpha) - expected).abs() < 0.01, "{shift} {alpha}: {}", area(shift, alpha));
    }
}

#[test]
fn the_nearest_face_that_is_not_culled_is_seen_with_its_normal_toward_the_eye() {
    let scene = scene_of([(square(1, 1.0), plain([1.0, 0.0, 0.0])), (square(1, 2.0), leaf([0.0, 1.0, 0.0]))]);
    let seen = |yaw: f32, cull: bool| {
        let camera = Camera::framing(&scene.positions, Camera::orbit(yaw, 0.0), 0.01, 0);
        let sample = scene.render(&camera, cull).sample(camera.size / 2).unwrap();
        assert!(sample.normal.abs_diff_eq(camera.toward(), 1e-4));
        assert!(sample.position.truncate().abs_diff_eq(Vec2::splat(0.5), 0.02));
        sample.color
    };
    assert_eq!([seen(0.0, true), seen(0.5, true), seen(0.5, false)], [Vec3::Y, Vec3::Y, Vec3::X]);
}

#[test]
fn a_quarter_turn_looks_from_plus_x() {
    assert!((Camera::orbit(0.25, 0.0).row(2)).abs_diff_eq(Vec3::X, 1e-6));
    assert!((Camera::orbit(0.0, 0.125).row(2)).abs_diff_eq(vec3(0.0, 1.0, 1.0).normalize(), 1e-6));
}

#[test]
fn a_picture_is_the_same_whether_it_is_drawn_in_lanes_or_pixel_by_pixel() {
    let tree = tree();
    let scene = scene(&tree, &tree.lods[0]);
    for (yaw, pixel) in [(0.1, 0.01), (0.37, 0.11)] {
        let whole = Camera::framing(&scene.positions, Camera::orbit(yaw, 0.05), pixel, 0);
        for camera in
            [whole, Camera { size: whole.size / 2, corner: whole.corner + vec2(1.0, -1.0), ..whole }]
        {
            let [quick, plain] =
                [scene.render(&camera, true), scene.render_watched(&camera, true, |_, _, _| {})];
            assert!(quick.area() > 100 && quick.triangles().eq(plain.triangles()));
            assert!(quick.nearness().values == plain.nearness().values);
        }
    }
}
