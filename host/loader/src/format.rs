//! Looks inside a library without running it. The system's loader crashes on some broken files, runs others,
//! and explains few: for another CPU it says that the file does not exist.

use std::env::consts::{ARCH, OS};

use anyhow::{Result, anyhow, bail, ensure};
use enginebay_api::abi::ENTRY_SYMBOL;
use enginebay_text::printable_output_line;
use object::read::elf::{Dyn, ElfFile, FileHeader};
use object::read::macho::{
    FatArch, LoadCommandVariant, MachHeader, MachOFatFile32, MachOFatFile64, MachOFile,
};
use object::read::pe::{ImageNtHeaders, PeFile};
use object::{
    Architecture, BinaryFormat, File, FileKind, LittleEndian, Object, ObjectKind, ObjectSegment,
    ObjectSymbol, SymbolKind, elf,
};

const OWN_FORMAT: BinaryFormat = if cfg!(windows) {
    BinaryFormat::Pe
} else if cfg!(target_os = "macos") {
    BinaryFormat::MachO
} else {
    BinaryFormat::Elf
};

/// What a sound library says about itself.
#[derive(Debug, Default)]
pub struct Contents {
    /// The libraries that it is linked against, as it names them.
    pub needed: Vec<String>,
    /// The folders that it asks to have searched, relative to its own.
    pub relative_run_paths: Vec<String>,
    /// Whether its symbol table says that the entry point is a variable.
    pub entry_is_data: bool,
}

/// Checks that the bytes are a whole shared library for this machine. An error gives the cause and the advice.
pub fn inspect(bytes: &[u8]) -> Result<Contents> {
    ensure!(
        !bytes.is_empty(),
        "is empty. If it is still being copied or built, wait; otherwise build it again."
    );
    let cut_short = |error: object::Error| {
        anyhow!(
            "is cut short or damaged at {} bytes ({error}). If it is still being copied, wait; otherwise copy \
             or build it again.",
            bytes.len()
        )
    };
    let format = format_of(bytes)?;
    if format != OWN_FORMAT {
        let system = match format {
            BinaryFormat::Pe => "Windows",
            BinaryFormat::MachO => "macOS",
            _ => "Linux",
        };
        bail!("was built for {system}. Use a build for this system ({OS}).");
    }

    let file = File::parse(own_part(bytes).map_err(cut_short)?).map_err(cut_short)?;
    if own_cpu().is_some_and(|own| own != file.architecture()) {
        let cpu = format!("{:?}", file.architecture()).to_lowercase();
        bail!("was built for another CPU ({cpu}). Use a build for this one ({ARCH}).");
    }
    ensure!(
        !matches!(file.kind(), ObjectKind::Relocatable | ObjectKind::Executable | ObjectKind::Core),
        "is a program or an object file, not a shared library. Link it with -shared, or build it as a cdylib."
    );
    contents(&file).map_err(cut_short)
}

fn format_of(bytes: &[u8]) -> Result<BinaryFormat> {
    Ok(match bytes {
        [0x7f, b'E', b'L', b'F', ..] => BinaryFormat::Elf,
        [b'M', b'Z', ..] => BinaryFormat::Pe,
        [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe | 0xbf, ..] => BinaryFormat::MachO,
        _ if bytes.starts_with(b"!<arch>") => {
            bail!("is a static library, not a shared one. Link it with -shared, or build it as a cdylib.")
        }
        _ if bytes.iter().take(512).all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace()) => {
            let first: String =
                printable_output_line(&bytes[..bytes.len().min(512)]).trim().chars().take(40).collect();
            bail!("is text, not a library: it begins \"{first}\". Put the compiled plugin in its place.")
        }
        _ => bail!("is not a library in any known format. Put the compiled plugin in its place."),
    })
}

/// `None` on a CPU that is not listed, where the system's loader has the last word.
fn own_cpu() -> Option<Architecture> {
    Some(match ARCH {
        "x86_64" => Architecture::X86_64,
        "x86" => Architecture::I386,
        "aarch64" => Architecture::Aarch64,
        "arm" => Architecture::Arm,
        "riscv64" => Architecture::Riscv64,
        _ => return None,
    })
}

