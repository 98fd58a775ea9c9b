//! What stands in for the importers when the Cargo feature `import` is off.

mod options;

use std::path::Path;

pub(crate) use options::Converted;
pub use options::Options;

use crate::{Format, SceneError};

pub(crate) fn convert(format: Format, _: &str, path: &Path, _: &Options) -> Result<Converted, SceneError> {
    let kind = if format == Format::Rube { "a R.U.B.E export" } else { "a Tiled map" };
    let problem = format!(
        "looks like {kind}, which needs the Cargo feature `import`. Turn that on, or convert the file to a scene \
         with `enginebay import`"
    );
    Err(SceneError::of_file(&path.to_string_lossy(), &problem))
}
