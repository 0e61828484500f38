//! How actions refer to content, and how values become bytes.

use bake_bundle::Hash;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::io::{self, BufWriter, Write};
use std::marker::PhantomData;

/// Bytes in the store. It says nothing of where they came from, so a rename changes no key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Blob {
    #[serde(rename = "blake3")]
    pub hash: Hash,
    #[serde(rename = "bytes")]
    pub size: u64,
}

/// A value in the store.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Stored<T> {
    pub blob: Blob,
    #[serde(skip)]
    kind: PhantomData<fn() -> T>,
}

impl Blob {
    pub fn of(bytes: &[u8]) -> Self {
        Self { hash: Hash::of(bytes), size: bytes.len() as u64 }
    }

    /// That of a value's encoding, which is not kept.
    pub fn of_value(value: &impl Serialize) -> Self {
        let mut digest = Digest(blake3::Hasher::new());
        write(BufWriter::with_capacity(1024, &mut digest), value).expect("values serialise");
        Self { hash: digest.0.finalize().into(), size: digest.0.count() }
    }
}

impl<T> Stored<T> {
    pub(crate) fn new(blob: Blob) -> Self {
        Self { blob, kind: PhantomData }
    }
}

impl<T> Clone for Stored<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Stored<T> {}

impl<T> std::fmt::Debug for Stored<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.blob.fmt(f)
    }
}

/// Equal for equal values, on every machine.
pub fn hash_value(value: &impl Serialize) -> Hash {
    Blob::of_value(value).hash
}

/// MessagePack with named fields. Unlike JSON it keeps every float, and unlike a bare format it cannot confuse
/// two values whose fields are left out.
pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(value).expect("values serialise")
}

pub(crate) fn write(mut to: impl Write, value: &impl Serialize) -> io::Result<()> {
    rmp_serde::encode::write_named(&mut to, value).map_err(io::Error::other)?;
    to.flush()
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    rmp_serde::from_slice(bytes).ok()
}

struct Digest(blake3::Hasher);

impl Write for Digest {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        _ = if bytes.len() < 1 << 20 { self.0.update(bytes) } else { self.0.update_rayon(bytes) };
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// For `#[serde(with)]` on a long list of plain numbers, which is then stored as the bytes that it is.
pub mod pod {
    use bytemuck::Pod;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<T: Pod, S: Serializer>(values: &[T], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(values))
    }

    pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
        <&[u8]>::deserialize(deserializer).map(bytemuck::pod_collect_to_vec)
    }
}
