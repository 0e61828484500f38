//! Writes codebooks and slices as BasisLZ: the global data of a KTX2 file, and its levels.

use fearless_simd::Level;
use rayon::prelude::*;

use super::codes::{Codebooks, Endpoint, Selector, Slice};
use super::huffman::{Bits, Huffman};
use super::symbols::{Alphabet, Counts, HISTORY, Model, Sink, emit};
use crate::container::{Codec, Payload};

/// Each level has a slice for each plane, in that plane's codebooks.
pub fn pack(vectors: Level, planes: &[&Codebooks], mut levels: Vec<Vec<Slice>>) -> Payload {
    let (books, places) = merge(planes);
    levels.par_iter_mut().for_each(|slices| {
        for (slice, places) in slices.iter_mut().zip(&places) {
            slice.codes.par_iter_mut().with_min_len(1 << 14).for_each(|code| *code = code.moved(places));
        }
    });
    let alphabet = Alphabet::of(&books);
    let models =
        Counts::of(vectors, alphabet, levels.par_iter().flatten()).0.map(|counts| Huffman::new(&counts));
    let write = |slice: &Slice| {
        let mut writer = Writer { models: &models, out: Bits::default() };
        emit(vectors, slice, alphabet, &mut writer);
        writer.out.finish()
    };
    let (levels, sections): (Vec<Vec<_>>, _) = rayon::join(
        || levels.par_iter().with_max_len(1).map(|slices| slices.par_iter().map(write).collect()).collect(),
        || [endpoints(&books.endpoints), selectors(&books.selectors), tables(&models)],
    );

    let mut words = vec![alphabet.endpoints | alphabet.selectors << 16];
    words.extend(sections.iter().map(Vec::len));
    // There is no extended data.
    words.push(0);
    for slices in &levels {
        let alpha = slices.get(1).map_or([0, 0], |alpha| [slices[0].len(), alpha.len()]);
        // Flags, then the place and the length of each slice.
        words.extend([0, 0, slices[0].len(), alpha[0], alpha[1]]);
    }
    let mut global_data: Vec<u8> = words.iter().flat_map(|&word| (word as u32).to_le_bytes()).collect();
    global_data.extend(sections.concat());
    let levels = levels.iter().map(|slices| slices.concat()).collect();
    Payload { codec: Codec::Etc1s { global_data }, has_alpha: planes.len() > 1, levels }
}

/// One pair of codebooks, and the places in them of each plane's entries.
fn merge(planes: &[&Codebooks]) -> (Codebooks, Vec<[Vec<u16>; 2]>) {
    // Sorted, each selector shares rows with the one before it.
    let mut selectors: Vec<_> = planes.iter().flat_map(|books| books.selectors.iter().copied()).collect();
    selectors.sort_unstable();
    selectors.dedup();
    let (mut endpoints, mut places) = (Vec::new(), Vec::new());
    for books in planes {
        let place = |selector| selectors.partition_point(|other| other < selector) as u16;
        let after = (endpoints.len() as u16..).take(books.endpoints.len());
        places.push([after.collect(), books.selectors.iter().map(place).collect()]);
        endpoints.extend(&books.endpoints);
    }
    (Codebooks { endpoints, selectors }, places)
}

/// Each value is told as a step from the entry before, under a code that depends on where that was.
fn endpoints(endpoints: &[Endpoint]) -> Vec<u8> {
    let is_grey = endpoints.iter().all(|endpoint| endpoint.base == [endpoint.base[0]; 3]);
    let (mut last, mut symbols) = (Endpoint { base: [16; 3], table: 0 }, Vec::new());
    for &endpoint in endpoints {
        symbols.push((3, usize::from(endpoint.table.wrapping_sub(last.table) & 7)));
        for (value, last) in endpoint.base.into_iter().zip(last.base).take(if is_grey { 1 } else { 3 }) {
            symbols.push((
                usize::from(last > 9) + usize::from(last > 21),
                usize::from(value.wrapping_sub(last) & 31),
            ));
        }
        last = endpoint;
    }
    let model =
        |model| Huffman::for_symbols(symbols.iter().filter(|pair| pair.0 == model).map(|pair| pair.1), 32);
    let (models, mut out) = ([0, 1, 2, 3].map(model), Bits::default());
    models.iter().for_each(|model| model.put_table(&mut out));
    out.put(is_grey.into(), 1);
    symbols.iter().for_each(|&(model, symbol)| models[model].put(symbol, &mut out));
    out.finish()
}

/// Each row is told as the bits in which it differs from the entry before, unless plain entries are shorter.
fn selectors(selectors: &[Selector]) -> Vec<u8> {
    let changes = || selectors.windows(2).flat_map(|pair| (pair[0] ^ pair[1]).to_le_bytes()).map(usize::from);
    let (model, mut coded, mut plain) =
        (Huffman::for_symbols(changes(), 256), Bits::default(), Bits::default());
    // The first two flags are for kinds of codebook that KTX2 does not have.
    coded.put(0, 3);
    model.put_table(&mut coded);
    coded.put(selectors[0] as usize, 32);
    changes().for_each(|change| model.put(change, &mut coded));
    plain.put(4, 3);
    selectors.iter().for_each(|&selector| plain.put(selector as usize, 32));
    std::cmp::min_by_key(plain.finish(), coded.finish(), Vec::len)
}

fn tables(models: &[Huffman; 4]) -> Vec<u8> {
    let mut out = Bits::default();
    models.iter().for_each(|model| model.put_table(&mut out));
    out.put(HISTORY, 13);
    out.finish()
}

struct Writer<'a> {
    models: &'a [Huffman; 4],
    out: Bits,
}

impl Sink for Writer<'_> {
    #[inline(always)]
    fn symbol(&mut self, model: Model, symbol: usize) {
        self.models[model as usize].put(symbol, &mut self.out);
    }

    fn number(&mut self, mut value: usize, chunk_bits: u32) {
        while value >> chunk_bits > 0 {
            self.out.put(value % (1 << chunk_bits) + (1 << chunk_bits), chunk_bits + 1);
            value >>= chunk_bits;
        }
        self.out.put(value, chunk_bits + 1);
    }
}
