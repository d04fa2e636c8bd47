//! The tree editor and debugger

use super::*;
#[cfg(feature = "inspector")]
use crate::inspector::{Inspector, InspectorError, InspectorOptions, TreeSource};

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxInspectorDef {
    pub size: usize,
    /// On 127.0.0.1. By default any that is free.
    pub port: u32,
    /// Whether not to try to open a browser.
    pub no_browser: PhxBool,
    /// Whether not to print the page's URL on standard output.
    pub quiet: PhxBool,
}
def!(PhxInspectorDef);

/// Fills in the defaults of a `PhxInspectorDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_inspector_def(
    def: *mut PhxInspectorDef,
    size: usize,
) -> PhxStatus {
    write_defaults(def, size)
}

/// Serves a page on which the trees of the world's kinds, as they are now, can be watched and edited.
/// `def` may be null, and so may `url`, whose text lasts as long as the server. While the page has
/// paused the world, steps only draw and have no events; `PhxWorldInfo.paused` tells of it.
/// A library without the feature `inspector` gives `PHX_UNSUPPORTED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_inspect(
    world: PhxWorld,
    def: *const PhxInspectorDef,
    url: *mut *const c_char,
) -> PhxStatus {
    call(|| {
        let record = &mut *world.lock()?;
        let def = if def.is_null() { PhxInspectorDef::default() } else { read_def(def, "def")? };
        if !url.is_null() {
            check_pointer(url, "url")?;
        }
        let address = record.inspect(&def)?;
        if !url.is_null() {
            url.write(address);
        }
        Ok(())
    })
}

/// Stops the server, if there is one, and lifts the page's pauses. Destroying the world stops it too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_stop_inspecting(world: PhxWorld) -> PhxStatus {
    call(|| world.lock().map(|mut record| record.stop_inspecting()))
}

#[cfg(feature = "inspector")]
impl Record {
    fn inspect(&mut self, def: &PhxInspectorDef) -> Result<*const c_char> {
        if self.inspector.is_some() {
            return Err(Error::argument("the world is being inspected already"));
        }
        let port = def.port.try_into();
        let options = InspectorOptions::default()
            .with_port(port.map_err(|_| Error::argument(format_args!("{} is no port", def.port)))?)
            .with_browser(def.no_browser == 0)
            .with_printed_url(def.quiet == 0);
        let kinds = (0..=u8::MAX).zip(&self.kinds).filter_map(|(index, kind)| {
            let (kind, id) = (kind.as_ref()?, crate::world::KindId::from_index(index));
            let LoadedTree { trees, origin } = &**kind.tree.as_ref()?;
            let source = match origin.clone() {
                Origin::File(path) => TreeSource::File(path),
                Origin::Text(text) => TreeSource::Text(text),
                Origin::Several => TreeSource::Trees(trees.clone()),
            };
            Some((id, source, kind.registry(self.world.kind(id).ok()?)))
        });
        let inspector = Inspector::open(&self.world, kinds, &options).map_err(|error| {
            let is_data = matches!(error, InspectorError::Tree(_));
            Error::new(if is_data { PHX_BAD_DATA } else { PHX_BAD_ARGUMENT }, error)
        })?;
        let url = std::ffi::CString::new(inspector.url()).unwrap_or_default();
        Ok(self.inspector.insert((inspector.into(), url)).1.as_ptr())
    }

    fn stop_inspecting(&mut self) {
        if let Some((inspector, _)) = self.inspector.take() {
            inspector.into_inner().into_iter().for_each(|it| it.close(&mut self.world));
        }
        self.paused = false;
    }

    /// Says whether the step that is about to begin is to be simulated.
    pub(super) fn begin_step(&mut self) -> bool {
        if let Some((inspector, _)) = &mut self.inspector {
            self.paused = inspector.get_mut().is_ok_and(|it| !it.sync(&mut self.world));
        }
        if self.paused {
            // The engine would answer them again.
            self.world.forget_events();
        }
        !self.paused
    }
}

#[cfg(not(feature = "inspector"))]
impl Record {
    fn inspect(&mut self, _: &PhxInspectorDef) -> Result<*const c_char> {
        Err(Error::new(PHX_UNSUPPORTED, "the library was built without the feature `inspector`"))
    }

    fn stop_inspecting(&mut self) {}

    pub(super) fn begin_step(&mut self) -> bool {
        true
    }
}
