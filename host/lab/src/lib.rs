//! Runs Engine Bay's worlds on engines: swaps, fallback and measurement.
