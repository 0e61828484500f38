use super::*;
use image::Rgba;

fn settings(keys: &str) -> Settings {
    toml::from_str(&format!("source = 'firs.png'\n{keys}")).unwrap()
}

/// Frames of 128 x 256. Each has a cone from row 20 to 200, on a trunk that ends at (50, 230).
fn firs(columns: u32, drawn: u32) -> RgbaImage {
    RgbaImage::from_fn(128 * columns, 256, |x, y| {
        let across = ((x % 128) as f32 + 0.5 - 50.0).abs();
        let crown = (20..200).contains(&y) && across < (y - 16) as f32 / 4.0;
        let trunk = (200..230).contains(&y) && across < 4.0;
        Rgba([20, 90, 30, if (crown || trunk) && x / 128 < drawn { 255 } else { 0 }])
    })
}

fn fault(picture: RgbaImage, keys: &str) -> (String, String) {
    let settings = settings(keys);
    let fault = settings.check().and_then(|()| cut(picture, &settings, 4096)).unwrap_err().0.remove(0);
    (fault.key.join("."), fault.message)
}

fn holds(quad: &Quad, uv: Vec2) -> bool {
    (0..4).all(|i| (quad.uvs[(i + 1) % 4] - quad.uvs[i]).perp_dot(uv - quad.uvs[i]) <= 1e-6)
}

#[test]
fn a_tree_stands_on_the_foot_of_its_trunk_whatever_the_margin_holds() {
    let mut picture = firs(1, 1);
    picture[(120, 250)][3] = 255;
    let (trees, _) = cut(picture, &settings("height = 25.6"), 4096).unwrap();
    assert!((trees[0].height - 21.0).abs() < 1e-4);
    let Quad { offsets, uvs } = trees[0].views[0];
    for (offset, uv) in offsets.into_iter().zip(uvs) {
        assert!(offset.abs_diff_eq(vec2(uv.x * 12.8 - 5.0, 23.0 - uv.y * 25.6), 1e-4), "{offset} at {uv}");
    }
}

#[test]
fn quads_clip_no_mip_of_16_texels_and_stay_in_their_frames() {
    let (trees, frames) = cut(firs(2, 2), &settings("grid = [2, 1]\ncutoff = 0.24"), 4096).unwrap();
    let alpha = bake_texture::Alpha::Cutout { cutoff: 0.24 };
    let mips =
        bake_texture::mips(firs(2, 2), &bake_texture::Settings { alpha, frames, ..Default::default() });
    for level in mips.iter().filter(|level| level.height() >= 16) {
        for (u, v) in (0..200 * 200).map(|i| ((i % 200) as f32 / 199.0, (i / 200) as f32 / 199.0)) {
            let drawn = image::imageops::sample_bilinear(level, u, v).unwrap()[3] > 61;
            let held = trees.iter().any(|tree| holds(&tree.views[0], vec2(u, v)));
            assert!(held || !drawn, "({u}, {v}) is clipped at {} texels", level.height());
        }
    }
    for (index, tree) in trees.iter().enumerate() {
        let [a, b, c, d] = tree.views[0].uvs.map(|uv| uv * vec2(2.0, 1.0) - vec2(index as f32, 0.0));
        assert!([a, b, c, d].iter().all(|uv| uv.min_element() >= 0.0 && uv.max_element() <= 1.0));
        let area = (c - a).perp_dot(b - d) / 2.0;
        assert!((0.3..0.65).contains(&area), "the quad takes {area} of its frame");
    }
}

#[test]
fn frames_are_shared_out_in_reading_order() {
    let (trees, _) = cut(firs(5, 4), &settings("grid = [5, 1]\nvariants = ['A', 'B']"), 4096).unwrap();
    let columns =
        |tree: &Tree| tree.views.iter().map(|quad| (quad.uvs[2].x * 5.0) as u32).collect::<Vec<_>>();
    assert_eq!(trees.iter().map(columns).collect::<Vec<_>>(), [[0, 1], [2, 3]]);
    assert_eq!(settings("grid = [14, 2]").names()[24..], ["Y", "Z", "AA", "AB"]);
}

#[test]
fn a_wrong_layout_names_its_key() {
    for (picture, keys, key, cause) in [
        (firs(2, 1), "grid = [2, 1]", "grid", "frame 2 of firs.png has nothing"),
        (firs(3, 3), "grid = [3, 1]\nvariants = ['A', 'B']", "variants", "3 frames cannot be shared"),
        (firs(1, 1), "variants = ['A', 'B']", "variants", "2 trees do not fit"),
        (firs(2, 2), "grid = [2, 1]\nvariants = ['A', 'A']", "variants.1", "two trees are named `A`"),
        (RgbaImage::new(2, 2), "grid = [4, 1]", "grid", "a picture of 2 x 2 texels"),
    ] {
        let fault = fault(picture, keys);
        assert!(fault.0 == key && fault.1.starts_with(cause), "{fault:?}");
    }
}

#[test]
fn a_name_suggests_a_tree_only_by_its_last_word() {
    for (variant, tree) in [("Fir_A", "A"), ("FirB", "B"), ("fir 2", "2"), ("Fir2", "2"), ("oak", "Oak")] {
        assert!(suggests(variant, tree), "{variant}");
    }
    for (variant, tree) in [("Acacia", "A"), ("Fir_12", "2"), ("Fir_A", "B"), ("é", "A"), ("A", "Fir_A")] {
        assert!(!suggests(variant, tree), "{variant}");
    }
}
