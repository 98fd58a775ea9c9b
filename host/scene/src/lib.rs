//! Engine Bay's scene files.
