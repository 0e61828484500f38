//! Heights and tables as GIS and terrain tools write them.

use crate::support::land::{self, instances};
use crate::support::tiff::Tag::{self, Doubles, Shorts, Text};
use crate::support::tiff::tiff;
use crate::support::{Project, art, shared_art};
use bake_bundle::reader::Scene;
use bytemuck::cast_slice;
use glam::{DVec3, Vec3};

const SIZE: &str = "size = [320, 320]";
const SIGNED: Tag = Shorts(339, &[2]);
const FLOAT: Tag = Shorts(339, &[3]);
const CELL: u16 = 33550;
const TIE: u16 = 33922;
const KEYS: u16 = 34735;
const NO_DATA: u16 = 42113;
/// Cells of 10 m, with the middle at 500,165 east and 5,199,835 north.
const UTM: [Tag; 2] =
    [Doubles(CELL, &[10.0, 10.0, 0.0]), Doubles(TIE, &[0.0, 0.0, 0.0, 500_000.0, 5_200_000.0, 0.0])];

/// 33 by 33 samples of a plane that rises to the east and, faster, to the south.
fn slope<T>(store: impl Fn(f32) -> T) -> Vec<T> {
    (0..33 * 33).map(|i| store((400 + 3 * (i % 33) + 7 * (i / 33)) as f32)).collect()
}

fn grey<'a, T: bytemuck::Pod>(tags: impl IntoIterator<Item = Tag<'a>>, samples: &[T]) -> Vec<u8> {
    tiff([33, 33, 1, 8 * size_of::<T>() as u16], 1, &Vec::from_iter(tags), cast_slice(samples))
}

fn terrain(name: &str, file: impl AsRef<[u8]>, keys: &str) -> Project {
    let project = land::project();
    let tables =
        format!("[terrain]\nsource = '{name}'\n{keys}\n[layer.none]\nvariants = ['rocks/*']\ncount = 0");
    land::manifest(project.write(name, file), &tables);
    project
}

fn vertices(scene: &Scene) -> Vec<Vec3> {
    let cells = land::batches(scene, "terrain").map(|batch| &scene.meshes[batch.mesh].primitives[0]);
    cells.flat_map(|cell| cell.positions().to_vec()).collect()
}

fn far_corner(project: &Project) -> Vec3 {
    vertices(&project.scene("land")).into_iter().fold(Vec3::MIN, Vec3::max)
}

/// Asserts that the ground is the [`slope`] over 320 m.
#[track_caller]
fn assert_is_slope(project: &Project, tolerance: f32) {
    let vertices = vertices(&project.scene("land"));
    let miss = |at: &Vec3| (at.y - (560.0 + 0.3 * at.x + 0.7 * at.z)).abs();
    let worst = vertices.iter().map(miss).fold(0.0, f32::max);
    assert!(vertices.len() > 1000 && worst <= tolerance, "off by {worst} m");
}

