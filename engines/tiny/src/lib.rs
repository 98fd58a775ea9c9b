//! A physics engine small enough to read in one sitting, as an Engine Bay plugin.
