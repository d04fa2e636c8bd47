//! A character's layers, fades, events and root motion.

use phalanx::animation::{Clip, ClipId, EventId, Player, Wrap};

use super::clock::{Clock, Travel, between};
use super::math::*;
use super::pose::{self, Local};
use crate::playback::cast::{Call, Cast, JOINTS, LAYERS, LINE};

/// A value that goes in a straight line, as a function of the seconds since it set out.
#[derive(Clone, Copy, Default)]
struct Line {
    from: f64,
    to: f64,
    seconds: f64,
    elapsed: f64,
}

impl Line {
    fn at(value: f64) -> Self {
        Self { from: value, to: value, ..Self::default() }
    }

    fn heading(self, to: f64, seconds: f32) -> Self {
        Self { from: self.value(), to, seconds: seconds.into(), elapsed: 0.0 }
    }

    fn left(&self) -> f64 {
        (self.seconds - self.elapsed).max(0.0)
    }

    fn value(&self) -> f64 {
        let left = self.left();
        if left == 0.0 {
            self.to
        } else {
            self.from + (self.to - self.from) * self.elapsed / self.seconds
        }
    }

    /// Returns its mean over the step.
    fn advance(&mut self, seconds: f64) -> f64 {
        let (before, moving) = (self.value(), self.left().min(seconds));
        self.elapsed += seconds;
        self.value() + (before - self.value()) / 2.0 * moving / seconds
    }
}

#[derive(Clone, Default)]
struct Layer {
    sources: Vec<(Clock, Line)>,
    weight: Line,
    fading: bool,
}

impl Layer {
    fn current(&mut self) -> Option<&mut Clock> {
        let (clock, weight) = self.sources.last_mut()?;
        (!self.fading || weight.to == 1.0).then_some(clock)
    }

    fn fade(&mut self, to: Option<Clock>, seconds: f32) {
        if to.is_some() {
            self.sources.retain(|(_, weight)| weight.value() > 0.0);
            if self.sources.len() == 4 {
                let weights: Vec<_> = self.sources.iter().map(|(_, line)| line.value()).collect();
                let lightest = (0..4).min_by(|&a, &b| weights[a].total_cmp(&weights[b])).unwrap();
                self.sources.remove(lightest);
                for (_, weight) in &mut self.sources {
                    *weight = Line::at(weight.value() / (1.0 - weights[lightest]));
                }
            }
        }
        self.sources.iter_mut().for_each(|(_, weight)| *weight = weight.heading(0.0, seconds));
        self.sources.extend(to.map(|clock| (clock, Line::at(0.0).heading(1.0, seconds))));
        self.fading = true;
        self.end_fade();
    }

    /// Gives all the weight to the current source, within this time.
    fn hasten(&mut self, seconds: f32) {
        let last = self.sources.len() - 1;
        if !self.fading || f64::from(seconds) < self.sources[last].1.left() {
            for (index, (_, weight)) in self.sources.iter_mut().enumerate() {
                *weight = weight.heading(f64::from(index == last), seconds);
            }
            self.fading = self.fading || last > 0;
            self.end_fade();
        }
    }

    fn end_fade(&mut self) {
        if self.fading && self.sources.iter().all(|(_, weight)| weight.left() == 0.0) {
            self.sources.retain(|(_, weight)| weight.to > 0.0);
            self.fading = false;
        }
    }
}

pub struct Fired {
    pub layer: usize,
    pub clip: usize,
    pub event: EventId,
    pub weight: f64,
    pub leading: bool,
}

pub struct Actor<'a> {
    cast: &'a Cast,
    root: Matrix,
    layers: Vec<Layer>,
    parameters: [f64; 2],
}

impl<'a> Actor<'a> {
    pub fn new(cast: &'a Cast, root: Matrix) -> Self {
        let layer = Layer { weight: Line::at(1.0), ..Layer::default() };
        Self { cast, root, layers: vec![layer; LAYERS], parameters: [0.0; 2] }
    }

