//! Resamples an image in linear light, a few rows at a time.

use image::RgbaImage;
use rayon::prelude::*;

use crate::{Kind, Wrap, srgb};

/// Rows of output for each task.
const BAND: usize = 32;

type Texel = [f32; 4];

#[derive(Clone, Copy)]
pub enum Kernel {
    /// A box with softened edges: 1, 7, 7, 1 when halving. It reaches every neighbour of the texels that it
    /// covers, and has no negative lobe to ring around leaves.
    Mip,
    /// Catmull-Rom, which stays sharp when the size hardly changes.
    Cubic,
}

impl Kernel {
    fn radius(self) -> f64 {
        match self {
            Self::Mip => 5.0 / 6.0,
            Self::Cubic => 2.0,
        }
    }

    fn weight(self, distance: f64) -> f64 {
        match (self, distance.abs()) {
            (_, x) if x >= self.radius() => 0.0,
            (Self::Mip, x) => (self.radius() - x).min(7.0 / 12.0),
            (Self::Cubic, x) if x < 1.0 => (1.5 * x - 2.5) * x * x + 1.0,
            (Self::Cubic, x) => ((2.5 - 0.5 * x) * x - 4.0) * x + 2.0,
        }
    }
}

/// How texels are averaged.
#[derive(Clone, Copy)]
pub struct Filter {
    pub kind: Kind,
    /// Whether a texel's colour counts in proportion to its alpha.
    pub by_alpha: bool,
    pub wrap: [Wrap; 2],
}

impl Filter {
    pub fn resample(&self, source: &RgbaImage, (width, height): (u32, u32), kernel: Kernel) -> RgbaImage {
        let across = Taps::new(source.width(), width, kernel, self.wrap[0]);
        let down = Taps::new(source.height(), height, kernel, self.wrap[1]);
        let mut out = RgbaImage::new(width, height);
        let width = width as usize;
        let source = source.as_chunks::<4>().0;
        out.as_chunks_mut::<4>().0.par_chunks_mut(width * BAND).enumerate().for_each(|(band, out)| {
            let (mut padded, mut sum) = (Vec::new(), vec![[0.0; 4]; width]);
            // The source rows under the kernel, already filtered across, each with its number.
            let mut rows = vec![(None, sum.clone()); down.count];
            for (y, out) in (band * BAND..).zip(out.chunks_mut(width)) {
                sum.fill([0.0; 4]);
                for (number, &weight) in (down.starts[y]..).zip(down.weights(y)) {
                    let (held, row) = &mut rows[number % down.count];
                    if held.replace(number) != Some(number) {
                        let texels = &source[down.source(number) * across.length..][..across.length];
                        self.linearize(texels, &across, &mut padded);
                        across.apply(&padded, row);
                    }
                    for (sum, value) in sum.as_flattened_mut().iter_mut().zip(row.as_flattened()) {
                        *sum += value * weight;
                    }
                }
                self.store(&sum, out);
            }
        });
        out
    }

    /// A row as values that can be averaged, with a margin on both sides.
    fn linearize(&self, texels: &[[u8; 4]], taps: &Taps, out: &mut Vec<Texel>) {
        let table: &[f32; 256] = if self.kind == Kind::Color { &srgb::LINEAR } else { &UNIT };
        out.resize(texels.len() + 2 * taps.count, [0.0; 4]);
        let inner = out[taps.count..].iter_mut().zip(texels);
        let color = |texel: &[u8; 4], alpha| {
            [table[usize::from(texel[0])], table[usize::from(texel[1])], table[usize::from(texel[2])], alpha]
        };
        if self.by_alpha {
            inner.for_each(|(out, texel)| {
                *out = color(texel, 1.0).map(|value| value * UNIT[usize::from(texel[3])])
            });
        } else {
            inner.for_each(|(out, texel)| *out = color(texel, UNIT[usize::from(texel[3])]));
        }
        for margin in (0..taps.count).chain(taps.count + texels.len()..out.len()) {
            out[margin] = out[taps.count + taps.source(margin)];
        }
    }

