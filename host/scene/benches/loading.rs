//! Whether loading is linear, and whether a scene that is past a limit is refused quickly and in little memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use enginebay_scene::Scene;

static IN_USE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

impl Counting {
    fn grow(bytes: usize) {
        PEAK.fetch_max(IN_USE.fetch_add(bytes, Relaxed) + bytes, Relaxed);
    }
}

// SAFETY: every call goes to the system's allocator unchanged, and the counters allocate nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        Counting::grow(layout.size());
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        Counting::grow(size);
        // SAFETY: as above.
        unsafe { System.realloc(old, layout, size) }
    }

    unsafe fn dealloc(&self, old: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as above.
        unsafe { System.dealloc(old, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn list(count: usize, entry: impl Fn(usize) -> String) -> String {
    format!("[{}]", (0..count).map(entry).collect::<Vec<_>>().join(",\n"))
}

/// Boxes and circles by turns, each with a name.
fn bodies(count: usize) -> String {
    list(count, |index| {
        let shape = if index % 2 == 0 { r#""box": [0.8, 0.5]"# } else { r#""circle": 0.4"# };
        format!(r#"{{ "name": "b{index}", "position": [{}.25, {}.5], {shape} }}"#, index % 1000, index / 1000)
    })
}

fn written(count: usize) -> String {
    format!(r#"{{ "bodies": {} }}"#, bodies(count))
}

fn jointed(count: usize) -> String {
    let rod = |index| format!(r#"{{ "kind": "distance", "a": "b{index}", "b": "b{}" }}"#, index + 1);
    format!(r#"{{ "bodies": {}, "joints": {} }}"#, bodies(count), list(count - 1, rod))
}

fn grid(fields: &str, rows: usize) -> String {
    format!(r#"{{ "bodies": [ {{ {fields}, "grid": {{ "columns": 1000, "rows": {rows} }} }} ] }}"#)
}

fn chains(count: usize) -> String {
    let points = list(100_000, |index| format!("[{index}, {}]", index % 2));
    format!(r#"{{ "bodies": {} }}"#, list(count, |_| format!(r#"{{ "kind": "static", "chain": {points} }}"#)))
}

/// Its name, and what makes its text.
type Case = (&'static str, fn() -> String);

const LOADED: [Case; 7] = [
    ("100,000 written bodies", || written(100_000)),
    ("1,000,000 written bodies", || written(1_000_000)),
    ("100,000 written bodies and joints", || jointed(100_000)),
    ("1,000,000 written bodies and joints", || jointed(1_000_000)),
    ("1,000,000 generated bodies", || grid(r#""circle": 0.4"#, 1000)),
    ("1,000,000 generated bodies with names", || grid(r#""name": "ball", "circle": 0.4"#, 1000)),
    ("100,000 generated ragdolls with names", || grid(r#""name": "doll", "ragdoll": {}"#, 100)),
];

const REFUSED: [Case; 6] = [
    ("a file of 257 MiB", || " ".repeat(257 << 20)),
    ("100,000,000 brackets", || format!(r#"{{ "bodies": {}"#, "[".repeat(100_000_000))),
    ("2,000,001 written bodies", || written(2_000_001)),
    ("4,100,000 points of chains", || chains(41)),
    ("2,000,000,000 generated ragdolls", || grid(r#""ragdoll": {}"#, 2_000_000)),
    ("a misspelt key in the last of 1,000,000", || {
        written(1_000_000).replace(r#""b999999","#, r#""b", "mas": 1,"#)
    }),
];

fn main() {
    let wanted = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.json");
    for (heading, cases, loads) in [("Loaded", &LOADED[..], true), ("Refused", &REFUSED[..], false)] {
        println!("{heading:<42} {:>8} {:>8} {:>8}", "file MB", "seconds", "peak MB");
        for (name, text) in cases.iter().filter(|(name, _)| name.contains(&wanted)) {
            std::fs::write(&path, text()).unwrap();
            PEAK.store(IN_USE.load(Relaxed), Relaxed);
            let time = |_| {
                let began = Instant::now();
                let result = Scene::read(&path);
                let seconds = began.elapsed().as_secs_f64();
                assert_eq!(result.is_ok(), loads, "{name}: {:?}", result.err());
                seconds
            };
            let best = (0..3).map(time).fold(f64::INFINITY, f64::min);
            let [file, peak] =
                [path.metadata().unwrap().len() as usize, PEAK.load(Relaxed)].map(|it| it / 1_000_000);
            println!("  {name:<40} {file:>8} {best:>8.3} {peak:>8}");
        }
    }
}
