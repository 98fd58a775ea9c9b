//! End-to-end tests of the enginebay binary.
