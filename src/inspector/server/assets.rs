//! The page's files.

use super::http::Response;

macro_rules! embed {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_bytes!(concat!("../web/", $path)))),*]
    };
}

/// All of `web/`, in the order of their paths.
#[rustfmt::skip]
const FILES: &[(&str, &[u8])] = embed![
    "backdrop.js",
    "banner.js",
    "blackboard.js",
    "canvas.css",
    "canvas.js",
    "cards.js",
    "catalog.js",
    "clipboard.js",
    "commands.js",
    "connection.js",
    "deleting.js",
    "dom.js",
    "downloads.js",
    "drafts.js",
    "editor-api.js",
    "edits.js",
    "elements.js",
    "events.js",
    "fields.js",
    "focus.js",
    "gestures.js",
    "icons.js",
    "index.html",
    "inspector.js",
    "keys.js",
    "layout.js",
    "live/agent-panel.js",
    "live/controls.js",
    "live/crowd.js",
    "live/history.js",
    "live/index.js",
    "live/layers.js",
    "live/level.js",
    "live/live.css",
    "live/map.js",
    "live/node-agents.js",
    "live/overlay.js",
    "live/running-tree.js",
    "live/session.js",
    "live/skeleton.js",
    "live/status-bar.js",
    "live/surface.js",
    "live/timeline.js",
    "live/values.js",
    "live/widgets.js",
    "main.js",
    "overlays.js",
    "page.css",
    "palette.js",
    "panels.js",
    "preferences.js",
    "problems.js",
    "protocol.js",
    "renaming.js",
    "saving.js",
    "scene.js",
    "search.js",
    "shell.js",
    "store.js",
    "theme.css",
    "trees.js",
    "types.js",
    "view.js",
    "writer.js",
];

pub fn find(path: &str) -> Option<Response> {
    let path = if path.is_empty() { "index.html" } else { path };
    let &(_, body) = FILES.iter().find(|(known, _)| *known == path)?;
    let content_type = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    Some(Response { status: 200, content_type, body: body.into(), location: None })
}
