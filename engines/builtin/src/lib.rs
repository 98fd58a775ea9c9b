//! Engine Bay's built-in 2D physics engine.
