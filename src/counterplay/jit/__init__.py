"""Everything that knows how Numba works inside: options, the disk cache, vectors and atomics."""
