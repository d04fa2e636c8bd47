//! What the commands that draw graphs share.

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// Indented text
    Outline,
    /// For Graphviz
    Dot,
    /// A Mermaid flowchart
    Mermaid,
}

/// One printable line, for a label in quotes.
pub fn dot_text(line: String) -> String {
    // Graphviz also reads entities in a label.
    cut(line).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

/// One printable line, for a label in quotes. That is HTML and Markdown at once, so all punctuation goes by its number.
pub fn mermaid_text(line: String) -> String {
    let spell = |c: char| {
        if c.is_ascii_punctuation() { format!("#{};", u32::from(c)) } else { c.to_string() }
    };
    cut(line).chars().map(spell).collect()
}

/// Keeps a line to a width that can be laid out.
fn cut(mut line: String) -> String {
    const MAX_CHARS: usize = 100;
    if let Some((end, _)) = line.char_indices().nth(MAX_CHARS) {
        line.replace_range(end.., "…");
    }
    line
}
