//! Source files in, variants with settled materials out.
//!
//! Each file is read into a scene, whose nodes are grouped into plants. Plants that repeat become one, and those
//! of all files are joined with their LODs, named, and made into variants. [`settle`] then decides their alpha,
//! their sides and what their vertex colours are.

mod action;
mod assign;
mod chains;
mod color;
pub mod dress;
mod extras;
mod fbx;
mod foot;
mod gltf;
mod limits;
mod materials;
mod merge;
pub mod model;
mod names;
mod neighbours;
mod obj;
mod phong;
mod pivot;
mod plants;
mod polygons;
mod privacy;
mod repair;
mod scene;
mod settings;
mod settle;
mod shapes;
mod specular;
mod tangents;
mod units;
pub mod vocabulary;

pub use action::{pack, scene_nodes};
pub use color::{Color, Paint};
pub use names::{file_title, is_format_folder, without_copy_number};
pub use scene::SceneNode;
pub use settings::{Green, ImportSettings, MaterialSettings, SettleSettings, Up, VertexColors};
pub use settle::{packed_note, sample_colors, settle};
