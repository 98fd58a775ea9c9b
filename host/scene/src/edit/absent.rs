//! Without the feature `schema` there is no editor, but only the names of a text's entries.

mod path;

pub use path::{EntryId, List};
