//! Ground materials: where they are painted, what grows on them, and what the viewer draws of them.

use crate::support::{Project, art, assert_valid_gltf, land};
use bake_bundle::paint::{Slots, WeightMap};
use bake_bundle::tiles::Rect;
use bake_bundle::{Bundle, World};
use glam::{DVec2, Vec3Swizzles, dvec2};
use image::RgbaImage;

/// 200 m that are level up to x = 0, rise by 45 degrees to x = 50, and are level from there.
const STEP: &str = "[terrain]\nsource = 'step.r16'\nsize = [200, 200]\nheight = [0, 50]\n\
    [ground.meadow]\ncolor = '#00ff00'\n";
const ROCK: &str = "[ground.rock]\ncolor = '#ff0000'\nslope = [35, 90]\npriority = 2\n";
const SNOW: &str = "[ground.snow]\ncolor = '#ffffff'\naltitude = [25, 50]\npriority = 1\n";
const ROAD: &str = "[ground.gravel]\ncolor = '#0000ff'\n\
    [path.road]\npoints = [[-60, -100], [-60, 100]]\nwidth = 1\nground = 'gravel'\n";
const NEEDLES: &str = "[ground.needles]\ncolor = '#000000'\nkeep_near = { wood = 4 }\n\
    [layer.wood]\nvariants = ['trees/Oak']\ndensity = 0.002\nspacing = 12\nground = 'meadow'\n";
const TILED: &str = "tile_size = 64\n";

fn project() -> Project {
    let project = land::project();
    let heights = Vec::from_iter((0..9 * 9).map(|i: u32| ((i % 9).clamp(4, 6) - 4) as u16 * 32767));
    project.write("step.r16", bytemuck::cast_slice(&heights));
    project
}

fn manifest<'a>(project: &'a Project, output: &str, tables: &str) -> &'a Project {
    let art = land::ART.replace("[output]\n", &format!("[output]\nmax_texture = 256\n{output}"));
    project.manifest(
        "land",
        &format!("{}{tables}", art.replace("[pack.rocks]", "billboard = false\n[pack.rocks]")),
    )
}

fn world(bundle: &Bundle) -> World {
    World::open(bundle, bundle.tier(None).unwrap()).unwrap()
}

fn texture(world: &World, index: usize) -> RgbaImage {
    image::load_from_memory(&world.bundle.read(&world.scene.textures[index].uri).unwrap())
        .unwrap()
        .into_rgba8()
}

/// The colour that a stock loader shows at a place.
fn far(world: &World) -> impl Fn(DVec2) -> [u8; 3] + use<> {
    let map =
        texture(world, world.scene.paint().unwrap().0.gltf.pbr.base_color_texture.as_ref().unwrap().index);
    move |at| {
        let texel = ((at / 200.0 + 0.5) * f64::from(map.width())).as_uvec2();
        *map[texel.into()].0.first_chunk().unwrap()
    }
}

fn places(world: &World, layer: &str) -> Vec<DVec2> {
    let plants = world.plants(Rect::centered(DVec2::ZERO, DVec2::splat(100.0))).unwrap().into_iter();
    plants
        .filter(|plant| world.scene.batches[plant.batch].extras.layer == layer)
        .map(|plant| plant.instance.pivot.xz())
        .collect()
}

#[test]
fn grounds_lie_within_their_limits_in_the_order_of_their_priorities() {
    for output in ["", TILED] {
        let project = project();
        let bundle = manifest(&project, output, &format!("{STEP}{ROCK}{SNOW}{ROAD}"))
            .edit("manifests/land.toml", "width = 1", "width = 6")
            .bake("land");
        let (world, z) = (world(&bundle), 30.0);
        let colors = [-80.0, -60.0, 20.0, 33.0, 80.0].map(|x| far(&world)(dvec2(x, z)));
        assert_eq!(colors, [[0, 255, 0], [0, 0, 255], [255, 0, 0], [255, 0, 0], [255; 3]], "{output}");
        let cells = world.scene.meshes.iter().flat_map(|mesh| &mesh.primitives);
        assert!(cells.clone().all(|cell| !cell.attributes.contains_key("COLOR_0") && cell.uvs(0).is_some()));
        assert_valid_gltf([bundle.folder()]);
        project.run(&["validate", "land"]).ok();
    }
}

#[test]
fn the_channels_of_a_splat_map_share_the_ground_and_leave_none_to_the_bottom() {
    let project = project();
    project.write("splat.png", art::png(2, 1, |x, _| [[128, 0][x as usize], 127, 0, 255]));
    let channel = |name| {
        format!("[ground.{name}]\ncolor = '#808080'\nmask = {{ source = 'splat.png', channel = '{name}' }}\n")
    };
    let world =
        world(&manifest(&project, "", &format!("{STEP}{}{}", channel("r"), channel("g"))).bake("land"));
    let (material, paint) = world.scene.paint().unwrap();
    assert_eq!(Vec::from_iter(paint.grounds.iter().map(|ground| &*ground.name)), ["g", "r", "meadow"]);
    let page = texture(&world, Slots::Weights.of(&material.gltf)[1].index);
    assert_eq!([page[(5, 5)].0, page[(250, 5)].0], [[255, 127, 128, 255], [255, 127, 0, 255]]);
}

