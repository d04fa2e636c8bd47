//! Tree nodes that scripts write.

use std::cell::RefCell;

use godot::prelude::*;
use phalanx::Handle;
use phalanx::animation::Characters;
use phalanx::behavior::{Block, Input, Outcome, Output, Ports, Registry, Status, UserNode};
use phalanx::blackboard::{Data, Type, Value};
use phalanx::math::Vec3;

use crate::{Result, convert};

thread_local! {
    /// Those of the world whose trees are ticking. Godot's values must stay on its main thread.
    static CALLABLES: RefCell<Vec<Callable>> = const { RefCell::new(Vec::new()) };
}

/// A world's.
#[derive(Default)]
pub struct Scripts {
    pub registry: Registry<ScriptNode>,
    callables: Vec<Callable>,
}

impl Scripts {
    pub fn add(
        &mut self,
        name: &str,
        callable: Callable,
        [inputs, outputs]: [&VarDictionary; 2],
        is_condition: bool,
    ) -> Result {
        if !callable.is_valid() {
            return Err(format!("the function of the node `{name}` is not valid").into());
        }
        let mut declared = Vec::new();
        for (all, is_output) in [(inputs, false), (outputs, true)] {
            for (port, default) in all.iter_shared() {
                let (port, default) = (port.to_string(), convert::value(&default, Type::Handle)?);
                if !matches!(
                    default,
                    Value::Bool(_) | Value::Real(_) | Value::Vec3(_) | Value::Handle(_)
                ) || BUILT_IN.contains(&&*port)
                {
                    return Err(format!("the port `{port}` must be a bool, a float, a Vector3 or a character, with a name of its own").into());
                }
                declared.push((port, default, is_output));
            }
        }
        let (function, own_name) = (self.callables.len(), name.to_owned());
        self.callables.push(callable);
        let build = move |ports: &mut Ports| {
            let bound = declared.iter().map(|(name, default, is_output)| {
                (name.clone(), bind(ports, name, default, *is_output))
            });
            ScriptNode { name: own_name.clone(), function, ports: bound.collect() }
        };
        _ = if is_condition {
            self.registry.condition(name, build)
        } else {
            self.registry.action(name, build)
        };
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.callables.is_empty()
    }

    /// Lets the nodes that `tick` runs on this thread reach their functions.
    pub fn lend<T>(&self, tick: impl FnOnce() -> T) -> T {
        let outer = CALLABLES.replace(self.callables.clone());
        let result = tick();
        CALLABLES.set(outer);
        result
    }
}

/// The keys that every batch has.
const BUILT_IN: [&str; 2] = ["characters", "positions"];

/// By the world's constants.
const ANSWERS: [Status; 3] = [Status::Failure, Status::Success, Status::Running];

pub struct ScriptNode {
    name: String,
    function: usize,
    ports: Vec<(String, Box<dyn Port>)>,
}

trait Port: Send + Sync {
    fn load(&self, block: &Block) -> Variant;

    fn store(&self, _block: &mut Block, _values: &Variant) -> Result {
        Ok(())
    }
}

/// What a port may hold.
trait Element: Data + Default + Into<Value> {
    fn of(value: Value) -> Option<Self>;
}

macro_rules! elements {
    ($($ty:ty: $($case:pat => $value:expr),+;)+) => {$(
        impl Element for $ty {
            fn of(value: Value) -> Option<Self> {
                match value {
                    $($case => Some($value),)+
                    _ => None,
                }
            }
        }
    )+};
}

elements! {
    bool: Value::Bool(it) => it;
    f32: Value::Real(it) => it as f32, Value::Integer(it) => it as f32;
    Vec3: Value::Vec3(it) => it;
    Handle: Value::Handle(it) => it;
}

impl<T: Element> Port for Input<T> {
    fn load(&self, block: &Block) -> Variant {
        convert::packed(
            block.agents().map(|agent| Some(block.get(self, agent).into())),
            Type::of::<T>(),
        )
    }
}

impl<T: Element> Port for Output<T> {
    fn load(&self, block: &Block) -> Variant {
        Input::load(self, block)
    }

    fn store(&self, block: &mut Block, values: &Variant) -> Result {
        let values = each_agents(values, Type::of::<T>(), block)?.into_iter().map(T::of);
        let values = values.collect::<Option<Vec<_>>>().ok_or("it has the wrong type")?;
        block.agents().zip(values).for_each(|(agent, value)| block.set(self, agent, value));
        Ok(())
    }
}

fn bind(ports: &mut Ports, name: &str, default: &Value, is_output: bool) -> Box<dyn Port> {
    fn typed<T: Element>(
        ports: &mut Ports,
        name: &str,
        default: T,
        is_output: bool,
    ) -> Box<dyn Port> {
        if is_output {
            Box::new(ports.output::<T>(name))
        } else {
            Box::new(ports.input(name, default))
        }
    }
    match *default {
        Value::Bool(it) => typed(ports, name, it, is_output),
        Value::Real(it) => typed(ports, name, it as f32, is_output),
        Value::Vec3(it) => typed(ports, name, it, is_output),
        _ => typed(ports, name, Handle::NONE, is_output),
    }
}

/// From an array with a value for each agent, or from one value for all.
fn each_agents(given: &Variant, ty: Type, block: &Block) -> Result<Vec<Value>> {
    let count = block.mask().count_ones() as usize;
    match convert::list(given, ty)? {
        Some(all) if all.len() == count => Ok(all),
        Some(all) => Err(format!("it has {} values for {count} characters", all.len()).into()),
        None => Ok(vec![convert::value(given, ty)?; count]),
    }
}

impl ScriptNode {
    fn call(&self, block: &mut Block, characters: &Characters) -> Result<Outcome> {
        let callable =
            CALLABLES.with_borrow(|all| all.get(self.function).filter(|it| it.is_valid()).cloned());
        let (callable, mut batch) = (callable.ok_or("its function is gone")?, VarDictionary::new());
        let positions =
            block.agents().map(|agent| convert::vector(characters.roots()[agent].translation()));
        batch.set(BUILT_IN[0], &convert::ids(block.agents().map(|agent| block.handle(agent))));
        batch.set(BUILT_IN[1], &PackedVector3Array::from_iter(positions));
        self.ports.iter().for_each(|(name, port)| batch.set(name.as_str(), &port.load(block)));

        let answers = Some(callable.call(&[batch.to_variant()]))
            .filter(|it| !it.is_nil())
            .ok_or("its function must take a batch and return an answer")?;
        let answers = each_agents(&answers, Type::I64, block)
            .map_err(|cause| format!("its answer: {cause}"))?;
        let status = |answer: Value| match answer {
            Value::Bool(it) => Some(it.into()),
            Value::Integer(it) => ANSWERS.get(it as usize).copied(),
            _ => None,
        };
        let answers = answers.into_iter().map(status).collect::<Option<Vec<_>>>();
        let mut answers =
            answers.ok_or("an answer is a bool, FAILURE, SUCCESS or RUNNING")?.into_iter();
        for (name, port) in &self.ports {
            port.store(block, &batch.get_or_nil(name.as_str()))
                .map_err(|cause| format!("port `{name}`: {cause}"))?;
        }
        Ok(block.each(|_, _| answers.next().unwrap_or(Status::Failure)))
    }
}

impl UserNode<Characters<'_>> for ScriptNode {
    fn tick(&self, block: &mut Block, characters: &mut Characters) -> Outcome {
        self.call(block, characters).unwrap_or_else(|cause| {
            godot_error!("phalanx: node `{}`: {cause}", self.name);
            Outcome::FAILURE
        })
    }
}
