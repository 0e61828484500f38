//! Which source texels make up each output texel, along one axis.

use std::borrow::Cow;
use std::ops::Range;

use crate::Wrap;

/// Four channels that can be averaged.
pub type Texel = [f32; 4];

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

/// The weights along one axis. Positions count from `count` texels before the source's first.
pub struct Taps {
    /// Of the source.
    length: usize,
    wrap: Wrap,
    /// Weights for each output texel.
    pub count: usize,
    pub starts: Vec<usize>,
    weights: Vec<f32>,
}

impl Taps {
    pub fn new(from: u32, to: u32, kernel: Kernel, wrap: Wrap) -> Self {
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

    #[inline(always)]
    pub fn weights(&self, index: usize) -> &[f32] {
        &self.weights[index * self.count..][..self.count]
    }

    /// The source texel that a sampler reads at a position.
    #[inline(always)]
    pub fn source(&self, position: usize) -> usize {
        self.wrap.texel(position as isize - self.count as isize, self.length)
    }

    /// The positions under the kernels of some output texels.
    pub fn reach(&self, outputs: &Range<usize>) -> Range<usize> {
        self.starts[outputs.start]..self.starts[outputs.end - 1] + self.count
    }

    /// The texels of a source row at some positions.
    #[inline(always)]
    pub fn read<'a>(&self, row: &'a [[u8; 4]], positions: Range<usize>) -> Cow<'a, [[u8; 4]]> {
        let inside =
            positions.start.checked_sub(self.count).and_then(|start| row.get(start..start + positions.len()));
        inside.map_or_else(|| positions.map(|position| row[self.source(position)]).collect(), Cow::Borrowed)
    }

    /// Filters the texels at the [`reach`](Self::reach) of the outputs from `first` on.
    #[inline(always)]
    pub fn apply(&self, texels: &[Texel], first: usize, out: &mut [Texel]) {
        // Halving takes four taps, and a known count lets the compiler unroll them.
        if self.count == 4 {
            self.apply_count(4, texels, first, out)
        } else {
            self.apply_count(self.count, texels, first, out)
        }
    }

    #[inline(always)]
    fn apply_count(&self, count: usize, texels: &[Texel], first: usize, out: &mut [Texel]) {
        let taps = self.starts[first..].iter().zip(self.weights[first * count..].chunks_exact(count));
        for (out, (start, weights)) in out.iter_mut().zip(taps) {
            let add = |sum: Texel, (texel, weight): (&Texel, &f32)| {
                std::array::from_fn(|c| sum[c] + texel[c] * weight)
            };
            *out = texels[start - self.starts[first]..][..count].iter().zip(weights).fold([0.0; 4], add);
        }
    }
}
