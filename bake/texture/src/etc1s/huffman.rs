//! Bits, and the canonical Huffman codes of BasisLZ.

/// The order in which a table gives the lengths of the code for its own lengths.
const LENGTH_ORDER: [usize; 21] = [17, 18, 19, 20, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15, 16];

/// Fills each byte from its lowest bit.
#[derive(Default)]
pub struct Bits {
    bytes: Vec<u8>,
    pending: u64,
    count: u32,
}

impl Bits {
    /// At most 32 bits.
    #[inline(always)]
    pub fn put(&mut self, value: usize, bits: u32) {
        self.pending |= (value as u64) << self.count;
        self.count += bits;
        if self.count >= 32 {
            self.bytes.extend((self.pending as u32).to_le_bytes());
            (self.pending, self.count) = (self.pending >> 32, self.count - 32);
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.extend(&self.pending.to_le_bytes()[..self.count.div_ceil(8) as usize]);
        self.bytes
    }
}

/// Each symbol's bits, in the order in which they are written, and their number.
pub struct Huffman(Vec<(u16, u8)>);

impl Huffman {
    pub fn new(counts: &[u32]) -> Self {
        Self::limited(counts, 16)
    }

    /// For symbols below `size`.
    pub fn for_symbols(symbols: impl IntoIterator<Item = usize>, size: usize) -> Self {
        Self::new(&count(symbols, size))
    }

    fn limited(counts: &[u32], longest: u8) -> Self {
        let lengths = lengths(counts, longest);
        let mut next = [0u32; 18];
        lengths.iter().filter(|&&length| length > 0).for_each(|&length| next[usize::from(length) + 1] += 1);
        for length in 2..next.len() {
            next[length] = (next[length] + next[length - 1]) << 1;
        }
        let code = |length: u8| {
            let code = next[usize::from(length)];
            next[usize::from(length)] += 1;
            (((code << 16 >> length) as u16).reverse_bits(), length)
        };
        Self(lengths.into_iter().map(code).collect())
    }

    #[inline(always)]
    pub fn put(&self, symbol: usize, out: &mut Bits) {
        let (code, length) = self.0[symbol];
        out.put(code.into(), length.into());
    }

    /// Writes the code lengths, in runs, under a code of their own.
    pub fn put_table(&self, out: &mut Bits) {
        let used = self.0.iter().rposition(|&(_, length)| length > 0).map_or(0, |last| last + 1);
        // Each is a symbol, then a number and its bits.
        let mut items: Vec<(usize, usize, u32)> = Vec::new();
        for run in self.0[..used].chunk_by(|a, b| a.1 == b.1) {
            let (length, mut left) = (usize::from(run[0].1), run.len());
            while left > 0 {
                let (symbol, least, bits) = match (length, left) {
                    (0, 11..) => (18, 11, 7),
                    (0, 3..) => (17, 3, 3),
                    (1.., 7..) if left < run.len() => (20, 7, 7),
                    (1.., 3..) if left < run.len() => (19, 3, 2),
                    _ => (length, 1, 0),
                };
                let more = (left - least).min((1 << bits) - 1);
                items.push((symbol, more, bits));
                left -= least + more;
            }
        }
        let code = Self::limited(&count(items.iter().map(|item| item.0), LENGTH_ORDER.len()), 7);
        let told = LENGTH_ORDER.iter().rposition(|&symbol| code.0[symbol].1 > 0).map_or(0, |last| last + 1);
        out.put(used, 14);
        out.put(told, 5);
        LENGTH_ORDER[..told].iter().for_each(|&symbol| out.put(code.0[symbol].1.into(), 3));
        for (symbol, more, bits) in items {
            code.put(symbol, out);
            out.put(more, bits);
        }
    }
}

fn count(symbols: impl IntoIterator<Item = usize>, size: usize) -> Vec<u32> {
    let mut counts = vec![0; size];
    symbols.into_iter().for_each(|symbol| counts[symbol] += 1);
    counts
}

/// The length of each symbol's code. A table may not be empty, so one symbol has a code even if none occurs.
fn lengths(counts: &[u32], longest: u8) -> Vec<u8> {
    let mut used: Vec<usize> = (0..counts.len()).filter(|&symbol| counts[symbol] > 0).collect();
    used.sort_by_key(|&symbol| counts[symbol]);
    let mut lengths = vec![0; counts.len()];
    if used.len() < 2 {
        lengths[used.first().copied().unwrap_or(0)] = 1;
        return lengths;
    }
    // Rare symbols count as more and more common, until their codes are short enough.
    let mut floor = 1;
    loop {
        let depths = depths(used.iter().map(|&symbol| u64::from(counts[symbol]).max(floor)).collect());
        if depths.iter().all(|&depth| depth <= longest) {
            used.iter().zip(depths).for_each(|(&symbol, depth)| lengths[symbol] = depth);
            return lengths;
        }
        floor += floor.div_ceil(2);
    }
}

/// The depth of each leaf in a Huffman tree, given their weights in rising order.
fn depths(mut weights: Vec<u64>) -> Vec<u8> {
    let leaves = weights.len();
    // Joined nodes arise in rising order too, so the lightest is at the head of one of two queues.
    let (mut parents, mut leaf, mut node) = (vec![0; 2 * leaves - 1], 0, leaves);
    for parent in leaves..parents.len() {
        let mut weight = 0;
        for _ in 0..2 {
            let is_leaf = leaf < leaves && (node == parent || weights[leaf] <= weights[node]);
            let head = if is_leaf { &mut leaf } else { &mut node };
            (parents[*head], weight) = (parent, weight + weights[*head]);
            *head += 1;
        }
        weights.push(weight);
    }
    let mut depths = vec![0; parents.len()];
    for index in (0..parents.len() - 1).rev() {
        depths[index] = depths[parents[index]] + 1;
    }
    depths.truncate(leaves);
    depths
}
