//! Box2D as an Engine Bay plugin.
