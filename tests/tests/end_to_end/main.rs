//! Engine Bay as its users meet it: through the program, with real plugins and real files.

#[cfg(target_os = "linux")]
mod window;
#[cfg(unix)]
mod matter;
