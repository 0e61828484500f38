//! Where a cover grows within one rectangle: a picture of its density, and shapes with exact edges.

use super::Shapes;
use crate::Malformed;
use crate::tiles::Rect;
use crate::tiles::packing::{Packer, Unpacker};
use bytes::Bytes;
use glam::{DVec2, UVec2, dvec2, uvec2};
use serde::{Deserialize, Serialize};

/// How many steps of a stored point make a metre.
const METRE: f64 = 1024.0;
/// The most points of a region.
const MAX_POINTS: usize = 1 << 25;
/// No region reaches further from the origin, so that cells can be counted in 32 bits.
const FURTHEST: f64 = 1.2e7;

#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    /// Nothing grows outside it, or on its greatest edges.
    pub rect: Rect,
    /// Without one it is white.
    pub mask: Option<Mask>,
    pub excluded: Shapes,
    /// Nothing grows within reach of these.
    pub clear_of: Vec<Points>,
    /// If there are any lists, a plant is within reach of some point of one.
    pub near_to: Vec<Points>,
    /// The middles of groves.
    pub groves: Points,
}

/// Points that all reach as far.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Points {
    pub reach: f64,
    /// Sorted by X.
    places: Vec<DVec2>,
}

/// Part of a picture that is laid over the world, from black for nothing to white for the full density.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask {
    /// Where the top left of the whole picture is.
    pub corner: DVec2,
    pub texels_per_metre: DVec2,
    pub texels: Texels,
}

/// A rectangle of a picture.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Texels {
    pub first: UVec2,
    pub size: UVec2,
    /// In rows.
    pub values: Bytes,
}

impl Points {
    /// They are kept to the millimetre.
    pub fn new(places: impl Iterator<Item = DVec2>, reach: f64) -> Self {
        let mut steps: Vec<_> = places.map(|at| (at * METRE).round().as_i64vec2().to_array()).collect();
        steps.sort_unstable();
        Self { reach, places: steps.into_iter().map(|[x, z]| dvec2(x as f64, z as f64) / METRE).collect() }
    }

    /// Those that may reach into `rect`.
    pub fn within(&self, rect: Rect) -> Self {
        let rect = rect.grown(self.reach);
        let from = &self.places[self.places.partition_point(|at| at.x < rect.min.x)..];
        let inside = from.iter().take_while(|at| at.x <= rect.max.x).filter(|&&at| rect.contains(at));
        Self { reach: self.reach, places: inside.copied().collect() }
    }

    /// Around all that they reach.
    pub fn extent(&self) -> Rect {
        Rect::from_iter(self.places.iter().copied()).grown(self.reach)
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// The nearest of those that reach `at`, and of two as near the first.
    #[inline]
    pub fn nearest(&self, at: DVec2) -> Option<DVec2> {
        let (mut least, mut nearest) = (self.reach * self.reach, None);
        for &place in &self.places {
            if place.distance_squared(at) < least {
                (least, nearest) = (place.distance_squared(at), Some(place));
            }
        }
        nearest
    }

    fn encode(&self, packer: &mut Packer) {
        let steps = |axis: usize| self.places.iter().map(move |at| (at[axis] * METRE) as i64);
        let mut before = steps(0).next().unwrap_or(0);
        put(packer, &[self.reach]);
        packer.unsigned(self.places.len() as u64);
        packer.signed(before);
        packer.column(&Vec::from_iter(steps(0).map(|x| x - std::mem::replace(&mut before, x))));
        packer.column(&Vec::from_iter(steps(1)));
    }

    fn decode(from: &mut Unpacker, room: &mut usize) -> Result<Self, Malformed> {
        let ([reach], count) = (take(from)?, from.unsigned()? as usize);
        *room = room.checked_sub(count).ok_or(Malformed("it has too many points".into()))?;
        let (mut x, steps) = (from.signed()? as f64, from.column(count)?);
        let place = |(step, z): (i64, i64)| {
            x += step.max(0) as f64;
            dvec2(x, z as f64) / METRE
        };
        Ok(Self { reach, places: steps.into_iter().zip(from.column(count)?).map(place).collect() })
    }
}

impl Texels {
    /// Where a texel of the whole picture is in `values`.
    #[inline]
    pub fn index(&self, texel: UVec2) -> usize {
        (texel.y - self.first.y) as usize * self.size.x as usize + (texel.x - self.first.x) as usize
    }
}

impl Mask {
    /// The texel of the whole picture at a place or, beyond the part that it has, the nearest.
    #[inline]
    pub fn texel(&self, at: DVec2) -> UVec2 {
        let Texels { first, size, .. } = self.texels;
        ((at - self.corner) * self.texels_per_metre).as_uvec2().clamp(first, first + size - 1)
    }

    /// Texels are not blended: black is always empty.
    #[inline]
    pub fn value(&self, at: DVec2) -> u8 {
        self.texels.values[self.texels.index(self.texel(at))]
    }

