//! Engine Bay as its users meet it: through the program, with real plugins and real files.
