//! A wgpu renderer that previews and validates bake bundles.
