//! Draws Engine Bay's frames into pixels.
