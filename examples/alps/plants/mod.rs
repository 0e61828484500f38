//! The models. Each function here returns one pack.

pub mod birch;
pub mod bush;
pub mod fir;
pub mod meadow;
pub mod props;
pub mod rock;
pub mod snag;
