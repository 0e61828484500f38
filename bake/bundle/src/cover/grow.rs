//! The plants of a cover. `bake/three/src/cover.ts` is a port, and docs/format.md has the rule in short.

use super::{Cover, CoverVariant, Region};
use crate::ground::{Ground, Surface};
use crate::pose::{self, HUE_CELL};
use crate::reader::Instance;
use crate::tiles::Rect;
use crate::tiles::plants::MAX_RANK;
use glam::{DVec2, DVec3, dvec2, dvec3};

/// When each of four cells side by side gets its plant: first those across from each other.
const TURNS: [f64; 4] = [0.0, 2.0, 3.0, 1.0];

/// A grown plant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprout {
    /// In [`Cover::variants`].
    pub variant: usize,
    /// How many of its layer's `thinning` distances it outlasts. Each rank is half as common as the one below it.
    pub rank: u32,
    pub instance: Instance,
}

/// A hash, from which numbered chances follow.
#[derive(Clone, Copy)]
struct Key(u32);

/// What a plant takes each of its chances for. Those from `Variant` on are for each variant.
#[derive(Clone, Copy)]
enum Chance {
    Turn,
    X,
    Z,
    Scale,
    Stretch,
    Yaw,
    Lean,
    Bearing,
    Shade,
    Variant,
}

/// What is added to the seed for each use of it.
#[derive(Clone, Copy)]
enum Use {
    Cell,
    Row,
    Four,
    Grove,
    Hue,
}

impl Key {
    #[inline]
    fn new(cover: &Cover, purpose: Use, x: i32, z: i32) -> Self {
        Self(mix(mix(mix(cover.seed.wrapping_add(purpose as u32)) ^ z as u32) ^ x as u32))
    }

    /// From 0 up to 1.
    #[inline]
    fn chance(self, number: u32) -> f64 {
        f64::from(mix(self.0.wrapping_add(number.wrapping_mul(0x9e37_79b9)))) / 4_294_967_296.0
    }

    #[inline]
    fn between(self, chance: Chance, [least, most]: [f64; 2]) -> f64 {
        least + (most - least) * self.chance(chance as u32)
    }
}

/// Chris Wellons's `lowbias32`.
#[inline]
fn mix(value: u32) -> u32 {
    let value = (value ^ value >> 16).wrapping_mul(0x7feb_352d);
    let value = (value ^ value >> 15).wrapping_mul(0x846c_a68b);
    value ^ value >> 16
}

impl Cover {
    /// Gives the plants of `region` that stand in `rect`, less its greatest edges, and have at least `least_rank`.
    /// `ground` must be right there; without it the ground is y = 0.
    pub fn grow(
        &self,
        region: &Region,
        rect: Rect,
        ground: Option<&Ground>,
        least_rank: u32,
        mut visit: impl FnMut(Sprout),
    ) {
        let (patch, cell) = (region.within(rect), self.cell);
        if patch.is_bare() {
            return;
        }
        let [first, last] = patch.rect.corners().map(|at| (at / cell).floor().as_ivec2());
        let (play, thinned) = ([0.0, 1.0 - self.spacing / cell], f64::from(1 << least_rank.min(MAX_RANK)));
        let (full, mut hues) = (self.density * cell * cell, Hues::default());
        // A division may round a place on an edge to the wrong side, so there is a cell to spare.
        for z in first.y - 1..last.y + 2 {
            let [top, bottom] = [z, z + 1].map(|z| f64::from(z) * cell);
            let row = patch.within(
                Rect { min: patch.rect.min.with_y(top), max: patch.rect.max.with_y(bottom) }.grown(1e-6),
            );
            let most =
                if row.groves.is_empty() { self.groves[1] } else { self.groves[0].max(self.groves[1]) };
            if row.is_bare() {
                continue;
            }
            // Rows are shifted, so that no columns show.
            let shift = Key::new(self, Use::Row, 0, z).chance(0);
            for x in first.x - 2..last.x + 2 {
                let key = Key::new(self, Use::Cell, x, z);
                let place = (x & 1 | (z & 1) << 1) as u32 ^ Key::new(self, Use::Four, x >> 1, z >> 1).0 & 3;
                let turn = (TURNS[place as usize] + key.chance(Chance::Turn as u32)) / 4.0;
                if turn * thinned >= full * most {
                    continue;
                }
                let at = dvec2(
                    f64::from(x) + shift + key.between(Chance::X, play),
                    f64::from(z) + key.between(Chance::Z, play),
                ) * cell;
                if !patch.rect.holds(at) {
                    continue;
                }
                let grove = row.groves.nearest(at);
                let fill = full * self.groves[usize::from(grove.is_none())] * region.painted(at);
                if turn * thinned >= fill || !row.permits(at) {
                    continue;
                }
                let surface = ground.map_or(Surface::default(), |ground| ground.surface(at));
                if self.allows(at, surface) {
                    let rank =
                        (1..=MAX_RANK).take_while(|rank| turn * f64::from(1 << rank) < fill).count() as u32;
                    let of_grove = grove.map(|middle| (middle * 32.0).floor().as_ivec2());
                    let variant =
                        self.variant(of_grove.map_or(key, |at| Key::new(self, Use::Grove, at.x, at.y)));
                    let CoverVariant { foot, hidden, .. } = self.variants[variant];
                    if !hidden {
                        visit(Sprout {
                            variant,
                            rank,
                            instance: self.instance(key, at, surface, foot, &mut hues),
                        });
                    }
                }
            }
        }
    }

