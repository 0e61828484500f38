use super::*;
use crate::raster::specimens::*;
use crate::raster::{Camera, luminance};
use bake_bundle::gltf::TextureInfo;
use bake_import::model::{Attribute, Image, Pixels, Texture};
use bake_texture::srgb;
use glam::{UVec2, Vec3, Vec4, vec2, vec3};

const SMALL: Settings = Settings { views: Some(8), size: Some(64), baked_light: None, max_texture: 4096 };

struct Baked {
    rendered: Rendered,
    pictures: Vec<RgbaImage>,
}

impl Baked {
    fn new(model: &Model, settings: Settings) -> Self {
        let rendered = render(&context(), model, &[], &settings).unwrap();
        let decode = |&png| bake_texture::decode(&context().read(png).unwrap()).unwrap();
        Self { pictures: rendered.pictures.iter().map(decode).collect(), rendered }
    }

    /// What `map` has, from 0 to 1, where a view shows `point`.
    fn at(&self, map: Map, (ring, step): (usize, u32), point: Vec3) -> Vec4 {
        let Rendered { impostor, views, lighting, .. } = &self.rendered;
        let picture = &self.pictures[lighting.maps().iter().position(|&own| own == map).unwrap()];
        let on_page = impostor.project(ring, step, point).truncate() / UVec2::from(views.grid).as_vec2();
        let uv = on_page + views.uv_shift(impostor.page(ring, step));
        let texel = (uv * UVec2::from(picture.dimensions()).as_vec2()).as_uvec2();
        Vec4::from_array(picture[texel.into()].0.map(f32::from)) / 255.0
    }

    /// The square metres that a view's coverage comes to.
    fn area(&self, ring: usize, step: u32) -> f32 {
        let Rendered { impostor, views, .. } = &self.rendered;
        let [width, height] = (UVec2::from(self.pictures[0].dimensions()) / UVec2::from(views.grid)).into();
        let on_page = |x, y| y / height * views.grid[0] + x / width == impostor.page(ring, step);
        let texels = self.pictures[0].enumerate_pixels().filter(|&(x, y, _)| on_page(x, y));
        let share =
            texels.map(|(.., texel)| f32::from(texel[3]) / 255.0).sum::<f32>() / (width * height) as f32;
        share * 2.0 * impostor.radius * (impostor.rings[ring].top - impostor.rings[ring].bottom)
    }
}

fn wall(material: Material) -> Model {
    variant([(
        sheets(1, [1, 1], |_, uv| vec3(uv.x, 1.0 - uv.y, 0.0)),
        Material { gltf: bake_bundle::gltf::Material { double_sided: true, ..material.gltf }, ..material },
    )])
}

#[test]
fn every_view_has_the_area_of_the_mesh_even_where_twigs_are_thinner_than_a_texel() {
    let twigs = sheets(30, [1, 1], |twig, uv| {
        vec3(twig as f32 * 0.21 + uv.x * 0.015 + uv.y * 0.4, uv.y * 7.0, uv.y * 2.0)
    });
    for model in [tree(), variant([(twigs, plain([1.0; 3]))])] {
        let (baked, scene) = (Baked::new(&model, SMALL), scene(&model, &model.lods[0]));
        for (ring, step, yaw, pitch) in [(0, 0, 0.0, 0.0), (0, 7, 0.875, 0.0), (1, 1, 1.0 / 6.0, 0.1)] {
            let camera = Camera::framing(&scene.positions, Camera::orbit(yaw, pitch), 0.01, 0);
            let ratio = baked.area(ring, step) / (scene.render(&camera, true).area() as f32 * 1e-4);
            assert!((ratio - 1.0).abs() < 0.04, "ring {ring}, step {step}: {ratio}");
        }
    }
}

#[test]
fn each_view_has_a_surface_at_its_place_and_depth_with_its_own_normal() {
    let roof = sheets(1, [1, 1], |_, uv| vec3(3.0 + uv.x, 2.0 + uv.y, -uv.y));
    let baked = Baked::new(&variant([(roof, plain([1.0; 3])), (trunk(0.2, 4.0), plain([1.0; 3]))]), SMALL);
    let point = vec3(3.5, 2.5, -0.5);
    for view in [(0, 0), (0, 1), (1, 5), (2, 0)] {
        let depth = baked.rendered.impostor.project(view.0, view.1, point).z;
        assert!(
            baked.at(Map::Color, view, point).w == 1.0
                && (baked.at(Map::Depth, view, point).y - depth).abs() < 0.02,
            "{view:?}"
        );
        let normal = baked.at(Map::Normal, view, point).truncate() * 2.0 - 1.0;
        assert!(normal.abs_diff_eq(vec3(0.0, 1.0, 1.0).normalize(), 0.01), "{view:?}: {normal}");
    }
}