#[test]
fn a_geotiff_of_any_type_gives_its_own_size_and_metres() {
    let scaled = Text(42112, r#"<Item name="SCALE" sample="0" role="scale">0.1</Item>"#);
    for file in [
        grey(UTM.into_iter().chain([FLOAT]), &slope(|metres| metres)),
        grey(UTM.into_iter().chain([FLOAT]), &slope(f64::from)),
        grey(UTM.into_iter().chain([SIGNED]), &slope(|metres| metres as i16)),
        grey(UTM, &slope(|metres| metres as u16)),
        grey(UTM.into_iter().chain([SIGNED, scaled]), &slope(|metres| 10 * metres as i32)),
    ] {
        assert_is_slope(&terrain("dem.tif", file, ""), 0.002);
    }
    terrain("dem.tif", grey(UTM, &slope(|metres| metres as u16)), "height = [0, 900]")
        .run(&["land"])
        .ok()
        .says(&["seems to be in metres"]);
    let shades = grey(UTM, &slope(|metres| (50.0 * metres) as u16));
    terrain("dem.tif", &shades, "").run(&["land"]).fails(&["add `height"]);
    assert_is_slope(&terrain("dem.tif", shades, "height = [0, 1310.7]"), 0.002);
}

#[test]
fn a_compressed_bigtiff_is_read_and_needs_a_size_if_it_is_no_map() {
    use ::tiff::encoder::{Compression, Predictor, TiffEncoder, colortype::GrayI16};
    let mut file = std::io::Cursor::new(Vec::new());
    let encoder = TiffEncoder::new_big(&mut file).unwrap().with_compression(Compression::Lzw);
    encoder
        .with_predictor(Predictor::Horizontal)
        .write_image::<GrayI16>(33, 33, &slope(|m| m as i16))
        .unwrap();
    assert_is_slope(&terrain("dem.tif", file.get_ref(), SIZE), 0.002);
    terrain("dem.tif", file.get_ref(), "").run(&["land"]).fails(&["no `size`", "add `size"]);
}

/// Cells of a thousandth of a degree, around 10 east and 60 north.
fn in_degrees() -> Vec<u8> {
    let place = [Doubles(CELL, &[0.001, 0.001, 0.0]), Doubles(TIE, &[16.5, 16.5, 0.0, 10.0, 60.0, 0.0])];
    grey(
        place.into_iter().chain([FLOAT, Shorts(KEYS, &[1, 1, 0, 1, 1024, 0, 1, 2])]),
        &slope(|metres| metres),
    )
}

#[test]
fn degrees_feet_and_mercator_become_metres_on_the_ground() {
    let with_key = |key, value, north| {
        let (keys, tie) = ([1, 1, 0, 1, key, 0, 1, value], [16.5, 16.5, 0.0, 0.0, north, 0.0]);
        grey(
            [Doubles(CELL, &[10.0, 10.0, 0.0]), Doubles(TIE, &tie), FLOAT, Shorts(KEYS, &keys)],
            &slope(|metres| metres),
        )
    };
    for (file, expected) in [
        // At 60 north a degree is 55,800 m by 111,412 m, and Mercator doubles every length.
        (in_degrees(), [892.8, 720.0, 1782.6]),
        (with_key(3072, 3857, 8_399_737.89), [80.0, 720.0, 80.0]),
        (with_key(3076, 9002, 0.0), [48.768, 219.456, 48.768]),
    ] {
        let corner = far_corner(&terrain("dem.tif", file, ""));
        assert!(corner.abs_diff_eq(expected.into(), 0.02), "{corner}");
    }
}

#[test]
fn gaps_are_filled_from_their_surroundings() {
    for (marker, tag) in
        [(-9999.0, "nan"), (f32::NAN, "nan"), (f32::MIN, "-3.4028234663852886e+38"), (0.0, "0")]
    {
        let mut samples = slope(|metres| metres);
        (9..20).for_each(|row| samples[33 * row + 5..][..13].fill(marker));
        let project = terrain("dem.tif", grey([FLOAT, Text(NO_DATA, tag)], &samples), SIZE);
        project.run(&["land"]).ok().says(&["lacks 143 of its 1089 samples"]);
        assert_is_slope(&project, 0.5);
    }
    terrain("dem.tif", grey([FLOAT], &slope(|_| -9999f32)), SIZE)
        .run(&["land"])
        .fails(&["dem.tif", "every sample"]);
    terrain("dem.tif", grey([FLOAT], &slope(|m| m * 1000.0)), SIZE)
        .run(&["land"])
        .fails(&["dem.tif", "no height"]);
}

#[test]
fn a_sparse_file_of_tiled_planes_is_read() {
    // Three by three tiles for each of two bands. The middle one of the first is left out.
    let samples = slope(|metres| metres as i16);
    let sample =
        |i: usize| samples[(i / 768 * 16 + i / 16 % 16).min(32) * 33 + (i / 256 % 3 * 16 + i % 16).min(32)];
    let tiles: Vec<i16> = (0..9 * 256).map(sample).collect();
    let offsets: Vec<u16> = (0..18).map(|tile| 8 + 512 * (tile % 9)).collect();
    let lengths: Vec<u16> = (0..18).map(|tile| if tile == 4 { 0 } else { 512 }).collect();
    let tiling = [
        Shorts(284, &[2]),
        Shorts(322, &[16]),
        Shorts(323, &[16]),
        Shorts(324, &offsets),
        Shorts(325, &lengths),
    ];
    let tags = Vec::from_iter(tiling.into_iter().chain([SIGNED, Shorts(338, &[0]), Text(NO_DATA, "-1")]));
    let project = terrain("dem.tif", tiff([33, 33, 2, 16], 1, &tags, cast_slice(&tiles)), SIZE);
    project.run(&["land"]).ok().says(&["lacks 256 of"]);
    assert_is_slope(&project, 0.5);
}

#[test]
fn raw_data_is_read_in_either_width_and_byte_order() {
    let (shades, shade) = (format!("{SIZE}\nheight = [0, 1310.7]"), |metres: f32| (50.0 * metres) as u16);
    for (name, file, keys) in [
        ("h.raw", slope(|metres| shade(metres).to_le_bytes()).concat(), &*shades),
        ("h.raw", slope(|metres| shade(metres).to_be_bytes()).concat(), &shades),
        ("h.r32", slope(|metres| (metres / 1310.7).to_le_bytes()).concat(), &shades),
        ("h.r32", slope(f32::to_be_bytes).concat(), SIZE),
        ("h.raw", slope(f32::to_le_bytes).concat(), SIZE),
    ] {
        assert_is_slope(&terrain(name, file, keys), 0.002);
    }
}

#[test]
fn an_exr_may_have_one_channel_of_any_name() {
    use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
    for name in ["Y", "R", "height"] {
        let channel = AnyChannel::new(name, FlatSamples::F32(slope(|metres| metres)));
        let mut file = std::io::Cursor::new(Vec::new());
        Image::from_channels((33, 33), AnyChannels::sort(vec![channel].into()))
            .write()
            .to_buffered(&mut file)
            .unwrap();
        assert_is_slope(&terrain("h.exr", file.get_ref(), SIZE), 0.002);
    }
}

#[test]
fn heights_in_colour_are_decoded_on_request_and_never_taken_for_grey() {
    for (encoding, lowest, steps) in [("terrain-rgb", -10_000.0, 10.0), ("terrarium", -32_768.0, 256.0)] {
        let texels = slope(|metres| ((((metres - lowest) * steps) as u32) << 8 | 255).to_be_bytes());
        let file = art::png(33, 33, |x, y| texels[(33 * y + x) as usize]);
        let key = format!("encoding = \"{encoding}\"");
        terrain("h.png", &file, &format!("{SIZE}\nheight = [0, 900]")).run(&["land"]).fails(&["h.png", &key]);
        assert_is_slope(&terrain("h.png", file, &format!("{SIZE}\n{key}")), 0.002);
    }
}

#[test]
fn heights_may_be_one_channel_of_a_picture() {
    let file = art::png(33, 33, |x, y| [(y * 7) as u8, (x * 5) as u8, 0, 255]);
    let project = terrain("h.png", file, &format!("{SIZE}\nheight = [0, 255]"));
    project.edit("manifests/land.toml", "'h.png'", "{ source = 'h.png', channel = 'g' }");
    assert!((far_corner(&project).y - 160.0).abs() < 0.01);
    project.edit("manifests/land.toml", "height = [0, 255]", "encoding = 'terrarium'");
    project.run(&["land"]).fails(&["no channel to pick"]);
}

#[test]
fn a_table_may_be_in_map_coordinates() {
    let metres = slope(|metres| metres);
    let (map, plain) = (grey(UTM.into_iter().chain([FLOAT]), &metres), grey([FLOAT], &metres));
    let with_table = |file: &[u8], size: &str, keys: &str, table: &str| {
        // Upright on this slope, a plant would be bedded below it.
        let layer = format!("[layer.survey]\ntable = 't.csv'\ntilt = 1\n{keys}");
        let project = terrain("dem.tif", file, &format!("{size}\n{layer}"));
        project.write("t.csv", table);
        project
    };
    let (survey, origin) = ("X,Y,Z,variant\n500195,5199875,541,Oak", "up = 'z'\norigin = [500165, 5199835]");
    for project in [
        with_table(&map, "", "", survey),
        with_table(&map, "", "", "variant;Easting (m);Northing (m)\nOak;500195,0;5199875,0"),
        with_table(&map, "", "", "variant,x,z\nOak,30,-40"),
        with_table(&plain, SIZE, origin, survey),
        with_table(&plain, SIZE, "up = 'z'", "variant,x,y\nOak,30,40"),
        with_table(&plain, SIZE, "origin = [32500000, 100]", "variant,x,z\nOak,32500030,60"),
    ] {
        assert!(
            instances(&project.scene("land"), "survey")[0].pivot.distance(DVec3::new(30.0, 541.0, -40.0))
                < 0.002
        );
    }
    let scene = with_table(&in_degrees(), "", "", "variant,lat,lon\nOak,60.001,10.001").scene("land");
    assert!(instances(&scene, "survey")[0].pivot.distance(DVec3::new(55.8, 556.0, -111.41)) < 0.02);
    with_table(&plain, SIZE, "", survey).run(&["land"]).fails(&["t.csv", "is on the terrain", "origin = "]);
    with_table(&plain, SIZE, "", "variant,x,y\nOak,30,40").run(&["land"]).fails(&["column `z`", "up = "]);
}

#[test]
#[ignore = "needs ../shared/art"]
fn real_elevation_models_need_no_keys() {
    for (path, expected, tolerance) in [
        ("gabon-srtm/N00E010.tif", [55_655.0, 950.0, 55_285.0], 60.0),
        ("australia-1m/dem.tif", [99.5, 998.0, 99.5], 1.0),
    ] {
        let file = std::fs::read(shared_art(&format!("terrain/{path}"))).unwrap();
        let corner = far_corner(&terrain("dem.tif", file, ""));
        assert!(corner.abs_diff_eq(expected.into(), tolerance), "{corner}");
    }
}
