//! Everything that the command line prints passes here, so no text from a scene, a plugin or a file's name can
//! drive the terminal, and a closed pipe is an error to return rather than a panic.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, OnceLock};

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Width, presets};
use enginebay_text::printable_lines;
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

const COLUMN_GAP: u16 = 2;
/// Characters: a longer word would take half of a narrow terminal, and may be broken.
const LONGEST_KEPT_WHOLE: usize = 40;

/// Standard error's progress bar, which every message there must step around.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Where standard output led, once it has been reserved.
static RESERVED: OnceLock<File> = OnceLock::new();

/// Whether [`begin_json_list`] has been called, and [`print_json`] has not.
static IS_LIST_OPEN: AtomicBool = AtomicBool::new(false);

/// Whether [`print_json`] has been called.
static HAS_DOCUMENT: AtomicBool = AtomicBool::new(false);

/// Keeps standard output for [`print_json`]. Whatever else this process prints there, as a plugin within it may,
/// goes to standard error from now on.
pub fn reserve_output() -> io::Result<()> {
    #[cfg(unix)]
    let copy = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
    #[cfg(windows)]
    let copy = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
    // SAFETY: the call takes two descriptors that the process has from its start. On Windows, the C library also
    // moves the standard handle, which is what a plugin in Rust prints to.
    if unsafe { libc::dup2(2, 1) } < 0 {
        return Err(io::Error::last_os_error());
    }
    RESERVED.get_or_init(|| copy.into());
    Ok(())
}

/// Writes lines on standard output.
pub fn print(text: impl Display) -> io::Result<()> {
    BARS.suspend(|| writeln!(io::stdout(), "{}", printable_lines(&text.to_string())))
}

/// Standard output, for a long text whose parts have been made printable.
pub fn stream() -> BufWriter<Box<dyn Write>> {
    BufWriter::new(match RESERVED.get() {
        Some(file) => Box::new(file),
        None => Box::new(io::stdout()),
    })
}

/// Opens the command's JSON document with a list whose items the caller then writes. [`print_json`] closes the list
/// and adds the other fields, so it is still one document, even if those tell of an error.
pub fn begin_json_list(out: &mut impl Write, key: &str) -> io::Result<()> {
    IS_LIST_OPEN.store(true, Ordering::Relaxed);
    write!(out, "{{\n  \"{key}\": [")
}

/// Writes a command's one JSON document, which is an object. A later one, for an error that follows the result, is left out.
pub fn print_json(document: &impl Serialize) -> io::Result<()> {
    if HAS_DOCUMENT.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    let mut out = stream();
    if IS_LIST_OPEN.swap(false, Ordering::Relaxed) {
        write!(out, "\n  ],")?;
        serde_json::to_writer_pretty(WithoutBrace { out: &mut out, skip: 1 }, document)?;
    } else {
        serde_json::to_writer_pretty(&mut out, document)?;
    }
    writeln!(out)?;
    out.flush()
}

/// Drops the opening brace of an object that continues an open one.
struct WithoutBrace<W> {
    out: W,
    skip: usize,
}

impl<W: Write> Write for WithoutBrace<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let skipped = self.skip.min(bytes.len());
        self.skip -= skipped;
        self.out.write_all(&bytes[skipped..]).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

pub fn note(text: impl Display) {
    tell("note", text);
}

pub fn warn(text: impl Display) {
    tell("warning", text);
}

pub fn error(text: impl Display) {
    tell("error", text);
}

fn tell(kind: &str, text: impl Display) {
    let text = printable_lines(&text.to_string()).replace('\n', "\n  ");
    // If standard error is closed, there is nobody left to tell.
    let _ = BARS.suspend(|| writeln!(io::stderr(), "{kind}: {text}"));
}

/// A bar on standard error that shows only on a terminal, and goes when it is dropped.
pub fn progress(total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {elapsed:>3} {wide_msg}");
    let bar = ProgressBar::new(total).with_finish(ProgressFinish::AndClear);
    BARS.add(bar.with_style(style.expect("the template is valid")))
}

/// Columns without rules. On a terminal, long cells wrap to its width, but only between words.
pub struct Table {
    table: comfy_table::Table,
    /// By column.
    longest_words: Vec<usize>,
}

impl Table {
    /// A heading that ends in `>` is that of a column of numbers, which stands to the right.
    pub fn new(headings: &[impl AsRef<str>]) -> Table {
        let headings: &Vec<_> = &headings.iter().map(AsRef::as_ref).collect();
        let mut table = comfy_table::Table::new();
        table.load_preset(presets::NOTHING).set_header(headings.iter().map(|it| it.trim_end_matches('>')));
        for (column, heading) in table.column_iter_mut().zip(headings) {
            column.set_padding((0, COLUMN_GAP));
            if heading.ends_with('>') {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        if let Some((_, width)) = console::Term::stdout().size_checked() {
            table.set_width(width).set_content_arrangement(ContentArrangement::Dynamic);
        }
        Table {
            table,
            longest_words: headings
                .iter()
                .map(|heading| longest_word(heading.trim_end_matches('>')))
                .collect(),
        }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Display>) {
        let cells: Vec<_> = cells.into_iter().map(|cell| printable_lines(&cell.to_string())).collect();
        for (longest, cell) in self.longest_words.iter_mut().zip(&cells) {
            *longest = longest_word(cell).max(*longest);
        }
        self.table.add_row(cells);
    }

    pub fn is_empty(&self) -> bool {
        self.table.is_empty()
    }

    pub fn print(&self) -> io::Result<()> {
        let least = |&word: &usize| Width::Fixed(word.min(LONGEST_KEPT_WHOLE) as u16 + COLUMN_GAP);
        let constraints = self.longest_words.iter().map(least).map(ColumnConstraint::LowerBoundary);
        print(self.table.clone().set_constraints(constraints).trim_fmt())
    }
}

/// Headings as [`Table::new`] takes them, and rows of text: a table for a terminal or a page.
pub struct TableText {
    pub headings: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl TableText {
    /// With a blank line after it, or not at all if it has no rows.
    pub fn print(self) -> io::Result<()> {
        if self.rows.is_empty() {
            return Ok(());
        }
        let mut table = Table::new(&self.headings);
        self.rows.into_iter().for_each(|row| table.row(row));
        table.print()?;
        print("")
    }
}

fn longest_word(text: &str) -> usize {
    text.split_whitespace().map(console::measure_text_width).max().unwrap_or(0)
}

/// A figure with three significant digits, or as many as stand before the point.
pub fn figure(value: f64) -> String {
    let decimals = if value == 0.0 { 0.0 } else { (2.0 - value.abs().log10().floor()).clamp(0.0, 4.0) };
    format!("{value:.*}", decimals as usize)
}
