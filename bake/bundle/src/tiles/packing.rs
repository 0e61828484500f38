//! Integers in few bits: variable-length ones, and lists in blocks of one width.

use crate::Malformed;

/// How many values of a list share a width.
const BLOCK: usize = 32;
/// In place of a column's shift: every value is its base.
const CONSTANT: u8 = 255;
/// No value reaches 2 to this power, so that sums neither overflow nor lose bits in JavaScript.
const MAX_BITS: u32 = 52;

#[derive(Default)]
pub struct Packer(pub Vec<u8>);

impl Packer {
    /// Without room to grow, since a bake holds thousands.
    pub fn finish(mut self) -> Vec<u8> {
        self.0.shrink_to_fit();
        self.0
    }

    pub fn unsigned(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }

    pub fn signed(&mut self, value: i64) {
        self.unsigned(zigzag(value));
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.unsigned(bytes.len() as u64);
        self.0.extend(bytes);
    }

    /// Values that lie near each other. Those that span more than 32 bits lose their lowest.
    pub fn column(&mut self, values: &[i64]) {
        let base = values.iter().copied().min().unwrap_or(0);
        let bits = values.iter().fold(0, |bits, value| bits | (value - base));
        self.signed(base);
        if bits == 0 {
            return self.0.push(CONSTANT);
        }
        let shift = bits.trailing_zeros().max(bits.ilog2().saturating_sub(31));
        self.0.push(shift as u8);
        self.blocks(&Vec::from_iter(values.iter().map(|value| ((value - base) >> shift) as u32)));
    }

    /// Rows of `width` samples of something smooth, as their differences from a plane through three neighbours.
    pub fn grid(&mut self, values: &[i32], width: usize) {
        let residual = |(i, &value): (usize, &i32)| {
            zigzag(value.wrapping_sub(predicted(values, i, width)).into()) as u32
        };
        self.blocks(&Vec::from_iter(values.iter().enumerate().map(residual)));
    }

    fn blocks(&mut self, values: &[u32]) {
        for block in values.chunks(BLOCK) {
            let width = u32::BITS - block.iter().fold(0, |bits, value| bits | value).leading_zeros();
            self.0.push(width as u8);
            let (mut pending, mut held) = (0u64, 0);
            for &value in block {
                (pending, held) = (pending | u64::from(value) << held, held + width);
                if held >= 32 {
                    self.0.extend((pending as u32).to_le_bytes());
                    (pending, held) = (pending >> 32, held - 32);
                }
            }
            self.0.extend(&pending.to_le_bytes()[..held.div_ceil(8) as usize]);
        }
    }
}

/// Reads what a [`Packer`] wrote, from bytes that may be damaged.
pub struct Unpacker<'a>(pub &'a [u8]);

impl<'a> Unpacker<'a> {
    pub fn unsigned(&mut self) -> Result<u64, Malformed> {
        let mut value = 0;
        for shift in (0..MAX_BITS - 7).step_by(7) {
            let byte = self.take(1)?[0];
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(too_large())
    }

    pub fn signed(&mut self) -> Result<i64, Malformed> {
        self.unsigned().map(unzigzag)
    }

    pub fn bytes(&mut self) -> Result<&'a [u8], Malformed> {
        let length = self.unsigned()?;
        self.take(usize::try_from(length).map_err(|_| too_large())?)
    }

    pub fn column(&mut self, count: usize) -> Result<Vec<i64>, Malformed> {
        let (base, shift) = (self.signed()?, self.take(1)?[0]);
        if shift == CONSTANT {
            return Ok(vec![base; count]);
        }
        let values = self.blocks(count)?;
        let most = values.iter().fold(0, |bits, value| bits | value);
        if u32::BITS - most.leading_zeros() + u32::from(shift) >= MAX_BITS {
            return Err(too_large());
        }
        Ok(values.into_iter().map(|value| base + (i64::from(value) << shift)).collect())
    }

    pub fn grid(&mut self, count: usize, width: usize) -> Result<Vec<i32>, Malformed> {
        let mut values: Vec<_> = self.blocks(count)?.into_iter().map(|v| unzigzag(v.into()) as i32).collect();
        for i in 0..count {
            values[i] = values[i].wrapping_add(predicted(&values, i, width));
        }
        Ok(values)
    }

    fn blocks(&mut self, count: usize) -> Result<Vec<u32>, Malformed> {
        let mut values = Vec::with_capacity(count.min(self.0.len() * BLOCK));
        while values.len() < count {
            let (length, width) = (BLOCK.min(count - values.len()), usize::from(self.take(1)?[0]));
            if width > 32 {
                return Err(too_large());
            }
            // With room to read a whole word at the last value.
            let (bytes, mut padded) = (self.take((length * width).div_ceil(8))?, [0; 4 * BLOCK + 8]);
            padded[..bytes.len()].copy_from_slice(bytes);
            values.extend((0..length).map(|i| {
                let word = u64::from_le_bytes(*padded[i * width / 8..].first_chunk().expect("it is padded"));
                (word >> (i * width % 8) & ((1 << width) - 1)) as u32
            }));
        }
        Ok(values)
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Malformed> {
        self.0.split_off(..length).ok_or_else(|| Malformed("its data ends early".into()))
    }
}

/// Packs rows of `width` samples of something smooth, such as heights.
pub fn pack_grid(values: &[i32], width: usize) -> Vec<u8> {
    let mut packer = Packer::default();
    packer.grid(values, width);
    packer.finish()
}

pub fn unpack_grid(bytes: &[u8], count: usize, width: usize) -> Result<Vec<i32>, Malformed> {
    Unpacker(bytes).grid(count, width)
}

/// Left plus above less above left, where what is outside the grid counts as 0.
#[inline]
fn predicted(values: &[i32], i: usize, width: usize) -> i32 {
    match (!(i as u32).is_multiple_of(width as u32), i >= width) {
        (true, true) => values[i - 1].wrapping_add(values[i - width]).wrapping_sub(values[i - width - 1]),
        (true, false) => values[i - 1],
        (false, true) => values[i - width],
        (false, false) => 0,
    }
}

fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63) as u64
}

fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

fn too_large() -> Malformed {
    Malformed("it holds a number that is too large".into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::collection::vec;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn columns_and_grids_come_back_and_every_cut_is_refused(
            values in vec(any::<i32>(), 1..100), drop in 0..32u32, shift in 0..12u32, width in 1..12usize,
        ) {
            let grid: Vec<i32> = values.iter().map(|value| value >> drop).collect();
            let column: Vec<i64> = grid.iter().map(|&value| (i64::from(value) << shift) - 77).collect();
            let mut packer = Packer::default();
            packer.column(&column);
            packer.grid(&grid, width);
            let read = |bytes| {
                let mut unpacker = Unpacker(bytes);
                Ok::<_, Malformed>((unpacker.column(grid.len())?, unpacker.grid(grid.len(), width)?))
            };
            prop_assert!((0..packer.0.len()).all(|end| read(&packer.0[..end]).is_err()));
            prop_assert_eq!(read(&packer.0), Ok((column, grid.clone())));
        }
    }
}
