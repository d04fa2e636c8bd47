//! The debugger's side of a running world.
//!
//! The server's threads send [`Request`]s, and wait for the answers that they need. The host's thread
//! takes what has come between two steps, and answers with plain copies. It never waits.

mod calls;
mod command;
mod frame;
mod host;
mod layers;
mod shown;
mod trail;
mod values;

use std::fmt;
use std::io::Write;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use self::calls::{Calls, Request};
use self::command::{Action, Command};
use self::frame::{Frame, Interest, Journey, LevelMap};
use self::host::WorldHost;
use self::shown::Shown;
use super::server::Server;
use super::workspace::Workspace;
use super::{InspectorError, InspectorOptions, TreeSource};
use crate::behavior::Registry;
use crate::world::{KindId, World, WorldNode};

/// The most requests that wait for the host.
const QUEUE: usize = 256;

/// After this long without a request, no page is open.
const PATIENCE: Duration = Duration::from_secs(5);

/// Serves the editor and debugger for a running [`World`], until it is dropped.
///
/// ```no_run
/// # use phalanx::{Executor, behavior::Registry, world::{AnimationNode, KindId, World}};
/// use phalanx::inspector::{Inspector, InspectorOptions, TreeSource};
///
/// # fn run(mut world: World, knight: KindId, nodes: Registry<AnimationNode>) -> Result<(), Box<dyn std::error::Error>> {
/// let knights = (knight, TreeSource::File("knight.xml".into()), nodes);
/// let mut inspector = Inspector::open(&world, [knights], &InspectorOptions::default())?;
/// loop {
///     if inspector.sync(&mut world) {
///         world.step(&Executor::default())?;
///     }
/// }
/// # }
/// ```
///
/// An edit cannot retype a variable that you added to the blackboard, or one of perception's. It can
/// retype one that only the tree declares, so add those whose keys you keep before you compile.
/// A file of a [`TreeSource::File`] that changes on disk is reloaded. If you reload another tree
/// yourself, the page goes on editing the source that `open` was given, and says that it differs.
pub struct Inspector<N> {
    /// It is dropped first, which ends the calls that the server would wait for.
    requests: Receiver<Request>,
    server: Server,
    kinds: Vec<Shown<N>>,
    /// When the latest request came, unless no page is open.
    attended: Option<Instant>,
    /// The world's count of steps in the latest sync.
    step: u64,
    paused: bool,
    /// The steps that it may take although it is paused.
    steps_owed: u32,
    notice: Option<String>,
}

