use super::*;
use crate::raster::luminance;
use crate::raster::specimens::*;
use bake_import::model::Attribute;
use bake_texture::{Kind, srgb};
use glam::{Vec2, Vec3, vec3};

fn settings(light: BillboardLight) -> Settings {
    Settings { views: Some(4), size: 128, light, max_texture: 4096 }
}

fn pictures(variants: &[&Model], settings: &Settings) -> (Rendered, Vec<RgbaImage>) {
    let rendered = render(&context(), variants, settings).unwrap();
    let pictures = rendered
        .pictures
        .iter()
        .map(|&png| bake_texture::decode(&context().read(png).unwrap()).unwrap())
        .collect();
    (rendered, pictures)
}

fn linear(texel: &image::Rgba<u8>) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|channel| srgb::to_linear(texel[channel])))
}

/// The UVs of points 2 cm apart on a quad that show something on `page`.
fn drawn(picture: &RgbaImage, quad: &Quad, views: Views, page: u32) -> Vec<Vec2> {
    let ([a, _, c, _], [ua, _, uc, _]) = (quad.offsets, quad.uvs);
    let points = (0..400 * 400).map(|i| vec2((i % 400) as f32 * 0.02 - 4.0, (i / 400) as f32 * 0.02) + 0.01);
    let is_inside = |point: &Vec2| {
        (0..4).all(|i| (quad.offsets[(i + 1) % 4] - quad.offsets[i]).perp_dot(point - quad.offsets[i]) >= 0.0)
    };
    let uvs =
        points.filter(is_inside).map(|point| ua + (point - a) / (c - a) * (uc - ua) + views.uv_shift(page));
    uvs.filter(|uv| image::imageops::sample_bilinear(picture, uv.x, uv.y).unwrap()[3] >= 128).collect()
}

fn nearest(picture: &RgbaImage, uv: Vec2) -> &image::Rgba<u8> {
    &picture[(uv * UVec2::from(picture.dimensions()).as_vec2()).as_uvec2().into()]
}

#[test]
fn a_billboard_has_the_area_and_brightness_of_its_mesh_under_any_sun_even_in_a_small_mip() {
    let tree = tree();
    let (rendered, pictures) = pictures(&[&tree], &settings(BillboardLight::Relightable));
    let of_normals = bake_texture::Settings { kind: Kind::Normal, ..Default::default() };
    let normals = &bake_texture::mips(pictures[1].clone(), &of_normals)[1];
    let scene = scene(&tree, &tree.lods[0]);
    for page in 0..4 {
        let camera = Camera::framing(&scene.positions, Camera::orbit(page as f32 / 4.0, 0.0), 0.02, 0);
        let render = scene.render(&camera, true);
        let mesh: Vec<_> = render.triangles().filter_map(|(pixel, _)| render.sample(pixel)).collect();
        let billboard = drawn(&pictures[0], &rendered.quads[0], rendered.views, page);
        assert!((billboard.len() as f32 / mesh.len() as f32 - 1.0).abs() < 0.03);
        for sun in [Vec3::Z, Vec3::X, vec3(-0.6, 0.8, 0.0), vec3(0.0, 0.6, -0.8)] {
            let lit =
                |color: Vec3, normal: Vec3| luminance(color) * (0.3 + normal.normalize().dot(sun).max(0.0));
            let of_mesh: f32 =
                mesh.iter().map(|sample| lit(sample.color, camera.rotation * sample.normal)).sum();
            let normal = |uv| {
                Vec3::from_array([0, 1, 2].map(|channel| f32::from(nearest(normals, uv)[channel]) - 127.5))
            };
            let of_billboard: f32 =
                billboard.iter().map(|&uv| lit(linear(nearest(&pictures[0], uv)), normal(uv))).sum();
            assert!(
                (of_billboard / of_mesh - 1.0).abs() < 0.1,
                "page {page}, sun {sun}: {}",
                of_billboard / of_mesh
            );
        }
    }
}

#[test]
fn each_page_shows_the_side_that_the_shader_picks_it_for() {
    let lopsided = variant([(crown(200, 0.4, vec3(2.0, 1.0, 0.0), 0.7), leaf([1.0; 3]))]);
    let (Rendered { quads, views, .. }, pictures) = pictures(&[&lopsided], &settings(BillboardLight::Baked));
    let ([a, _, c, _], [ua, _, uc, _]) = (quads[0].offsets, quads[0].uvs);
    for (facing, right) in [(Vec3::Z, 2.0), (Vec3::X, 0.0), (Vec3::NEG_Z, -2.0), (Vec3::NEG_X, 0.0)] {
        let page = views.page(facing, 0.0);
        let uvs = drawn(&pictures[0], &quads[0], views, page);
        let middle = uvs.iter().sum::<Vec2>() / uvs.len() as f32 - views.uv_shift(page);
        assert!((a + (middle - ua) / (uc - ua) * (c - a)).abs_diff_eq(vec2(right, 1.0), 0.1), "{facing}");
    }
}