#[test]
fn the_terrains_own_texture_and_colors_show_where_no_ground_lies() {
    let project = project();
    project.write("photo.png", art::png(2, 2, |_, y| [200, 200 * y as u8, 100, 255]));
    let own =
        "texture = 'photo.png'\ncolors = [{ color = '#00ffff', altitude = [45, 50], altitude_fade = 1 }]\n";
    let tables = STEP.replace("[ground.meadow]\ncolor = '#00ff00'\n", own) + ROCK;
    let far = far(&world(&manifest(&project, "", &tables).bake("land")));
    for (at, expected) in
        [([-50.0, 50.0], [200, 200, 100]), ([25.0, 50.0], [255, 0, 0]), ([80.0, 50.0], [29, 200, 100])]
    {
        let found = far(at.into());
        // A tint reaches a ninth of the picture's mean.
        assert!(
            found[1].abs_diff(expected[1]) < 4 && found[2].abs_diff(expected[2]) < 4,
            "{found:?} at {at:?}"
        );
        assert_eq!(found[0] > 190, expected[0] > 190, "{found:?} at {at:?}");
    }
}

#[test]
fn trees_shade_the_ground_and_have_their_needles_with_no_seam_between_tiles() {
    let project = project();
    let world = world(&manifest(&project, TILED, &format!("{STEP}{NEEDLES}")).bake("land"));
    let (directory, trees) = (world.directory.as_ref().unwrap(), places(&world, "wood"));
    let maps =
        directory.tiles.iter().map(|entry| (entry.id(), world.read_tile(entry).unwrap().weights.unwrap()));
    let maps = std::collections::BTreeMap::from_iter(maps);
    let mut under = 0;
    for (&tile, map) in &maps {
        let side = map.samples.x as usize;
        let column = |map: &WeightMap, x: usize| {
            Vec::from_iter(map.channels.iter().flat_map(|own| own[x..].iter().step_by(side)).copied())
        };
        if let Some(right) = maps.get(&bake_bundle::tiles::TileId { x: tile.x + 1, ..tile }) {
            assert_eq!(column(map, side - 1), column(right, 0), "{tile}");
        }
        let rect = directory.grid.rect(tile);
        for sample in (0..side * side).step_by(7).filter(|_| tile.level == 0) {
            let at = rect.min
                + rect.size() * dvec2((sample % side) as f64, (sample / side) as f64) / (side - 1) as f64;
            let (needles, light) =
                (map.channels[WeightMap::FIRST_WEIGHT][sample], map.channels[WeightMap::LIGHT][sample]);
            match land::nearest(at, &trees) {
                _ if at.max_element() > 100.0 => {}
                ..1.0 => under += usize::from(needles == 255 && light < 220),
                away => assert!(away < 8.0 || (needles, light) == (0, 255), "{away} m from a tree"),
            }
        }
    }
    assert!(under > trees.len() / 2, "{under} under {} trees", trees.len());
}

#[test]
fn layers_and_cover_keep_to_their_grounds_with_and_without_tiles() {
    let grown = "[layer.stones]\nvariants = ['rocks/Pebble']\ndensity = 0.1\nground = ['rock', 'gravel']\n\
        [layer.flowers]\nvariants = ['rocks/Pebble']\ncount = 500\nground = 'meadow'\n\
        [cover.grass]\nvariants = ['rocks/Pebble']\ndensity = 1\nground = 'meadow'\n";
    let project = project();
    let [whole, tiled] = ["", TILED].map(|output| {
        let world = world(
            &manifest(&project, output, &format!("{STEP}{ROCK}{SNOW}{ROAD}{NEEDLES}{grown}")).bake("land"),
        );
        let (trees, mut stones) = (places(&world, "wood"), places(&world, "stones"));
        let grass = world.cover(Rect::centered(DVec2::ZERO, DVec2::splat(100.0))).unwrap();
        let grass = Vec::from_iter(grass.iter().map(|plant| plant.instance.pivot.xz()));
        let is_on_road = |at: &DVec2| (at.x + 60.0).abs() < 0.5;
        assert!(
            stones.iter().all(|at| is_on_road(at) || (0.0..50.0).contains(&at.x))
                && stones.iter().any(is_on_road)
        );
        assert!(
            (650..1000).contains(&stones.len()) && grass.len() > 15_000,
            "{} and {}",
            stones.len(),
            grass.len()
        );
        for at in grass.iter().chain(&places(&world, "flowers")) {
            assert!(
                at.x < 12.0 && !is_on_road(at) && land::nearest(*at, &trees) > 2.5,
                "{at} is not on the meadow"
            );
        }
        stones.sort_by(|a, b| a.y.total_cmp(&b.y));
        stones
    });
    assert!(whole.len() == tiled.len() && whole.iter().all(|&stone| land::nearest(stone, &tiled) < 0.05));
}

