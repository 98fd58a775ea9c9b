//! Prints what `golden.txt` should hold. On WebAssembly, `run-wasm.mjs` runs it.

#[cfg(not(target_family = "wasm"))]
fn main() {
    enginebay_cross::lines().for_each(|line| println!("{line}"));
}

#[cfg(target_family = "wasm")]
fn main() {
    #[link(wasm_import_module = "node")]
    unsafe extern "C" {
        /// It only reads the module's memory, and checks the bounds itself.
        safe fn print_line(text: *const u8, length: usize);
    }
    let print = |line: String| print_line(line.as_ptr(), line.len());
    std::panic::set_hook(Box::new(move |panic| print(panic.to_string())));
    enginebay_cross::lines().for_each(print);
}
