//! Where an atlas frame lies in each level.

use image::RgbaImage;
use rayon::prelude::*;

use super::Size;

/// Part of an image, whatever its resolution.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// x, y, width and height in an image of `size`.
    texels: [u32; 4],
    size: Size,
}

impl Frame {
    /// None if the frame is empty or reaches outside the image.
    pub fn new(texels: [u32; 4], size: Size) -> Option<Self> {
        let [x, y, width, height] = texels;
        let fits = |start: u32, length: u32, side| length > 0 && start.saturating_add(length) <= side;
        (fits(x, width, size.0) && fits(y, height, size.1)).then_some(Self { texels, size })
    }

    pub fn whole(size: Size) -> Self {
        Self { texels: [0, 0, size.0, size.1], size }
    }

    /// The texels whose centres the frame holds in a level, or else the one that it lies in.
    pub fn at(&self, level: Size) -> Rect {
        let span = |start: u32, length: u32, from: u32, to: u32| {
            let scale = |edge: u32| {
                ((u64::from(edge) * u64::from(to) + u64::from(from / 2)) / u64::from(from)) as usize
            };
            let first = scale(start).min(to as usize - 1);
            (first, (scale(start + length) - first).max(1))
        };
        let (x, width) = span(self.texels[0], self.texels[2], self.size.0, level.0);
        let (y, height) = span(self.texels[1], self.texels[3], self.size.1, level.1);
        Rect { x, y, width, height }
    }
}

/// Some texels of one level; never empty.
#[derive(Clone, Copy, Debug)]
pub struct Rect {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

impl Rect {
    pub fn shorter_side(self) -> usize {
        self.width.min(self.height)
    }

    pub fn rows(self, image: &RgbaImage) -> impl IndexedParallelIterator<Item = &[[u8; 4]]> {
        let pitch = image.width() as usize;
        let rows = image.as_chunks::<4>().0[self.y * pitch..][..self.height * pitch].par_chunks(pitch);
        rows.map(move |row| &row[self.x..][..self.width])
    }

    pub fn rows_mut(self, image: &mut RgbaImage) -> impl IndexedParallelIterator<Item = &mut [[u8; 4]]> {
        let pitch = image.width() as usize;
        let rows =
            image.as_chunks_mut::<4>().0[self.y * pitch..][..self.height * pitch].par_chunks_mut(pitch);
        rows.map(move |row| &mut row[self.x..][..self.width])
    }
}

/// Whether the frames fill the image without overlapping.
pub fn tiles(frames: &[Frame], size: Size) -> bool {
    let rects: Vec<_> = frames.iter().map(|frame| frame.at(size)).collect();
    let overlap = |a: &Rect, b: &Rect| {
        a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
    };
    rects.iter().map(|rect| rect.width * rect.height).sum::<usize>() == size.0 as usize * size.1 as usize
        && rects.iter().enumerate().all(|(index, a)| !rects[..index].iter().any(|b| overlap(a, b)))
}