    pub fn call(&mut self, (layer, call): (usize, Call)) {
        let (crowd, layer) = (&self.cast.crowd, &mut self.layers[layer]);
        let clock = |player: Player| {
            Clock::new(player, crowd.clip(player.clip()).map_or(1.0, |clip| clip.duration().into()))
        };
        match call {
            Call::Play(player) => layer.fade(Some(clock(player)), 0.0),
            Call::Blend(first, second, share) => {
                let [first_share, share] = [1.0 - share, share].map(|it| Line::at(it.into()));
                layer.sources = vec![(clock(first), first_share), (clock(second), share)];
                layer.fading = false;
            }
            Call::CrossFade(player, seconds) => {
                let what = |player: Player| (player.clip(), player.wrap());
                let may_go_on = player.wrap() != Wrap::Clamp && player.time() == 0.0;
                match layer.current().filter(|it| may_go_on && what(it.player) == what(player)) {
                    Some(current) => {
                        current.player = current.player.with_speed(player.speed());
                        layer.hasten(seconds);
                    }
                    None => layer.fade(Some(clock(player)), seconds),
                }
            }
            Call::FadeOut(seconds) => {
                let leaving = layer.sources.last().filter(|(_, it)| layer.fading && it.to == 0.0);
                if leaving.is_none_or(|(_, weight)| f64::from(seconds) < weight.left()) {
                    layer.fade(None, seconds);
                }
            }
            Call::Seek(time) => {
                layer.current().into_iter().for_each(|it| *it = clock(it.player.at(time)))
            }
            Call::Speed(speed) => {
                layer.current().into_iter().for_each(|it| it.player = it.player.with_speed(speed));
            }
            Call::LayerWeight(to, seconds) => {
                if layer.weight.to != f64::from(to) || f64::from(seconds) < layer.weight.left() {
                    layer.weight = layer.weight.heading(to.into(), seconds);
                }
            }
            Call::Parameter(index, value) => self.parameters[index] = value.into(),
        }
    }

