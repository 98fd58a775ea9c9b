//! The scenes bundled with Engine Bay.
