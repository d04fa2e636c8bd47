//! Many agents, with nodes of the user's.

use phalanx::behavior::{Block, EventKind, Expression, Outcome, Registry, UserNode};
use phalanx::expr::FaultKind;

use super::*;

/// Adds its expression, and the context, to a column of the user's.
struct Score(Expression<u8>);

impl<'a> UserNode<(Characters<'a>, &'a mut [u32]), u32> for Score {
    fn tick(&self, block: &mut Block<u32>, (_, scores): &mut (Characters, &mut [u32])) -> Outcome {
        let points = block.evaluate(&self.0);
        for agent in block.agents() {
            scores[agent] +=
                points.get(agent).map_or(0, |points| u32::from(points) + block.context());
        }
        Outcome::success_if(points.mask())
    }
}

/// Each agent's speed is its row modulo 100. Returns the crowd, the scores and the faults.
fn run(
    nodes: &str,
    count: usize,
    frames: usize,
    executor: &Executor,
) -> (Crowd, Vec<u32>, Vec<(usize, FaultKind)>) {
    let (mut crowd, mut mine) = (crowd(), Registry::new());
    mine.action("Score", |ports| Score(ports.expression("points")));
    let registry = mine.join(AnimationNode::registry(&crowd));
    let mut agents = Agents::compile(&trees(nodes), &registry, board()).unwrap();
    let speed = agents.blackboard().key::<f32>("speed").unwrap();
    for row in 0..count {
        let agent = agents.spawn();
        crowd.spawn(Affine::IDENTITY, Playback::REST).unwrap();
        agents.blackboard_mut().set(speed, agent, (row % 100) as f32).unwrap();
        agents.set_interval(agent, 1 + usize::from(frames > 1) * (row % 3)).unwrap();
    }
    let (mut scores, mut faults) = (vec![0; count], Vec::new());
    for _ in 0..frames {
        agents.tick(STEP, (crowd.characters(), &mut scores[..]), &1000, executor).unwrap();
        crowd.advance(STEP.as_secs_f32(), executor).unwrap();
        faults.extend(agents.events().iter().filter_map(|event| match event.kind {
            EventKind::Fault(fault) => Some((event.agent.row(), fault.kind())),
            _ => None,
        }));
    }
    (crowd, scores, faults)
}

#[test]
fn joined_nodes_give_each_agent_its_own_values_and_faults() {
    let nodes = "<Sequence>
        <SetBlendParameter parameter='pace' value='12 / speed'/><Score points='speed * 3'/>
      </Sequence>";
    let (mut crowd, scores, faults) = run(nodes, 700, 1, &Executor::serial());
    let (pace, mut want_faults) = (crowd.find_parameter("pace").unwrap(), Vec::new());
    for (row, &score) in scores.iter().enumerate() {
        let speed = row as u32 % 100;
        let fault = match speed {
            0 => Some(FaultKind::DivisionByZero),
            86.. => Some(FaultKind::DoesNotFit),
            _ => None,
        };
        want_faults.extend(fault.map(|fault| (row, fault)));
        assert_eq!(score, if fault.is_some() { 0 } else { 1000 + speed * 3 });
        let want = if speed == 0 { 0.0 } else { (12.0 / f64::from(speed)) as f32 };
        assert_eq!(crowd.characters().at(row).parameter(pace), Ok(want));
    }
    assert_eq!(faults, want_faults);
}

#[test]
fn the_result_is_the_same_on_every_back_end_and_thread_count() {
    let nodes = "<ReactiveFallback>
        <Chance probability='0.15'>
          <Parallel success_count='1'>
            <PlayClip clip='punch' wait='true' fade='0.3' speed='1 + 9 / speed'/>
            <LookAtTarget chain='gaze' target='enemy * speed + vec3(0, 1, 2)'/>
          </Parallel>
        </Chance>
        <ReactiveSequence>
          <SetBlendParameter parameter='pace' value='speed / 40'/>
          <SetLayerWeight layer='upper' value='speed / 130' fade='0.4'/>
          <CrossFade clip='move' fade='0.4'/>
          <Parallel success_count='1'>
            <Sequence><WaitForAnimationEvent event='step'/><Score points='{speed}'/></Sequence>
            <PlayClip clip='punch' layer='upper' wait='true' wrap='ping_pong' fade_out='0.6'/>
          </Parallel>
        </ReactiveSequence>
      </ReactiveFallback>";
    // Enough rows for a tick to use threads.
    let (_, scores, faults) = common::same_everywhere(|executor| {
        let (mut crowd, scores, faults) = run(nodes, 17_000, 7, executor);
        let options = PaletteOptions::default();
        let mut palettes = vec![0.0; crowd.palette_len(&options).unwrap()];
        crowd.write_palettes(&options, &mut palettes, executor).unwrap();
        (common::bits(&palettes), scores, faults)
    });
    assert!(scores.iter().filter(|&&score| score > 0).count() > 1000);
    assert!(!faults.is_empty() && faults.iter().all(|(row, _)| row % 100 == 0));
}

#[test]
fn a_steady_frame_allocates_nothing() {
    let mut actor = Actor::new(
        "<Timeout msec='500'><Parallel>
          <SetBlendParameter parameter='pace' value='speed / 2'/>
          <PlayClip clip='move' wait='true' fade='speed / 10' fade_out='speed / 20'/>
          <LookAtTarget chain='gaze' target='enemy * speed'/>
          <WaitForAnimationEvent event='step'/>
        </Parallel></Timeout>",
    );
    assert_eq!(allocations::steady_allocations(1, || _ = [(); 6].map(|()| actor.frame())), 0);
}
