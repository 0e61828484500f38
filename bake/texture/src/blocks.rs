//! What both encoders work on: bands of an image, which the cores share, and their blocks of 4x4 texels.

/// The small and the large step of each ETC1 intensity table.
pub const INTENSITIES: [[u8; 2]; 8] =
    [[2, 8], [5, 17], [9, 29], [13, 42], [18, 60], [24, 80], [33, 106], [47, 183]];

/// A block's 16 texels in reading order, red in the lowest byte.
pub type Source = [u32; 16];

/// The rows of texels in each band of an image, and the blocks that they make.
pub fn band_size(width: usize) -> (usize, usize) {
    let columns = width.div_ceil(4);
    // Each band starts with no memory of earlier blocks, so it must be long enough to gain from repeats.
    let block_rows = 4096usize.div_ceil(columns).max(8);
    (block_rows * 4, block_rows * columns)
}

/// Blocks that reach past the image repeat its last row and column.
#[inline(always)]
pub fn read_blocks(texels: &[[u8; 4]], width: usize) -> Vec<Source> {
    let height = texels.len() / width;
    let mut blocks = Vec::with_capacity(height.div_ceil(4) * width.div_ceil(4));
    for row in 0..height.div_ceil(4) {
        let lines = [0, 1, 2, 3].map(|y| &texels[(row * 4 + y).min(height - 1) * width..][..width]);
        let [a, b, c, d] = lines.map(|line| line.as_chunks::<4>().0);
        blocks.extend(
            (0..width / 4).map(|x| {
                bytemuck::cast::<_, [[u8; 4]; 16]>([a[x], b[x], c[x], d[x]]).map(u32::from_le_bytes)
            }),
        );
        if !width.is_multiple_of(4) {
            let x = |texel: usize| (width / 4 * 4 + texel % 4).min(width - 1);
            blocks.push(std::array::from_fn(|texel| u32::from_le_bytes(lines[texel / 4][x(texel)])));
        }
    }
    blocks
}
