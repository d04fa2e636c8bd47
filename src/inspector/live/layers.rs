//! What each layer of a watched character is playing.

use serde::Serialize;

use crate::Handle;
use crate::world::Kind;

#[derive(Clone, PartialEq, Serialize)]
pub(super) struct LayerView {
    name: String,
    /// That of its state machine.
    state: Option<String>,
    weight: f32,
    /// Oldest first.
    players: Vec<PlayerView>,
}

#[derive(Clone, PartialEq, Serialize)]
struct PlayerView {
    clip: String,
    weight: f32,
    /// Seconds, or in a blend space its phase.
    time: f32,
    /// The clips that a blend space mixes now, with their weights in it.
    mix: Vec<(String, f32)>,
}

/// From the base up.
pub(super) fn layers<N>(kind: &mut Kind<N>, agent: Handle) -> Vec<LayerView> {
    let mut layers = Vec::new();
    for name in kind.crowd().layer_names().to_vec() {
        let Ok(layer) = kind.crowd().find_layer(&name) else { continue };
        let Ok(character) = kind.crowd_mut().character(agent) else { break };
        let (Ok(&playback), weight) =
            (character.playback(layer), character.layer_weight(layer).unwrap_or(1.0))
        else {
            continue;
        };
        let (crowd, names) = (kind.crowd(), kind.crowd().clip_names());
        let players =
            playback.players().iter().zip(playback.weights()).map(|(player, &weight)| PlayerView {
                clip: names[player.clip().index()].clone(),
                weight,
                time: player.time(),
                mix: crowd
                    .mix(agent, player.clip())
                    .map(|(clip, weight)| (names[clip.index()].clone(), weight))
                    .collect(),
            });
        let state = kind
            .controller()
            .and_then(|it| it.state(kind.blackboard(), agent, &name))
            .map(str::to_owned);
        layers.push(LayerView { name, state, weight, players: players.collect() });
    }
    layers
}
