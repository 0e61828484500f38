//! The GLB container: a JSON chunk and an optional binary one.

use crate::Malformed;
use bytes::Bytes;

const MAGIC: &[u8] = b"glTF";
const JSON: &[u8] = b"JSON";
const BIN: &[u8] = b"BIN\0";

/// Splits a `.glb` into its JSON and its binary chunk. A `.gltf` is all JSON.
pub fn split(file: &Bytes) -> Result<(Bytes, Option<Bytes>), Malformed> {
    if !file.starts_with(MAGIC) {
        return Ok((file.clone(), None));
    }
    let cut_off = || Malformed("the file is cut off".into());
    let word = |at: usize| {
        let bytes = file.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(cut_off)?;
        Ok(u32::from_le_bytes(*bytes) as usize)
    };
    let (version, end) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(Malformed(format!("this is GLB version {version}, and only version 2 is read")));
    }
    let (mut json, mut bin, mut at) = (None, None, 12);
    while at < end {
        let start = at + 8;
        at = start.checked_add(word(at)?).filter(|&next| next <= file.len()).ok_or_else(cut_off)?;
        match &file[start - 4..start] {
            JSON => json = json.or(Some(file.slice(start..at))),
            BIN => bin = bin.or(Some(file.slice(start..at))),
            _ => {}
        }
    }
    Ok((json.ok_or(Malformed("the file has no JSON chunk".into()))?, bin))
}

/// Joins JSON and the bytes of buffer 0 into a `.glb`.
pub fn pack(json: &[u8], bin: &[u8]) -> Vec<u8> {
    let mut file = [MAGIC, &2u32.to_le_bytes(), &[0; 4]].concat();
    for (kind, chunk, padding) in [(JSON, json, b' '), (BIN, bin, 0)] {
        if !chunk.is_empty() {
            file.extend((chunk.len().next_multiple_of(4) as u32).to_le_bytes());
            file.extend(kind);
            file.extend(chunk);
            file.resize(file.len().next_multiple_of(4), padding);
        }
    }
    let length = file.len() as u32;
    file[8..12].copy_from_slice(&length.to_le_bytes());
    file
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_truncation_is_refused() {
        let file = Bytes::from(pack(b"{}", &[1, 2, 3, 4, 5]));
        assert_eq!(split(&file).unwrap(), ("{}  ".into(), Some(vec![1, 2, 3, 4, 5, 0, 0, 0].into())));
        for length in MAGIC.len()..file.len() {
            assert!(split(&file.slice(..length)).is_err(), "accepted {length} bytes");
        }
    }
}
