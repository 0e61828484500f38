//! Mips that keep foliage whole, and a fast UASTC encoder.
