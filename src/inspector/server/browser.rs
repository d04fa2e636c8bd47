//! Opening the page in the user's browser.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs, thread};

/// A private file that leads to the page, until this is dropped. The browser is given that, since
/// other users can read a command line, and the address holds the token.
pub struct Launch(PathBuf);

impl Launch {
    pub fn start(name: &str, url: &str) -> io::Result<Self> {
        let path = env::temp_dir().join(format!("phalanx-{name}.html"));
        let mut options = fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.write(true).create_new(true).open(&path)?;
        let launch = Self(path);
        write!(file, r#"<!doctype html><meta http-equiv="refresh" content="0;url={url}">"#)?;
        drop(file);
        let usual = match env::consts::OS {
            "windows" => "explorer",
            "macos" => "open",
            _ => "xdg-open",
        };
        let start = |program| {
            let mut command = Command::new(program);
            command.arg(&launch.0).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            command.spawn().ok()
        };
        let browser = env::var_os("BROWSER").into_iter().chain([usual.into()]).find_map(start);
        let mut browser = browser.ok_or(io::ErrorKind::NotFound)?;
        thread::Builder::new().spawn(move || browser.wait())?;
        Ok(launch)
    }
}

impl Drop for Launch {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}
