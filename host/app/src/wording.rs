//! Numbers in words, where the command line and the window write them alike.

/// A count with its noun, as in "1 body" and "2 bodies". The count may be a text such as "1,000".
pub fn counted(count: impl ToString, one: &str, many: &str) -> String {
    let count = count.to_string();
    format!("{count} {}", if count == "1" { one } else { many })
}

/// A number with its unit's symbol, which may be empty: 3 m, 60°, 3.
pub fn followed_by(number: &str, unit: &str) -> String {
    let gap = if unit.is_empty() || unit.starts_with('°') { "" } else { " " };
    format!("{number}{gap}{unit}")
}

/// With that many decimals, and no sign on what rounds to zero.
pub fn with_decimals(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    if text.trim_matches(['-', '0', '.']).is_empty() { text.replace('-', "") } else { text }
}
