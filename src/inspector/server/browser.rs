//! Opening the page in the user's browser.

use std::process::{Command, Stdio};
use std::{env, io, thread};

/// Other users can read a command line, so `url` must hold no lasting secret.
pub fn open(url: &str) -> io::Result<()> {
    let usual = match env::consts::OS {
        "windows" => "explorer",
        "macos" => "open",
        _ => "xdg-open",
    };
    let start = |program| {
        let mut command = Command::new(program);
        command.arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command.spawn().ok()
    };
    let browser = env::var_os("BROWSER").into_iter().chain([usual.into()]).find_map(start);
    let mut browser = browser.ok_or(io::ErrorKind::NotFound)?;
    thread::Builder::new().spawn(move || browser.wait()).map(drop)
}