    fn store(&self, row: &[Texel], out: &mut [[u8; 4]]) {
        let encoded = &**srgb::ENCODED;
        let plain = |texel: &Texel| {
            let scale = if self.by_alpha { 1.0 / texel[3].max(1e-6) } else { 1.0 };
            [texel[0] * scale, texel[1] * scale, texel[2] * scale, texel[3]]
        };
        let texels = out.iter_mut().zip(row.iter().map(plain));
        match self.kind {
            Kind::Color => texels.for_each(|(out, texel)| {
                let [r, g, b, a] =
                    quantize(texel, srgb::STEPS as u32 - 1).map(|step| step as usize % srgb::STEPS);
                *out = [encoded[r], encoded[g], encoded[b], a as u8];
            }),
            Kind::Normal => texels
                .for_each(|(out, texel)| *out = quantize(unit_length(texel), 255).map(|step| step as u8)),
            Kind::Data => texels.for_each(|(out, texel)| *out = quantize(texel, 255).map(|step| step as u8)),
        }
    }
}

static UNIT: [f32; 256] = {
    let (mut table, mut value) = ([0.0; 256], 0);
    while value < 256 {
        table[value] = value as f32 / 255.0;
        value += 1;
    }
    table
};

/// The nearest steps from 0 to `top` (255 for alpha) for values from 0 to 1, in the low 23 bits.
#[inline]
fn quantize(texel: Texel, top: u32) -> [u32; 4] {
    let tops = [top, top, top, 255];
    // Adding 2^23 rounds the number into the low bits, and is far quicker than a checked cast.
    std::array::from_fn(|c| (texel[c].clamp(0.0, 1.0) * tops[c] as f32 + 8_388_608.0).to_bits())
}

/// Directions that cancel out become the surface's own normal.
#[inline]
fn unit_length([r, g, b, alpha]: Texel) -> Texel {
    let [x, y, z] = [r - 0.5, g - 0.5, b - 0.5];
    let length = (x * x + y * y + z * z).sqrt();
    let scale = 0.5 / length;
    if length < 0.005 {
        [0.5, 0.5, 1.0, alpha]
    } else {
        [x * scale + 0.5, y * scale + 0.5, z * scale + 0.5, alpha]
    }
}

/// The weights along one axis. Positions count from `count` texels before the source's first.
struct Taps {
    /// Of the source.
    length: usize,
    wrap: Wrap,
    /// Weights for each output texel.
    count: usize,
    starts: Vec<usize>,
    weights: Vec<f32>,
}

impl Taps {
    fn new(from: u32, to: u32, kernel: Kernel, wrap: Wrap) -> Self {
        let step = f64::from(from) / f64::from(to);
        let stretch = step.max(1.0);
        let radius = kernel.radius() * stretch;
        let count = (2.0 * radius).ceil() as usize;
        let mut taps = Self { length: from as usize, wrap, count, starts: Vec::new(), weights: Vec::new() };
        for index in 0..to {
            let centre = (f64::from(index) + 0.5) * step - 0.5 + count as f64;
            let start = (centre - radius) as usize + 1;
            let weights = (start..start + count).map(|tap| kernel.weight((tap as f64 - centre) / stretch));
            let total: f64 = weights.clone().sum();
            taps.starts.push(start);
            taps.weights.extend(weights.map(|weight| (weight / total) as f32));
        }
        taps
    }

    fn weights(&self, index: usize) -> &[f32] {
        &self.weights[index * self.count..][..self.count]
    }

    /// The source texel that a sampler reads at a position.
    fn source(&self, position: usize) -> usize {
        let (index, length) = (position as isize - self.count as isize, self.length as isize);
        let index = match self.wrap {
            Wrap::Repeat => index.rem_euclid(length),
            Wrap::Clamp => index.clamp(0, length - 1),
            Wrap::Mirror => index.rem_euclid(2 * length).min((-1 - index).rem_euclid(2 * length)),
        };
        index as usize
    }

    fn apply(&self, padded: &[Texel], out: &mut [Texel]) {
        // Halving takes four taps, and a known count lets the compiler unroll them.
        if self.count == 4 {
            self.apply_count(4, padded, out)
        } else {
            self.apply_count(self.count, padded, out)
        }
    }

    #[inline(always)]
    fn apply_count(&self, count: usize, padded: &[Texel], out: &mut [Texel]) {
        for ((out, &start), weights) in out.iter_mut().zip(&self.starts).zip(self.weights.chunks_exact(count))
        {
            let add = |sum: Texel, (texel, weight): (&Texel, &f32)| {
                std::array::from_fn(|c| sum[c] + texel[c] * weight)
            };
            *out = padded[start..][..count].iter().zip(weights).fold([0.0; 4], add);
        }
    }
}
