//! Finds Engine Bay plugins and runs them in worker processes.
