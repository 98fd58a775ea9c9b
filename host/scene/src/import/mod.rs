//! Other programs' files, as scenes.