#[test]
fn a_new_colour_paints_nothing_again_and_a_smaller_patch_only_its_tiles() {
    let project = project();
    let patch = "[ground.mud]\ncolor = '#402000'\ncenter = [-80, -80]\nradius = 10\n";
    let tiles = |bundle: &Bundle| world(bundle).directory.unwrap().tiles.clone();
    let before = tiles(&manifest(&project, TILED, &format!("{STEP}{ROCK}{NEEDLES}{patch}")).bake("land"));
    assert_eq!(tiles(&project.edit("manifests/land.toml", "#00ff00", "#ffff00").bake("land")), before);
    let after = tiles(&project.edit("manifests/land.toml", "radius = 10", "radius = 7").bake("land"));
    let changed = Vec::from_iter(after.iter().filter(|tile| !before.contains(tile)));
    assert!(!changed.is_empty() && changed.iter().all(|tile| (tile.x, tile.z) == (0, 0)), "{changed:?}");
}

#[test]
fn a_recoloured_picture_has_that_colour_and_its_own_light_and_dark() {
    let project = project();
    project.write("grass.png", art::png(8, 8, |x, _| [20, 60 + 5 * x as u8, 10, 255]));
    let world = world(
        &manifest(&project, "", &STEP.replace("'#00ff00'", "'#d0d0e0'\nbase_color = 'grass.png'"))
            .bake("land"),
    );
    let found = far(&world)(dvec2(-80.0, 80.0));
    assert!(found.iter().zip([0xd0, 0xd0, 0xe0]).all(|(own, wanted)| own.abs_diff(wanted) < 4), "{found:?}");
    let picture = texture(&world, Slots::Colors.of(&world.scene.paint().unwrap().0.gltf)[0].index);
    assert!(picture[(7, 0)][0] > picture[(0, 0)][0] + 30);
}

#[test]
fn a_normal_map_is_turned_green_up_by_its_slopes() {
    let project = project();
    let normals = |green: f32| {
        art::png(32, 32, move |x, y| {
            let [x, y] = [x, y].map(|at| at as f32 * std::f32::consts::TAU / 16.0);
            [
                (128.0 - 60.0 * x.cos() * y.sin()) as u8,
                (128.0 + green * 60.0 * x.sin() * y.cos()) as u8,
                230,
                255,
            ]
        })
    };
    project.write("up.png", normals(1.0)).write("down.png", normals(-1.0));
    let ground = |name| format!("[ground.{name}]\ncolor = '#808080'\nnormal = '{name}.png'\nradius = 9\n");
    let world =
        world(&manifest(&project, "", &format!("{STEP}{}{}", ground("up"), ground("down"))).bake("land"));
    for slot in Slots::Normals.of(&world.scene.paint().unwrap().0.gltf) {
        assert!(texture(&world, slot.index)[(4, 0)][1] > 170);
    }
}

#[test]
fn mistakes_in_grounds_are_named() {
    let project = project();
    let stones = "[layer.stones]\nvariants = ['rocks/*']\ncount = 1\n";
    let many = String::from_iter((0..16).map(|index| format!("[ground.g{index}]\ncolor = '#000000'\n")));
    for (tables, words) in [
        (format!("{STEP}{stones}ground = 'medow'"), ["no ground `medow`", "meadow"]),
        (format!("{STEP}{}", ROAD.replace("'gravel'\n", "'tar'\n")), ["no ground `tar`", "`gravel`"]),
        (format!("{STEP}[ground.bare]\nslope = [30, 90]"), ["has no colour", "base_color"]),
        (format!("{STEP}base_color = 'gone.jpg'"), ["gone.jpg", "base_color ="]),
        (format!("{STEP}keep_near = {{ pond = 2 }}"), ["`pond`", "keep_near"]),
        (
            format!("{STEP}{}", NEEDLES.replace("'meadow'", "'needles'")),
            ["painted around plants", "under it"],
        ),
        (format!("{STEP}{many}"), ["17 grounds", "16"]),
        (ROCK.into(), ["no terrain to paint", "[terrain]"]),
    ] {
        manifest(&project, "", &tables).run(&["land"]).fails(&words);
    }
    manifest(&project, "", &format!("{STEP}[ground.sand]\ncolor = '#ffff00'"))
        .run(&["land"])
        .ok()
        .says(&["`sand` is hidden by `meadow`"]);
}

