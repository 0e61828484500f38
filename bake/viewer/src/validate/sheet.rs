//! The contact sheet: a card for each LOD of each variant, with its pictures in a row.

use crate::text;
use image::{Rgba, RgbaImage, imageops};
use std::collections::BTreeSet;

/// Pixels along a picture's side.
pub const TILE: u32 = 112;
const CARDS_IN_A_ROW: usize = 4;
const GAP: u32 = 4;
const PAPER: Rgba<u8> = Rgba([176, 190, 206, 255]);
const BORDER: Rgba<u8> = Rgba([40, 44, 50, 255]);

#[derive(Default)]
pub struct Sheet {
    variants: BTreeSet<String>,
    rows: Vec<Vec<RgbaImage>>,
}

impl Sheet {
    /// Adds a variant's captions and pictures, all in one row if they fit, unless it is there already.
    pub fn add(&mut self, variant: &str, lods: &[(String, Vec<RgbaImage>)]) {
        if !self.variants.insert(variant.into()) {
            return;
        }
        for lods in lods.chunks(CARDS_IN_A_ROW) {
            let cards = lods.iter().map(|(caption, pictures)| card(caption, pictures));
            match self.rows.last_mut().filter(|row| row.len() + lods.len() <= CARDS_IN_A_ROW) {
                Some(row) => row.extend(cards),
                None => self.rows.push(cards.collect()),
            }
        }
    }

    /// None if nothing was added.
    pub fn finish(self) -> Option<RgbaImage> {
        let first = self.rows.first()?.first()?;
        let [across, down] = [first.width() + GAP, first.height() + GAP];
        let [columns, rows] = [self.rows.iter().map(Vec::len).max()?, self.rows.len()].map(|n| n as u32);
        let mut sheet = RgbaImage::from_pixel(columns * across + GAP, rows * down + GAP, BORDER);
        for (cards, row) in self.rows.iter().zip(0..) {
            for (card, column) in cards.iter().zip(0..) {
                imageops::replace(
                    &mut sheet,
                    card,
                    (GAP + column * across).into(),
                    (GAP + row * down).into(),
                );
            }
        }
        Some(sheet)
    }
}

fn card(caption: &str, pictures: &[RgbaImage]) -> RgbaImage {
    let top = text::card("two\nlines").height();
    let mut card = RgbaImage::from_pixel(TILE * pictures.len() as u32, top + TILE, PAPER);
    imageops::overlay(&mut card, &text::card(caption), 0, 0);
    for (picture, index) in pictures.iter().zip(0..) {
        imageops::overlay(&mut card, picture, (index * TILE).into(), top.into());
    }
    card
}