    /// The plants a square metre that it is expected to have at each of `places`, which should lie in a row.
    pub fn densities(&self, region: &Region, places: &[DVec2], ground: Option<&Ground>) -> Vec<f64> {
        let row = region.within(Rect::from_iter(places.iter().copied()).grown(1e-6));
        let density = |&at: &DVec2| {
            let surface = || ground.map_or(Surface::default(), |ground| ground.surface(at));
            match row.rect.holds(at) && row.permits(at) && self.allows(at, surface()) {
                true => {
                    self.density
                        * self.groves[usize::from(row.groves.nearest(at).is_none())]
                        * region.painted(at)
                }
                false => 0.0,
            }
        };
        places.iter().map(density).collect()
    }

    /// Whether a place is within its limits on distance, altitude and slope.
    #[inline]
    pub fn allows(&self, at: DVec2, Surface { height, gradient }: Surface) -> bool {
        let is_within = |value: f64, [least, most]: [f64; 2]| least <= value && value <= most;
        is_within(at.distance_squared(self.center.into()), self.radii.map(|radius| radius * radius))
            && is_within(height, self.altitude)
            && is_within(gradient.length_squared(), self.steepness)
    }

    #[inline]
    fn variant(&self, key: Key) -> usize {
        let wins =
            |&index: &usize| key.chance(Chance::Variant as u32 + index as u32) < self.variants[index].chance;
        (1..self.variants.len()).rfind(wins).unwrap_or(0)
    }

    #[inline]
    fn instance(&self, key: Key, at: DVec2, ground: Surface, foot: f64, hues: &mut Hues) -> Instance {
        let width = key.between(Chance::Scale, self.scale);
        let mut lean = DVec2::ZERO;
        if self.lean > 0.0 {
            let (sin, cos) = libm::sincosf(key.between(Chance::Bearing, [0.0, std::f64::consts::TAU]) as f32);
            let most = libm::sinf(0.5 * self.lean.to_radians() as f32);
            lean = dvec2(cos.into(), sin.into()) * f64::from(most) * key.chance(Chance::Lean as u32).sqrt();
        }
        let shade = |tint: &pose::Tint| {
            hues.at(self, tint, at) * key.between(Chance::Shade, [1.0, 1.0 - tint.brightness])
        };
        // How fast the edge of its foot leaves the ground, for each metre of its radius.
        let lift = (1.0 - self.tilt) * ground.gradient.length()
            + self.lean.to_radians() * key.chance(Chance::Lean as u32).sqrt();
        Instance {
            pivot: dvec3(at.x, ground.height - (foot * width * lift + self.sink), at.y),
            rotation: pose::rotation(
                key.between(Chance::Yaw, self.yaw).to_radians(),
                lean,
                self.tilt,
                ground,
            ),
            scale: dvec3(width, width * key.between(Chance::Stretch, self.stretch), width).as_vec3(),
            tint: self.tint.as_ref().map_or(DVec3::ONE, shade).as_vec3(),
        }
    }
}

/// The colours at the corners of the square last asked for. Dense plants would show its edges, so they blend.
#[derive(Default)]
struct Hues(Option<(DVec2, [DVec3; 4])>);

impl Hues {
    fn at(&mut self, cover: &Cover, tint: &pose::Tint, at: DVec2) -> DVec3 {
        let at = at / HUE_CELL;
        let known = self.0.filter(|&(min, _)| Rect { min, max: min + 1.0 }.holds(at));
        let (square, [a, b, c, d]) = *self.0.insert(known.unwrap_or_else(|| {
            let square = at.floor().as_ivec2();
            let keys = [0, 1, 2, 3].map(|i| Key::new(cover, Use::Hue, square.x + i % 2, square.y + i / 2));
            (square.as_dvec2(), keys.map(|key| tint.of_place(key.chance(0), key.chance(1))))
        }));
        let within = at - square;
        a.lerp(b, within.x).lerp(c.lerp(d, within.x), within.y)
    }
}
