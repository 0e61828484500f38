//! How far a world's plants are drawn, and from where they thin out.

use bake_bundle::detail::FOCAL_LENGTH;
use bake_bundle::index::Layer;
use bake_bundle::tiles::Model;

/// Once the longest side of the largest plant is this many pixels, and most are half as tall, they give way to fewer
/// and larger ones.
const THINNED_PIXELS: f64 = 6.0;
/// They do so sooner if a layer would otherwise have more billboards than this between a distance and its double.
/// That also sets how many a coarse tile holds, and so the bytes that a view reads and that an edit changes.
const PLANTS_AN_OCTAVE: f64 = 100_000.0;
/// A billboard takes the GPU as long as so many triangles of a mesh.
const BILLBOARD_TRIANGLES: f64 = 8.0;
/// Under this share of the ground, plants are too few to stand for each other. Each is drawn until it is a pixel.
const LEAST_COVER: f64 = 0.02;
/// Those that are left go once they have grown this many times as large.
const MOST_GROWTH: f32 = 16.0;

/// What decides it for one model.
pub struct Stand<'a> {
    pub layer: &'a Layer,
    /// The layer's plants a square metre.
    pub density: f64,
    /// How many plants the layer would have in all, if each of its variants had as many as this one.
    pub count: f64,
    /// The longest side of the largest plant, in metres.
    pub size: f64,
    /// Of its last LOD.
    pub triangles: u64,
    /// The tier's factor on distances, which `layer` has had.
    pub bias: f64,
}

impl Stand<'_> {
    /// `range` is that of the finest tiles.
    pub fn model(&self, range: f32) -> Model {
        // On the tiles' own ladder no level holds plants that it hardly draws, and a small edit moves nothing.
        let rung = |distance: f64| {
            let halvings = libm::round(2.0 * libm::log2(distance.max(1.0) / f64::from(range)));
            0.999 * range * libm::exp2(0.5 * halvings) as f32
        };
        let Self { layer, density, count, size, triangles, bias } = *self;
        let (a_pixel, own) =
            (bias * size * f64::from(FOCAL_LENGTH), layer.draw_distance.unwrap_or(f32::INFINITY));
        let left = density / libm::exp2(layer.thinning.len() as f64);
        let affordable = PLANTS_AN_OCTAVE * (BILLBOARD_TRIANGLES / triangles as f64).min(1.0);
        let crowded = bias * (affordable / (std::f64::consts::TAU * std::f64::consts::LN_2 * left)).sqrt();
        // A barn among the trees must neither go early nor grow.
        if count <= affordable || density * size * size < LEAST_COVER && crowded > a_pixel {
            return Model {
                draw_distance: Some(layer.draw_distance.unwrap_or(rung(a_pixel))),
                ..Model::default()
            };
        }
        let grown = f64::from(layer.growth(f32::INFINITY).x);
        let after_own = layer.thinning.last().map_or(0.0, |last| last * std::f32::consts::SQRT_2);
        let horizon = rung(crowded.min(grown * a_pixel / THINNED_PIXELS)).max(after_own);
        // A layer that ends soon anyway is drawn as its author asked.
        let horizon = Some(horizon).filter(|horizon| 2.0 * horizon < own);
        Model {
            horizon,
            draw_distance: Some(horizon.map_or(own, |from| own.min(MOST_GROWTH * from))),
            ..Model::default()
        }
    }
}