#[test]
fn a_level_grey_card_comes_out_at_18_percent() {
    // A level card cannot be seen from the side, so this one only has the normals of one.
    let mut card = sheets(1, [1, 1], |_, uv| vec3(uv.x - 0.5, uv.y, 0.0));
    card.attributes.insert("NORMAL".into(), Attribute { width: 3, values: [0.0, 1.0, 0.0].repeat(4) });
    let picture =
        baked_view(&context(), &variant([(card, plain([0.18; 3]))]), 0.0, [32, 32], 1.0, 0.5).unwrap();
    let grey = luminance(linear(&picture[(16, 16)]));
    assert!((grey - 0.18).abs() < 0.004, "{grey}");
}

#[test]
fn a_crown_shades_its_trunk() {
    let brightness = |crown_height: f32| {
        let roof = sheets(1, [1, 1], |_, uv| vec3(8.0 * uv.x - 4.0, crown_height, 4.0 - 8.0 * uv.y));
        let tree = variant([(trunk(0.5, 2.0), plain([0.5; 3])), (roof, plain([0.5; 3]))]);
        luminance(linear(&baked_view(&context(), &tree, 0.0, [32, 32], 2.0, 0.5).unwrap()[(11, 16)]))
    };
    assert!(brightness(2.0) < 0.5 * brightness(-1.0));
}

#[test]
fn twigs_thinner_than_a_texel_keep_their_area() {
    let twigs = sheets(30, [1, 1], |twig, uv| {
        vec3(twig as f32 * 0.21 + uv.x * 0.015 + uv.y * 0.4 - 3.5, uv.y * 7.0, 0.0)
    });
    let (rendered, pictures) =
        pictures(&[&variant([(twigs, plain([1.0; 3]))])], &settings(BillboardLight::Relightable));
    let area = drawn(&pictures[0], &rendered.quads[0], rendered.views, 0).len() as f32 * 0.02 * 0.02;
    assert!((area / (30.0 * 0.015 * 7.0) - 1.0).abs() < 0.1, "{area}");
}

#[test]
fn frames_are_packed_tightly_without_overlap_under_the_size_limit() {
    let shapes: Vec<_> =
        (1..=7).map(|step| variant([(trunk(0.3 * step as f32, 3.0), plain([1.0; 3]))])).collect();
    for (views, size, max_texture) in
        [(8, 256, 4096), (8, 256, 512), (5, 100, 4096), (1, 16, 4096), (64, 256, 64)]
    {
        let settings = Settings { size, max_texture, ..settings(BillboardLight::Baked) };
        let layout = lay_out(
            &shapes.iter().map(|shape| scene(shape, &shape.lods[0])).collect::<Vec<_>>(),
            views,
            &settings,
        )
        .unwrap();
        let frames: Vec<_> = (0..7).flat_map(|tree| layout.frames(tree)).collect();
        let apart = |a: &Frame, b: &Frame| (0..2).any(|i| a[i] + a[i + 2] <= b[i] || b[i] + b[i + 2] <= a[i]);
        for (index, frame) in frames.iter().enumerate() {
            assert!(
                frames[..index].iter().all(|other| apart(frame, other)) && frame[2].max(frame[3]) <= size
            );
            assert!(frame[0] + frame[2] <= layout.size().x && frame[1] + frame[3] <= layout.size().y);
        }
        let used = frames.iter().map(|frame| frame[2] * frame[3]).sum::<u32>() as f32
            / layout.size().element_product() as f32;
        assert!(
            used > 0.8 && (max_texture == 64 || layout.size().max_element() <= max_texture),
            "{settings:?}: {used}"
        );
    }
}

#[test]
fn what_shows_nothing_from_the_side_renders_an_empty_picture() {
    let flat = variant([(sheets(1, [1, 1], |_, uv| vec3(uv.x, 0.0, uv.y)), plain([1.0; 3]))]);
    let point = variant([(sheets(1, [1, 1], |_, _| Vec3::splat(50.0)), plain([1.0; 3]))]);
    let (rendered, pictures) = pictures(&[&flat, &point], &settings(BillboardLight::Relightable));
    assert!(pictures[0].pixels().all(|texel| texel[3] == 0));
    assert!(rendered.quads.iter().flat_map(|quad| quad.offsets).all(Vec2::is_finite));
}

#[test]
fn a_flat_hedge_gets_more_views_than_a_round_column() {
    let column = variant([(trunk(1.0, 3.0), plain([1.0; 3]))]);
    let hedge = variant([(sheets(1, [1, 1], |_, uv| uv.extend(0.0)), leaf([1.0; 3]))]);
    assert_eq!([column, hedge].map(|plant| count::views_needed(&scene(&plant, &plant.lods[0]))), [8, 24]);
}
