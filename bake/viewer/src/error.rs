//! Why a bundle cannot be shown.

use bake_bundle::reader;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Bundle(#[from] reader::Error),
    #[error("no graphics adapter was found")]
    NoAdapter,
    #[error("the graphics adapter failed: {0}")]
    Gpu(String),
    #[error("no window can be opened: {0}")]
    Window(String),
    #[error("there is no layer or cover `{name}`; there are: {}", known.join(", "))]
    NoLayer { name: String, known: Vec<String> },
    #[error("there is no terrain to show a density on")]
    NoTerrain,
}

impl Error {
    pub(crate) fn window(cause: impl ToString) -> Self {
        // winit begins with the place in its own source, as in "os error at src/lib.rs:12: ".
        let cause = cause.to_string();
        let plain = cause.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
        Self::Window(plain.map_or(&*cause, |(_, plain)| plain).into())
    }

    /// What the user can do about it.
    pub fn hint(&self) -> Option<&'static str> {
        match self {
            Self::NoAdapter => Some(
                "install your GPU's Vulkan, Metal or Direct3D 12 driver; without a GPU, install a software \
                 one, such as `mesa-vulkan-drivers` and `libvulkan1` on Debian and Ubuntu",
            ),
            Self::Window(_) => Some("`--screenshot FILE.png` needs no display"),
            Self::NoTerrain => Some("`bake inspect NAME --map FILE.png` shows where the plants stand"),
            Self::Bundle(_) | Self::Gpu(_) | Self::NoLayer { .. } => None,
        }
    }
}
