//! Lets the compiler vectorise plain loops for the CPU that they run on.

use fearless_simd::{Level, dispatch};

/// Runs `work`, which should be marked `#[inline(always)]`, compiled for the widest vectors that the CPU has.
#[inline]
pub fn widest<T>(work: impl FnOnce() -> T) -> T {
    dispatch!(Level::new(), _simd => work())
}

/// The other vectors that this CPU has.
#[cfg(test)]
pub fn narrower() -> impl Iterator<Item = Level> {
    #[cfg(target_arch = "x86_64")]
    let levels = [Level::new().as_avx2().map(Level::Avx2), Level::new().as_sse4_2().map(Level::Sse4_2)];
    #[cfg(not(target_arch = "x86_64"))]
    let levels = [None];
    levels.into_iter().flatten().chain([Level::baseline()])
}