impl<N: Send + Sync + 'static> Inspector<N> {
    /// Starts the server for some of a world's kinds, each with the source of the tree that it runs
    /// and the registry that this was compiled with. By default it prints the page's URL on standard
    /// output, and tries to open a browser.
    ///
    /// # Errors
    /// There is no kind, one is unknown or is given twice, a source cannot be read, or the port cannot be served.
    pub fn open<X>(
        world: &World<N, X>,
        kinds: impl IntoIterator<Item = (KindId, TreeSource, impl Into<Arc<Registry<N>>>)>,
        options: &InspectorOptions,
    ) -> Result<Self, InspectorError> {
        let (sender, requests) = sync_channel(QUEUE);
        let (mut shown, mut workspaces) = (Vec::new(), Vec::new());
        for (index, (id, source, registry)) in kinds.into_iter().enumerate() {
            if shown.iter().any(|other: &Shown<N>| other.id == id) {
                return Err(InspectorError::Kinds);
            }
            let kind = world.kind(id)?;
            let one = Shown::new(id, kind, registry.into());
            let host = WorldHost { kind: index, posted: one.posted(), requests: sender.clone() };
            workspaces.push((kind.name().to_owned(), Workspace::open(source, Box::new(host))?));
            shown.push(one);
        }
        if shown.is_empty() {
            return Err(InspectorError::Kinds);
        }
        let calls = Calls { kinds: shown.iter().map(Shown::posted).collect(), requests: sender };
        let answer = Box::new(move |name: &str, body: &[u8]| calls.answer(name, body));
        let server = Server::start(options, workspaces, Some(answer))?;
        if options.printed_url {
            // A host may have no standard output.
            let _ = writeln!(std::io::stdout(), "{}", server.url());
        }
        Ok(Self {
            requests,
            server,
            kinds: shown,
            attended: None,
            step: world.step_count(),
            paused: false,
            steps_owed: 0,
            notice: None,
        })
    }

    /// The page's address, with its secret token.
    pub fn url(&self) -> &str {
        self.server.url()
    }

    /// Gives a kind another registry, as after its character file has been reloaded with other clips or states.
    pub fn set_registry(&mut self, kind: KindId, registry: impl Into<Arc<Registry<N>>>) {
        if let Some(shown) = self.kinds.iter_mut().find(|shown| shown.id == kind) {
            shown.set_registry(registry.into());
        }
    }

    /// Call this before each step, and on each frame while it says no. It applies the page's commands
    /// and edits, shows it the world, and says whether to take the step.
    #[must_use]
    pub fn sync<X>(&mut self, world: &mut World<N, X>) -> bool
    where
        N: WorldNode<X>,
    {
        self.kinds.iter_mut().for_each(|kind| kind.follow(world));
        let stepped = std::mem::replace(&mut self.step, world.step_count()) != self.step;
        if stepped && self.attended.is_some() {
            self.steps_owed = self.steps_owed.saturating_sub(1);
            for kind in &mut self.kinds {
                if kind.after_step(world) {
                    (self.paused, self.steps_owed) = (true, 0);
                }
            }
        }
        for _ in 0..QUEUE {
            let Ok(request) = self.requests.try_recv() else { break };
            // A file that changes on disk is no sign of a page.
            if !matches!(request, Request::Reload(..)) {
                self.attended = Some(Instant::now());
            }
            self.handle(request, world);
        }
        match self.attended {
            Some(then) if then.elapsed() > PATIENCE => self.let_go(world),
            Some(_) => self.kinds.iter_mut().for_each(|kind| kind.arm(world)),
            None => {}
        }
        !self.paused || self.steps_owed > 0
    }

    /// Stops the server, and resumes the agents that the page has paused. If the world lives on, use
    /// this and not a drop, which would leave those paused and its trees counting.
    pub fn close<X>(mut self, world: &mut World<N, X>)
    where
        N: WorldNode<X>,
    {
        self.let_go(world);
    }

    fn let_go<X>(&mut self, world: &mut World<N, X>)
    where
        N: WorldNode<X>,
    {
        (self.attended, self.paused, self.steps_owed, self.notice) = (None, false, 0, None);
        self.kinds.iter_mut().for_each(|kind| kind.let_go(world));
    }

    fn handle<X>(&mut self, request: Request, world: &mut World<N, X>)
    where
        N: WorldNode<X>,
    {
        let done = match request {
            Request::Look(interest, reply) => {
                // Nobody may be waiting any more.
                let _ = self.look(&interest, world).map(|frame| reply.try_send(frame).is_ok());
                return;
            }
            Request::Command(command) => self.obey(command, world),
            Request::Reload(kind, trees) => self.kinds[kind]
                .reload(&trees, world)
                .map_err(|cause| format!("The old tree goes on running. {cause}").into()),
        };
        self.notice = done.err().map(|cause| cause.to_string());
    }

    fn obey<X>(&mut self, Command { kind, action }: Command, world: &mut World<N, X>) -> Refusable
    where
        N: WorldNode<X>,
    {
        match action {
            Action::Pause { agent: None } => (self.paused, self.steps_owed) = (true, 0),
            Action::Resume { agent: None } => {
                self.kinds.iter_mut().for_each(|kind| kind.release(world));
                self.run(false);
            }
            Action::Reset { agent: None } => {
                let reset = |kind: &mut Shown<N>| kind.obey(Action::Reset { agent: None }, world);
                self.kinds.iter_mut().try_for_each(reset)?;
            }
            Action::Step { agent: None } => self.run(true),
            Action::Step { .. } if self.paused => {
                self.kinds[kind].obey(action, world)?;
                self.run(true);
            }
            _ => self.kinds[kind].obey(action, world)?,
        }
        Ok(())
    }

    fn run(&mut self, once: bool) {
        self.paused = once;
        self.steps_owed = if once { self.steps_owed.saturating_add(1) } else { 0 };
        self.kinds.iter_mut().for_each(|kind| kind.hits.clear());
    }

    fn look<X>(&mut self, interest: &Interest, world: &mut World<N, X>) -> Option<Frame> {
        let shown = &mut self.kinds[interest.kind];
        let frame = shown.look(interest, world.kind_mut(shown.id).ok()?, self.step);
        let hits =
            (0..).zip(&self.kinds).flat_map(|(index, kind)| kind.listed_hits(index)).collect();
        let held = self.kinds.iter().map(|kind| kind.held_count(world)).sum();
        let level = world.level().filter(|_| interest.map);
        Some(Frame {
            has_level: world.level().is_some(),
            level: level.and_then(|level| LevelMap::new(level, interest.level.as_deref())),
            journey: interest.agent.and_then(|agent| Journey::new(world, agent.0)),
            paused: self.paused,
            hits,
            held,
            notice: self.notice.clone(),
            ..frame
        })
    }
}

/// Its error becomes the page's notice.
type Refusable<T = ()> = Result<T, Box<dyn std::error::Error>>;

impl<N> fmt::Debug for Inspector<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspector").field("paused", &self.paused).finish_non_exhaustive()
    }
}