/// Of a universal binary, the part for this CPU, or else the first. Of any other file, all.
fn own_part(bytes: &[u8]) -> object::Result<&[u8]> {
    fn choose<'a>(parts: &[impl FatArch], bytes: &'a [u8]) -> object::Result<&'a [u8]> {
        let own = parts.iter().find(|part| Some(part.architecture()) == own_cpu());
        own.or(parts.first()).map_or(Ok(bytes), |part| part.data(bytes))
    }
    match FileKind::parse(bytes)? {
        FileKind::MachOFat32 => choose(MachOFatFile32::parse(bytes)?.arches(), bytes),
        FileKind::MachOFat64 => choose(MachOFatFile64::parse(bytes)?.arches(), bytes),
        _ => Ok(bytes),
    }
}

fn contents(file: &File) -> object::Result<Contents> {
    for segment in file.segments() {
        segment.data()?;
    }
    let mut contents = Contents::default();
    match file {
        File::Elf32(file) => read_elf(file, &mut contents)?,
        File::Elf64(file) => read_elf(file, &mut contents)?,
        File::MachO64(file) => read_mach_o(file, &mut contents)?,
        File::Pe32(file) => read_pe(file, &mut contents)?,
        File::Pe64(file) => read_pe(file, &mut contents)?,
        _ => {}
    }
    // Constants may share a segment with code, where the worker could not tell them from a function.
    contents.entry_is_data = file.dynamic_symbols().any(|symbol| {
        symbol.name_bytes() == Ok(ENTRY_SYMBOL.to_bytes()) && symbol.kind() == SymbolKind::Data
    });
    Ok(contents)
}

fn read_elf<Header: FileHeader>(file: &ElfFile<Header>, contents: &mut Contents) -> object::Result<()> {
    let (endian, sections) = (file.endian(), file.elf_section_table());
    let Some((entries, strings)) = sections.dynamic(endian, file.data())? else { return Ok(()) };
    let strings = sections.strings(endian, file.data(), strings)?;
    for entry in entries {
        match entry.tag32(endian) {
            Some(elf::DT_NEEDED) => contents.needed.push(owned(entry.string(endian, strings)?)),
            Some(elf::DT_RPATH | elf::DT_RUNPATH) => {
                let paths = owned(entry.string(endian, strings)?).replace("${ORIGIN}", "$ORIGIN");
                contents.relative_run_paths.extend(paths.split(':').filter_map(|p| relative(p, "$ORIGIN/")));
            }
            _ => {}
        }
    }
    Ok(())
}

fn read_mach_o<Header: MachHeader>(file: &MachOFile<Header>, contents: &mut Contents) -> object::Result<()> {
    let (endian, mut commands) = (file.endian(), file.macho_load_commands()?);
    while let Some(command) = commands.next()? {
        match command.variant()? {
            LoadCommandVariant::Dylib(dylib) => {
                contents.needed.push(owned(command.string(endian, dylib.dylib.name)?));
            }
            LoadCommandVariant::Rpath(rpath) => {
                let path = owned(command.string(endian, rpath.path)?);
                contents.relative_run_paths.extend(relative(&path, "@loader_path/"));
            }
            _ => {}
        }
    }
    Ok(())
}

fn read_pe<Headers: ImageNtHeaders>(file: &PeFile<Headers>, contents: &mut Contents) -> object::Result<()> {
    // MinGW ends a file with its symbols and their names, which no section covers.
    file.nt_headers().symbols(file.data())?;
    for symbol in file.symbols() {
        symbol.name_bytes()?;
    }
    let Some(imports) = file.import_table()? else { return Ok(()) };
    let mut libraries = imports.descriptors()?;
    while let Some(library) = libraries.next()? {
        contents.needed.push(owned(imports.name(library.name.get(LittleEndian))?));
    }
    Ok(())
}

fn relative(run_path: &str, origin: &str) -> Option<String> {
    run_path.strip_prefix(origin).map(str::to_owned)
}

fn owned(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
