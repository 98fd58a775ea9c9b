//! Writing a file so that it is whole or not there, and so that nothing is lost unasked.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use enginebay_text::shown;

use crate::include::folder_of;

/// What to do about a file that is there already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    /// Fail, with [`ErrorKind::AlreadyExists`].
    Keep,
    /// Replace it, keeping its permissions. Of a link, replace what it leads to.
    Replace,
}

/// Writes a whole file under another name, and then gives it this one. After an error, which names the path, the
/// folder is as it was. A device or a pipe is simply written to.
pub fn write_file(path: impl AsRef<Path>, contents: impl AsRef<[u8]>, existing: Existing) -> io::Result<()> {
    write_file_from(path, contents.as_ref(), existing)
}

/// Like [`write_file`], for contents that are too large to hold in memory.
pub fn write_file_from(
    path: impl AsRef<Path>,
    mut contents: impl Read,
    existing: Existing,
) -> io::Result<()> {
    let path = path.as_ref();
    write(path, &mut contents, existing).map_err(|error| {
        let problem = match error.kind() {
            ErrorKind::AlreadyExists => "exists already".into(),
            ErrorKind::IsADirectory => "is a folder; give a file's name".into(),
            ErrorKind::NotFound => "cannot be written: its folder does not exist".into(),
            // The system's own message would name the temporary file.
            kind => format!("cannot be written: {kind}"),
        };
        io::Error::new(error.kind(), format!("{}: {problem}", shown(path)))
    })
}

/// A text in the encoding that a file has: with its byte-order mark, and in UTF-16 if that says so. Otherwise UTF-8.
pub fn encoded_like(file: Option<&Path>, text: &str) -> Vec<u8> {
    let mut start = Vec::new();
    // A file that is gone has no encoding to keep.
    let _ = file.map(|file| File::open(file)?.take(3).read_to_end(&mut start));
    let units = || [0xfeff].into_iter().chain(text.encode_utf16());
    match start[..] {
        [0xff, 0xfe, ..] => units().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => units().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf] => [&start, text.as_bytes()].concat(),
        _ => text.into(),
    }
}

fn write(path: &Path, contents: &mut impl Read, existing: Existing) -> io::Result<()> {
    let present = fs::metadata(path).ok();
    let target = match &present {
        None => path.to_owned(),
        Some(it) if it.is_dir() => return Err(ErrorKind::IsADirectory.into()),
        Some(it) if !it.is_file() => {
            return io::copy(contents, &mut File::options().write(true).open(path)?).map(drop);
        }
        Some(_) if existing == Existing::Keep => return Err(ErrorKind::AlreadyExists.into()),
        Some(it) if it.permissions().readonly() => return Err(ErrorKind::PermissionDenied.into()),
        Some(_) => fs::canonicalize(path)?,
    };
    let folder = folder_of(&target);
    // Made as any new file is, since a temporary file's own permissions would let nobody else read it.
    let mut draft =
        tempfile::Builder::new().prefix(".enginebay-").make_in(folder, |it| File::create_new(it))?;
    io::copy(contents, draft.as_file_mut())?;
    if let Some(present) = present {
        draft.as_file().set_permissions(present.permissions())?;
    }
    draft.as_file().sync_all()?;
    match existing {
        Existing::Keep => draft.persist_noclobber(&target)?,
        Existing::Replace => draft.persist(&target)?,
    };
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_replaced_only_when_asked_and_nothing_is_left_beside_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("niveau é.json");
        write_file(&path, "first", Existing::Keep).unwrap();
        let refusal = write_file(&path, "second", Existing::Keep).unwrap_err();
        assert!(refusal.kind() == ErrorKind::AlreadyExists && refusal.to_string().contains("niveau é.json"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "first");
        write_file(&path, "third", Existing::Replace).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "third");

        for (path, words) in
            [(folder.path().to_owned(), "is a folder"), (folder.path().join("no/a"), "not exist")]
        {
            let refusal = write_file(path, "", Existing::Replace).unwrap_err();
            assert!(refusal.to_string().contains(words), "{refusal}");
        }
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_are_as_a_plain_write_would_leave_them() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let [plain, ours, link] = ["plain", "ours", "link"].map(|name| folder.path().join(name));
        let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        fs::write(&plain, "").unwrap();
        write_file(&ours, "", Existing::Keep).unwrap();
        assert_eq!(mode(&ours), mode(&plain));

        fs::set_permissions(&ours, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&ours, &link).unwrap();
        write_file(&link, "new", Existing::Replace).unwrap();
        assert!(link.is_symlink() && mode(&ours) == 0o640 && fs::read(&ours).unwrap() == b"new");
    }
}