#[cfg(feature = "viewer")]
mod drawn {
    use super::*;

    fn shot(project: &Project, args: &[&str]) -> RgbaImage {
        let common = ["view", "land", "--size", "128x128", "--look", "neutral", "--screenshot", "shot.png"];
        project.run(&[&common, args].concat()).ok();
        image::open(project.path("shot.png")).unwrap().into_rgba8()
    }

    /// Of green, between pixels that are so far apart across and down.
    fn likeness(image: &RgbaImage, [across, down]: [u32; 2]) -> f64 {
        let pairs =
            (0..128 - down).flat_map(|y| (0..128 - across).map(move |x| [(x, y), (x + across, y + down)]));
        let pairs = Vec::from_iter(pairs.map(|pair| pair.map(|at| f64::from(image[at][1]))));
        let mean = pairs.iter().map(|pair| pair[0]).sum::<f64>() / pairs.len() as f64;
        let product =
            |other: usize| pairs.iter().map(|pair| (pair[0] - mean) * (pair[other] - mean)).sum::<f64>();
        product(1) / product(0)
    }

    #[test]
    fn a_path_has_an_exact_edge_on_squares_of_25_m() {
        for output in ["", TILED] {
            let project = project();
            manifest(&project, output, &format!("{STEP}{ROAD}")).bake("land");
            // 2 m across.
            let image = shot(&project, &["--camera=-60,2.414,0.001,-60,0,0"]);
            let count = |is: fn([u8; 4]) -> bool| (0..128).filter(|&x| is(image[(x, 64)].0)).count();
            let (blue, mixed) = (count(|[_, g, b, _]| b > g), count(|[_, g, b, _]| g.min(b) > 60));
            assert!(blue.abs_diff(64) <= 5 && mixed <= 20, "{blue} pixels of path, and {mixed} between");
        }
    }

    #[test]
    fn a_picture_neither_repeats_nor_stretches_on_a_cliff() {
        let project = project();
        let noise = |x: u32, y: u32| 60 + bake_bundle::Hash::of(&[x as u8 / 8, y as u8 / 8]).0[0] / 2;
        project.write("noise.png", art::png(64, 64, |x, y| [noise(x, y), noise(x, y), noise(x, y), 255]));
        let tables = STEP
            .replace("[0, 50]", "[0, 400]")
            .replace("color = '#00ff00'", "base_color = 'noise.png'\nsize = 2");
        manifest(&project, "", &tables).bake("land");
        // Both are 8 m across, so the picture is 32 pixels.
        let level = shot(&project, &["--camera=-50,9.657,0.001,-50,0,0"]);
        assert!(
            likeness(&level, [1, 0]) > 0.5 && likeness(&level, [32, 0]).max(likeness(&level, [0, 32])) < 0.15
        );
        let cliff = shot(&project, &["--camera=15.42,201.2,0,25,200,0"]);
        let [across, down] = [[3, 0], [0, 3]].map(|step| likeness(&cliff, step));
        assert!((across - down).abs() < 0.15 && down < 0.6, "{across} across and {down} down");
    }

    #[test]
    fn the_grounds_a_layers_density_and_the_map_show_where_things_are() {
        let more = "[cover.moss]\nvariants = ['rocks/Pebble']\ndensity = 1\nground = 'snow'\n\
            [layer.stones]\nvariants = ['rocks/Boulder']\ndensity = 0.5\nground = 'meadow'\n";
        for output in ["", TILED] {
            let project = project();
            manifest(&project, output, &format!("{STEP}{ROCK}{SNOW}{more}")).bake("land");
            let row = |args: &[&str]| {
                let image = shot(&project, &[&["--camera=0,290,0.1,0,0,0"], args].concat());
                [30, 78, 112].map(|x| image[(x, 110)].0)
            };
            let [meadow, rock, snow] = row(&["--show", "ground"]);
            assert!(meadow != rock && rock != snow && snow != meadow);
            let [stones, moss] =
                ["stones", "moss"].map(|layer| row(&["--layer", layer]).map(|pixel| pixel[1] > 80));
            assert_eq!([stones, moss], [[true, false, false], [false, false, true]], "{output}");
            project
                .run(&["view", "land", "--layer", "mos", "--screenshot", "a.png"])
                .fails(&["`mos`", "moss"]);

            project.run(&["inspect", "land", "--map", "map.png"]).ok();
            let map = image::open(project.path("map.png")).unwrap().into_rgba8();
            let ([r, g, ..], white) = (map[(1010, 1500)].0, map[(1500, 1500)].0);
            assert!(map.height() == 1600 && r > 150 && g < 30 && white[1] > 200, "{r}, {g} and {white:?}");
            assert!((100..600).any(|x| map[(x, 1500)] != map[(100, 1500)]), "the stones are not drawn");
        }
    }
}
