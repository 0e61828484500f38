//! Plain TIFF files with any tags, made in code.

pub enum Tag<'a> {
    Shorts(u16, &'a [u16]),
    Doubles(u16, &'a [f64]),
    Text(u16, &'a str),
}

/// `samples` are `bits` wide and begin at byte 8, as one strip unless `tags` list tiles. `meaning` is the photometric interpretation.
pub fn tiff([width, height, bands, bits]: [u16; 4], meaning: u16, tags: &[Tag], samples: &[u8]) -> Vec<u8> {
    let entry = |tag: &Tag| match *tag {
        Tag::Shorts(id, values) => (id, 3u16, values.len(), bytemuck::cast_slice(values).to_vec()),
        Tag::Doubles(id, values) => (id, 12, values.len(), bytemuck::cast_slice(values).to_vec()),
        Tag::Text(id, text) => (id, 2, text.len() + 1, format!("{text}\0").into()),
    };
    let length = samples.len().try_into().unwrap();
    let plain =
        [(256, width), (257, height), (258, bits), (262, meaning), (273, 8), (277, bands), (279, length)];
    let plain = plain.map(|(id, value)| entry(&Tag::Shorts(id, &[value])));
    let mut entries: Vec<_> = tags.iter().map(entry).chain(plain).collect();
    let is_tiled = entries.iter().any(|entry| entry.0 == 324);
    entries.retain(|entry| !(is_tiled && matches!(entry.0, 273 | 279)));
    entries.sort();

    let (mut file, mut directory) =
        ([b"II*\0....", samples].concat(), (entries.len() as u16).to_le_bytes().to_vec());
    for (id, kind, count, mut value) in entries {
        if value.len() > 4 {
            let offset = (file.len() as u32).to_le_bytes().into();
            file.extend(std::mem::replace(&mut value, offset));
        }
        value.resize(4, 0);
        directory.extend(
            [&id.to_le_bytes()[..], &kind.to_le_bytes(), &(count as u32).to_le_bytes(), &value].concat(),
        );
    }
    let offset = file.len() as u32;
    file[4..8].copy_from_slice(&offset.to_le_bytes());
    [file, directory, vec![0; 4]].concat()
}
