//! The bake bundle format: types, reader, writer, and the maths that baker and renderer share.