    fn clip(&self, index: usize) -> &'a Clip {
        self.cast.crowd.clip(ClipId::from_index(index)).unwrap()
    }

    /// The clips that a player stands for, with their shares.
    fn parts(&self, player: Player) -> Vec<(usize, f64)> {
        let [x, y] = self.parameters;
        let parts = match player.clip().index() {
            clip if clip < LINE => vec![(clip, 1.0)],
            LINE => vec![(if x < 0.0 { 0 } else { 2 }, x.abs().min(1.0)), (1, 1.0 - x.abs())],
            _ => {
                let beyond = x.abs() + y.abs() - 1.0;
                let on_edge = (x.abs() - beyond / 2.0).clamp(0.0, 1.0);
                let [a, b] =
                    if beyond > 0.0 { [on_edge, 1.0 - on_edge] } else { [x.abs(), y.abs()] };
                vec![(0, -beyond), (1 + usize::from(x < 0.0), a), (3 + usize::from(y < 0.0), b)]
            }
        };
        parts.into_iter().filter(|&(_, share)| share > 0.0).collect()
    }

    /// The seconds that a blend takes for a lap.
    fn cycle(&self, parts: &[(usize, f64)]) -> f64 {
        let duration = |clip: &Clip| f64::from(clip.duration());
        let stride = |clip: &Clip| {
            let by = clip.root_motion(clip.start(), clip.end()).translation;
            length(wide([by.x, 0.0, by.z]))
        };
        let speed = |clip: &Clip| stride(clip) / duration(clip);
        let mean = |of: &dyn Fn(&Clip) -> f64| {
            parts.iter().map(|&(clip, share)| of(self.clip(clip)) * share).sum::<f64>()
        };
        let fastest = parts.iter().map(|&(clip, _)| speed(self.clip(clip))).fold(0.0, f64::max);
        if fastest == 0.0 {
            return mean(&duration);
        }
        let travelling = (mean(&speed) / (0.05 * fastest)).min(1.0);
        1.0 / (travelling * mean(&speed) / mean(&stride) + (1.0 - travelling) / mean(&duration))
    }

    pub fn advance(&mut self, dt: f64) -> (Vec<Fired>, Travel) {
        let (mut fired, mut travel) = (Vec::new(), [0.0; 4]);
        if dt == 0.0 {
            return (fired, travel);
        }
        let mut layers = std::mem::take(&mut self.layers);
        for (index, layer) in layers.iter_mut().enumerate() {
            layer.weight.advance(dt.abs());
            let heaviest = layer.sources.iter().map(|(_, it)| it.to).fold(0.0, f64::max);
            for (clock, weight) in &mut layer.sources {
                let (mean_weight, parts) = (weight.advance(dt.abs()), self.parts(clock.player));
                let duration = |clip| f64::from(self.clip(clip).duration());
                let cycle = self.cycle(&parts);
                let step = dt * f64::from(clock.player.speed()) / cycle;
                let next = clock.after(step);
                for &(clip, share) in parts.iter().filter(|_| step != 0.0) {
                    let marks = &self.cast.marks[clip];
                    let phases: Vec<_> =
                        marks.iter().map(|mark| f64::from(mark.0) / duration(clip)).collect();
                    fired.extend(clock.crossed(&next, &phases).into_iter().map(|mark| Fired {
                        layer: index,
                        clip,
                        event: marks[mark].1,
                        weight: weight.value() * share * layer.weight.value(),
                        leading: weight.to == heaviest
                            && heaviest * layer.weight.value() > 0.0
                            && parts.iter().all(|&(_, other)| other <= share),
                    }));
                    if index == 0 {
                        let [from, to] = [*clock, next].map(|at| at.travel(self.clip(clip)));
                        travel = add(
                            travel,
                            between(from, to),
                            mean_weight * share * cycle / duration(clip),
                        );
                    }
                }
                *clock = next;
            }
            layer.end_fade();
        }
        self.layers = layers;
        let [place @ .., turn] = travel;
        self.root = multiply(self.root, compose(place, about(IDENTITY[1], turn), [1.0; 3]));
        (fired, travel)
    }

    pub fn has_reached_an_end(&mut self, layer: usize) -> bool {
        self.layers[layer].current().is_none_or(|clock| clock.is_at_its_end())
    }

    fn locals(&self) -> Vec<Local> {
        let skeleton = self.cast.crowd.skeleton();
        let rest = pose::sample(skeleton, None);
        let mut locals = rest.clone();
        for (index, layer) in self.layers.iter().enumerate() {
            let mut poses = Vec::new();
            for (clock, weight) in &layer.sources {
                for (clip, share) in self.parts(clock.player) {
                    let pose = pose::sample(skeleton, Some((self.clip(clip), clock.phase())));
                    poses.push((pose, share * weight.value()));
                }
            }
            let filled: f64 = poses.iter().map(|(_, weight)| weight).sum();
            if index == 0 {
                poses.push((rest.clone(), 1.0 - filled));
                locals = pose::mean(&poses, &rest);
            } else if filled > 0.0 {
                let (additive, mask) = self.cast.layers[index - 1];
                for (joint, upper) in pose::mean(&poses, &rest).into_iter().enumerate() {
                    let share = filled * layer.weight.value() * f64::from(mask[joint]);
                    locals[joint] = if additive {
                        locals[joint].plus(rest[joint], rest[joint].towards(upper, share))
                    } else {
                        locals[joint].towards(upper, share)
                    };
                }
            }
        }
        locals
    }

    /// World matrices and morph weights.
    pub fn pose(&self) -> (Vec<Matrix>, Vec<f64>) {
        let (skeleton, locals) = (self.cast.crowd.skeleton(), self.locals());
        let mut worlds: Vec<Matrix> = Vec::new();
        for (joint, local) in locals.iter().enumerate() {
            let parent = skeleton.parent(joint).map_or(self.root, |parent| worlds[parent]);
            worlds.push(multiply(parent, local.matrix()));
        }
        let morphing = (0..JOINTS).filter(|&joint| !skeleton.morph_range(joint).is_empty());
        (worlds, morphing.map(|joint| locals[joint].morph).collect())
    }
}
