//! Clusters points by cutting them in two, again and again, while that is worth the bits.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

/// The points that settle where a cut goes.
const SAMPLE: usize = 128;

#[derive(Clone, Copy)]
pub struct Point {
    pub at: [f32; 16],
    /// Turns a squared distance into error.
    pub weight: f32,
    /// The blocks that pay for naming its cluster.
    pub count: f32,
    pub id: u32,
    /// Its side of the latest cut.
    is_beyond: bool,
}

impl Point {
    pub fn new(at: [f32; 16], weight: f32, count: f32, id: usize) -> Self {
        Self { at, weight, count, id: id as u32, is_beyond: false }
    }
}

/// What one more cluster costs, in error.
#[derive(Clone, Copy)]
pub struct Costs {
    /// For each bit that tells a block's cluster from its sibling.
    pub bit: f32,
    pub entry: f32,
}

/// Orders the points so that like clusters are neighbours, and returns each one's cluster. There are at most
/// `most`.
pub fn cluster(vectors: Level, points: &mut [Point], costs: Costs, most: usize) -> Vec<u16> {
    let mut worths = vec![0.0; points.len()];
    divide(vectors, points, &mut worths, costs, f32::MAX);
    let mut cuts: Vec<f32> = worths.iter().copied().filter(|&worth| worth > 0.0).collect();
    let floor = match cuts.len() < most {
        true => 0.0,
        false => *cuts.select_nth_unstable_by(most - 1, |a, b| b.total_cmp(a)).1,
    };
    let mut cluster = 0;
    let place = |&worth: &f32| {
        cluster += u16::from(worth > floor);
        cluster
    };
    worths.iter().map(place).collect()
}

/// Marks the first point after each cut with the cut's gain over its cost, which is below that of its parent.
fn divide(vectors: Level, points: &mut [Point], worths: &mut [f32], costs: Costs, parent: f32) {
    if points.len() < 2 {
        return;
    }
    let (place, gain, bits) = dispatch!(vectors, simd => cut(simd, points));
    let worth = gain / (costs.bit * bits + costs.entry);
    if worth <= 1.0 {
        return;
    }
    let worth = worth.min(parent * 0.999);
    worths[place] = worth;
    let is_large = points.len() > 1024;
    let ((first, second), (before, after)) = (points.split_at_mut(place), worths.split_at_mut(place));
    let mut first = || divide(vectors, first, before, costs, worth);
    let mut second = || divide(vectors, second, after, costs, worth);
    if is_large {
        rayon::join(first, second)
    } else {
        (first(), second())
    };
}

/// Moves the points of one side to the front. Returns their number, the error saved and the bits spent.
#[inline(always)]
fn cut<S: Simd>(simd: S, points: &mut [Point]) -> (usize, f32, f32) {
    let mut all = Side::new(simd);
    for point in points.iter() {
        all.add(point);
    }
    // The first guess sets the point that loses most against the rest, so that a rare colour gets its cluster.
    let (mut means, mut most) = ([all.mean(); 2], 0.0);
    for point in points.iter() {
        let at = f32x16::from_slice(simd, &point.at);
        let loss = dot(at - means[0], at - means[0]) * point.weight;
        if loss > most {
            (means[1], most) = (at, loss);
        }
    }
    let mut border = Border { axis: means[1] - means[0], offset: dot(means[1] - means[0], means[0]) };
    for _ in 0..3 {
        let mut sides = [Side::new(simd); 2];
        for point in points.iter().step_by(points.len().div_ceil(SAMPLE)) {
            sides[border.side(point)].add(point);
        }
        if sides[0].count == 0.0 || sides[1].count == 0.0 {
            break;
        }
        let axis = sides[1].mean() - sides[0].mean();
        let axis = if axis.reduce_sum() < 0.0 { -axis } else { axis };
        border = Border { axis, offset: dot(axis, sides[0].mean() + sides[1].mean()) * 0.5 };
    }
    let mut sides = [Side::new(simd); 2];
    for point in points.iter_mut() {
        point.is_beyond = border.side(point) == 1;
        sides[usize::from(point.is_beyond)].add(point);
    }
    let place = points.iter().filter(|point| !point.is_beyond).count();
    let (front, back) = points.split_at_mut(place);
    let strays = front.iter_mut().filter(|point| point.is_beyond);
    strays.zip(back.iter_mut().filter(|point| !point.is_beyond)).for_each(|(a, b)| std::mem::swap(a, b));
    let [a, b] = sides;
    if a.count == 0.0 || b.count == 0.0 {
        return (0, 0.0, 0.0);
    }
    let gain = dot(a.mean() - b.mean(), a.mean() - b.mean()) * (a.weight / all.weight * b.weight);
    (place, gain, a.count * libm::log2f(all.count / a.count) + b.count * libm::log2f(all.count / b.count))
}

#[inline(always)]
fn dot<S: Simd>(a: f32x16<S>, b: f32x16<S>) -> f32 {
    (a * b).reduce_sum()
}

struct Border<S: Simd> {
    axis: f32x16<S>,
    offset: f32,
}

impl<S: Simd> Border<S> {
    #[inline(always)]
    fn side(&self, point: &Point) -> usize {
        usize::from(dot(self.axis, f32x16::from_slice(self.axis.token(), &point.at)) > self.offset)
    }
}

#[derive(Clone, Copy)]
struct Side<S: Simd> {
    sum: f32x16<S>,
    weight: f32,
    count: f32,
}

impl<S: Simd> Side<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { sum: f32x16::splat(simd, 0.0), weight: 0.0, count: 0.0 }
    }

    #[inline(always)]
    fn add(&mut self, point: &Point) {
        self.sum += f32x16::from_slice(self.sum.token(), &point.at) * point.weight;
        (self.weight, self.count) = (self.weight + point.weight, self.count + point.count);
    }

    #[inline(always)]
    fn mean(&self) -> f32x16<S> {
        self.sum * (1.0 / self.weight)
    }
}
