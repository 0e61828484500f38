//! Lets the compiler vectorise plain loops for the CPU that they run on.

use fearless_simd::{Level, dispatch};

/// Runs `work`, which should be marked `#[inline(always)]`, compiled for the widest vectors that the CPU has.
#[inline]
pub fn widest<T>(work: impl FnOnce() -> T) -> T {
    dispatch!(Level::new(), _simd => work())
}
