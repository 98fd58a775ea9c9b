//! The world that Engine Bay owns and every engine simulates.
