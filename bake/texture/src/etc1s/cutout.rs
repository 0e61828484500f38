//! Keeps a cut-out's look in a level, with the codebooks as they are.

use image::RgbaImage;

use super::codes::Slice;
use super::decode::decode;
use super::plane::Plane;
use crate::mips::{Look, mismatch};
use crate::steering::{ALPHA_GAIN, keep_looks, steered, tolerance};

/// How far past its aim a frame's coverage is pushed, in turn, to get blocks to mix in.
const PUSHES: [f32; 3] = [1.25, 1.6, 2.5];

/// The planes and the slices are colour, then alpha.
pub fn steer(
    mut level: RgbaImage,
    index: usize,
    first: Vec<Slice>,
    planes: &[Plane],
    looks: &[Look],
) -> Vec<Slice> {
    let (start, size, mut gain) = (first.clone(), level.dimensions(), 1.0);
    let mut again = |level: &RgbaImage| {
        gain *= ALPHA_GAIN;
        vec![planes[0].encode(level, index, &start[0], 1.0), planes[1].encode(level, index, &start[1], gain)]
    };
    let measure = |slices: &[Slice], looks: &[Look]| -> Vec<Look> {
        let decoded = decode(size, [&planes[0].books, &planes[1].books], slices);
        looks.iter().map(|look| look.of(&decoded)).collect()
    };
    let targets = steered(looks, &level);
    let (mut slices, is_right) =
        keep_looks(&mut level, &targets, first, &mut again, |_, slices, looks| measure(slices, looks));
    if is_right {
        return slices;
    }
    // Few entries suit a block, so coverage moves in jumps and aiming can miss. A mix of two encodings moves
    // by one block at a time.
    for push in PUSHES {
        let found = measure(&slices, &targets);
        let mut mixes: Vec<_> =
            targets.iter().zip(found).filter_map(|(target, found)| Mix::new(target.clone(), found)).collect();
        if mixes.is_empty() {
            break;
        }
        let mut pushed = level.clone();
        for Mix { target, is_under, .. } in &mixes {
            let coverage = (target.of(&level).coverage * if *is_under { push } else { 1.0 / push }).min(1.0);
            Look { coverage, brightness: None, ..target.clone() }.impose(&mut pushed);
        }
        let (other, missed) =
            (again(&pushed), mixes.iter().map(|mix| mix.target.clone()).collect::<Vec<_>>());
        for _ in 0..9 {
            let found = measure(&mixed(&slices, &other, size, &mixes, Mix::middle), &missed);
            mixes.iter_mut().zip(found).for_each(|(mix, found)| mix.narrow(found));
        }
        slices = mixed(&slices, &other, size, &mixes, |mix| mix.best.1);
    }
    slices
}

/// Bisects the share of a frame's blocks to take from the other encoding.
struct Mix {
    target: Look,
    is_under: bool,
    shares: [f32; 2],
    /// The least mismatch, and its share.
    best: (f32, f32),
}

impl Mix {
    /// None if the coverage is right already.
    fn new(target: Look, found: Look) -> Option<Self> {
        let (miss, is_under) = (mismatch(found.coverage, target.coverage), found.coverage < target.coverage);
        (miss > 1.0 + tolerance(&target)).then_some(Self {
            target,
            is_under,
            shares: [0.0, 1.0],
            best: (miss, 0.0),
        })
    }

    fn middle(&self) -> f32 {
        (self.shares[0] + self.shares[1]) / 2.0
    }

    /// `found` is the look at the middle share.
    fn narrow(&mut self, found: Look) {
        let miss = mismatch(found.coverage, self.target.coverage);
        if miss < self.best.0 {
            self.best = (miss, self.middle());
        }
        let is_past = (found.coverage < self.target.coverage) != self.is_under;
        self.shares[usize::from(is_past)] = self.middle();
    }
}

fn mixed(
    own: &[Slice],
    other: &[Slice],
    size: (u32, u32),
    mixes: &[Mix],
    share: fn(&Mix) -> f32,
) -> Vec<Slice> {
    let mut slices = own.to_vec();
    for mix in mixes {
        let rect = mix.target.area.bounds(size);
        let blocks = |start: usize, length: usize| start.div_ceil(4)..(start + length).div_ceil(4);
        for y in blocks(rect.y, rect.height) {
            for place in blocks(rect.x, rect.width).map(|x| y * own[0].columns + x) {
                // Multiples of the golden ratio scatter evenly.
                if f32::from((place as u16).wrapping_mul(40503)) < share(mix) * 65536.0 {
                    slices
                        .iter_mut()
                        .zip(other)
                        .for_each(|(slice, other)| slice.codes[place] = other.codes[place]);
                }
            }
        }
    }
    slices
}