#[test]
fn the_maps_of_the_mesh_are_rendered() {
    let texture = |color: [u8; 4]| {
        let png = bake_texture::encode_png(&RgbaImage::from_pixel(4, 4, color.into()));
        let image = Image::new("map".into(), Pixels::Encoded(context().put_bytes(png.into()).unwrap()));
        Texture { image, sampler: Default::default() }
    };
    let mut material = Material {
        textures: vec![texture([128, 204, 230, 255]), texture([51, 102, 255, 255])],
        ..plain([1.0; 3])
    };
    let slot = |index| Some(TextureInfo { index, ..Default::default() });
    let gltf = &mut material.gltf;
    (gltf.normal_texture, gltf.occlusion_texture, gltf.pbr.metallic_roughness_texture) =
        (slot(0), slot(1), slot(1));
    (gltf.pbr.roughness_factor, gltf.emissive_factor) = (Some(0.5), [1.0, 0.0, 0.0]);
    let baked = Baked::new(&wall(material), SMALL);
    let at = |map| baked.at(map, (0, 0), vec3(0.5, 0.5, 0.0)).truncate();
    // The wall's back faces this view, and turns the whole bump round.
    assert!((at(Map::Normal) * 2.0 - 1.0).abs_diff_eq(vec3(0.0, -0.6, 0.8), 0.01), "{}", at(Map::Normal));
    assert!(at(Map::Finish).abs_diff_eq(vec3(0.2, 0.2, 0.0), 0.01) && at(Map::Emission) == Vec3::X);
}

#[test]
fn any_shape_keeps_within_three_megabytes_and_the_size_limit() {
    for size in [vec3(1.0, 1.0, 1.0), vec3(1.0, 30.0, 1.0), vec3(9.0, 0.0, 9.0), Vec3::ZERO] {
        let room = Room { texels: 0.75 * BUDGET / 2.3125, longest: None, max_side: 4096 };
        let bytes = Layout::new(&[Vec3::ZERO, size], Spread { around: BARE_VIEWS, fewest: 8, below: 1 }, room)
            .size()
            .element_product() as f32
            * 2.3125
            / 0.75;
        assert!((2.6e6..3e6).contains(&bytes), "{size}: {bytes}");
        for (views, longest) in [(4, 16), (20, 256), (64, 2048)] {
            let layout = Layout::new(
                &[Vec3::ZERO, size],
                Spread { around: views, fewest: FEWEST_VIEWS, below: 0 },
                Room { longest: Some(longest), max_side: 512, ..room },
            );
            assert!(
                layout.size().max_element() <= 512 && layout.page.max_element() <= longest,
                "{size} {views}"
            );
            assert!(layout.impostor.fits(&layout.views) && Vec3::from(layout.impostor.offsets).is_finite());
        }
    }
}

#[test]
fn a_point_renders_an_empty_picture() {
    let point = variant([(sheets(1, [1, 1], |_, _| Vec3::splat(50.0)), plain([1.0; 3]))]);
    assert!(Baked::new(&point, SMALL).pictures[0].pixels().all(|texel| texel[3] == 0));
}

fn brightness(texel: [u8; 4]) -> f32 {
    luminance(Vec3::from_array([0, 1, 2].map(|channel| srgb::to_linear(texel[channel]))))
}

#[test]
fn a_level_grey_card_comes_out_at_18_percent() {
    // A level card cannot be seen from the side, so this one only has the normals of one.
    let mut card = sheets(1, [1, 1], |_, uv| (uv - vec2(0.5, 0.0)).extend(0.0));
    card.attributes.insert("NORMAL".into(), Attribute { width: 3, values: [0.0, 1.0, 0.0].repeat(4) });
    let card = variant([(card, plain([0.18; 3]))]);
    let still = baked_view(&context(), &card, 0.0, [32, 32], 1.0, 0.5).unwrap()[(16, 16)].0;
    let baked = Baked::new(&card, Settings { baked_light: Some(Light::DAY), ..SMALL });
    let of_impostor =
        (baked.at(Map::Color, (0, 0), vec3(0.0, 0.5, 0.0)) * 255.0 + 0.5).to_array().map(|byte| byte as u8);
    for grey in [still, of_impostor].map(brightness) {
        assert!((grey - 0.18).abs() < 0.004, "{grey}");
    }
}

#[test]
fn a_crown_shades_its_trunk() {
    let under = |crown_height: f32| {
        let roof = sheets(1, [1, 1], |_, uv| vec3(8.0 * uv.x - 4.0, crown_height, 4.0 - 8.0 * uv.y));
        let tree = variant([(trunk(0.5, 2.0), plain([0.5; 3])), (roof, plain([0.5; 3]))]);
        brightness(baked_view(&context(), &tree, 0.0, [32, 32], 2.0, 0.5).unwrap()[(11, 16)].0)
    };
    assert!(under(2.0) < 0.5 * under(-1.0));
}
