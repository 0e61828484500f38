//! The stages of bake, from manifest to published bundle.
