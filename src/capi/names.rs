//! Finding things by name
//!
//! An id that is found in a model serves every kind that has something of that name.

use super::*;

/// A sort of thing that has names.
pub type PhxNamed = u32;
/// With the blend spaces.
pub const PHX_NAMED_CLIPS: PhxNamed = 0;
pub const PHX_NAMED_LAYERS: PhxNamed = 1;
pub const PHX_NAMED_PARAMETERS: PhxNamed = 2;
pub const PHX_NAMED_EVENTS: PhxNamed = 3;
pub const PHX_NAMED_IK: PhxNamed = 4;
pub const PHX_NAMED_PARTS: PhxNamed = 5;
pub const PHX_NAMED_SOCKETS: PhxNamed = 6;

/// A new model with all that a kind has now, such as one from a character file, but with no meshes. Destroy it when you are done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_kind_model(
    world: PhxWorld,
    kind: PhxKind,
    model: *mut PhxModel,
) -> PhxStatus {
    answer(model, || {
        Ok(PhxModel::insert(world.read()?.world.kind(kind.get()?)?.crowd().emptied(), None))
    })
}

/// Lists the bytes of all names of one sort, in the model's order. Each ends with a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_names(
    model: PhxModel,
    sort: PhxNamed,
    text: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    call(|| {
        model.with(|crowd| {
            let names = crowd.names();
            let [clips, layers, parameters, events, chains, parts] = names.by_port().map(|it| it.1);
            let all = choose(
                sort,
                "PhxNamed",
                &[clips, layers, parameters, events, chains, parts, crowd.socket_names()],
            )?;
            write_bytes(
                String::from_iter(all.iter().flat_map(|name| [name, "\0"])).as_bytes(),
                text.cast(),
                capacity,
                count,
            )
        })
    })
}

/// The layer with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_find_layer(
    model: PhxModel,
    name: *const c_char,
    layer: *mut PhxLayer,
) -> PhxStatus {
    answer(layer, || model.with(|crowd| Ok(crowd.find_layer(string(name, "name")?)?.into())))
}

/// The event with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_find_event(
    model: PhxModel,
    name: *const c_char,
    event: *mut PhxEventId,
) -> PhxStatus {
    answer(event, || model.with(|crowd| Ok(crowd.find_event(string(name, "name")?)?.into())))
}

/// The IK chain with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_find_ik(
    model: PhxModel,
    name: *const c_char,
    chain: *mut PhxIk,
) -> PhxStatus {
    answer(chain, || model.with(|crowd| Ok(crowd.find_ik(string(name, "name")?)?.into())))
}

/// The socket with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_model_find_socket(
    model: PhxModel,
    name: *const c_char,
    socket: *mut PhxSocket,
) -> PhxStatus {
    answer(socket, || model.with(|crowd| Ok(crowd.find_socket(string(name, "name")?)?.into())))
}