    fn encode(&self, packer: &mut Packer) {
        let Texels { first, size, values } = &self.texels;
        [first.x, first.y, size.x, size.y].into_iter().for_each(|number| packer.unsigned(number.into()));
        put(packer, [self.corner, self.texels_per_metre].map(<[f64; 2]>::from).as_flattened());
        packer.grid(&Vec::from_iter(values.iter().map(|&value| value.into())), size.x as usize);
    }

    fn decode(from: &mut Unpacker) -> Result<Self, Malformed> {
        let mut number = || from.unsigned().map(|number| number.min(1 << 15) as u32);
        let (first, size) = (uvec2(number()?, number()?), uvec2(number()?, number()?).max(UVec2::ONE));
        let [x, z, across, down] = take(from)?;
        let values = from.grid(size.element_product() as usize, size.x as usize)?;
        let texels = Texels { first, size, values: values.into_iter().map(|value| value as u8).collect() };
        Ok(Self { corner: dvec2(x, z), texels_per_metre: dvec2(across, down), texels })
    }
}

impl Region {
    /// Its shapes and points that matter in `rect`, without the mask.
    pub fn within(&self, rect: Rect) -> Self {
        let each = |lists: &[Points]| lists.iter().map(|points| points.within(rect)).collect();
        Self {
            rect: self.rect.intersection(rect),
            mask: None,
            excluded: self.excluded.within(rect),
            clear_of: each(&self.clear_of),
            near_to: each(&self.near_to),
            groves: self.groves.within(rect),
        }
    }

    /// The mask's share of the full density.
    #[inline]
    pub(super) fn painted(&self, at: DVec2) -> f64 {
        self.mask.as_ref().map_or(1.0, |mask| f64::from(mask.value(at)) / 255.0)
    }

    /// Whether its shapes and points let a plant stand somewhere.
    #[inline]
    pub(super) fn permits(&self, at: DVec2) -> bool {
        let reaches = |points: &Points| points.nearest(at).is_some();
        !self.excluded.contain(at)
            && !self.clear_of.iter().any(reaches)
            && (self.near_to.is_empty() || self.near_to.iter().any(reaches))
    }

    /// Whether it is plain that nothing grows.
    pub fn is_bare(&self) -> bool {
        self.rect.is_empty()
            || !self.near_to.is_empty() && self.near_to.iter().all(Points::is_empty)
            || self.mask.as_ref().is_some_and(|mask| mask.texels.values.iter().all(|&value| value == 0))
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut packer = Packer::default();
        let flat = |ends: &[DVec2; 2]| [ends[0].x, ends[0].y, ends[1].x, ends[1].y];
        put(&mut packer, &flat(&self.rect.corners()));
        put_list(&mut packer, self.mask.as_slice(), Mask::encode);
        put_list(&mut packer, &self.excluded.capsules, |(ends, radius), packer| {
            put(packer, &flat(ends));
            put(packer, &[*radius]);
        });
        put_list(&mut packer, &self.excluded.polygons, |edges, packer| {
            put_list(packer, edges, |edge, packer| put(packer, &flat(edge)));
        });
        put_list(&mut packer, &self.clear_of, Points::encode);
        put_list(&mut packer, &self.near_to, Points::encode);
        self.groves.encode(&mut packer);
        packer.0
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, Malformed> {
        let (from, room) = (&mut Unpacker(bytes), &mut MAX_POINTS.clone());
        let line = |from: &mut Unpacker| take(from).map(|[a, b, c, d]| [dvec2(a, b), dvec2(c, d)]);
        let [min, max] = line(from)?.map(|at| at.clamp(DVec2::splat(-FURTHEST), DVec2::splat(FURTHEST)));
        Ok(Self {
            rect: Rect { min, max },
            mask: take_list(from, Mask::decode)?.pop(),
            excluded: Shapes {
                capsules: take_list(from, |from| Ok((line(from)?, take::<1>(from)?[0])))?,
                polygons: take_list(from, |from| take_list(from, line))?,
            },
            clear_of: take_list(from, |from| Points::decode(from, room))?,
            near_to: take_list(from, |from| Points::decode(from, room))?,
            groves: Points::decode(from, room)?,
        })
    }
}

fn put(packer: &mut Packer, numbers: &[f64]) {
    packer.0.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
}

fn take<const N: usize>(from: &mut Unpacker) -> Result<[f64; N], Malformed> {
    let numbers = from.take(8 * N)?.as_chunks().0;
    let numbers = std::array::from_fn(|i| f64::from_le_bytes(numbers[i]));
    match numbers.iter().all(|number| number.is_finite()) {
        true => Ok(numbers),
        false => Err(Malformed("it holds a number that is not finite".into())),
    }
}

fn put_list<T>(packer: &mut Packer, items: &[T], put: impl Fn(&T, &mut Packer)) {
    packer.unsigned(items.len() as u64);
    items.iter().for_each(|item| put(item, packer));
}

fn take_list<T>(
    from: &mut Unpacker,
    mut take: impl FnMut(&mut Unpacker) -> Result<T, Malformed>,
) -> Result<Vec<T>, Malformed> {
    (0..from.unsigned()?).map(|_| take(from)).collect()
}
