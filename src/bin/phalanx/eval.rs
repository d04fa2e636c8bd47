//! `phalanx eval`: the value of an expression, for one agent.

use std::collections::BTreeMap;
use std::io::{self, Write};

use phalanx::blackboard::{Blackboard, Text, Value, VariableOptions};
use phalanx::expr::syntax::{ExprKind, Script};
use phalanx::expr::{EvalError, Evaluator, Program};
use serde::{Serialize, Serializer};

use crate::failure::Failure;
use crate::options::Context;
use crate::output::{self, Report, printable};

#[derive(clap::Args)]
#[command(
    after_help = "Example: phalanx eval \"hp < 30 && mood == 'calm'\" --set hp=12.5 --set \"mood='calm'\""
)]
pub struct Args {
    /// An expression, or statements separated by `;`. It may start with `-`
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    expression: String,
    /// Give a variable a value: 12, -2.5, 0x1F, true or 'text'
    #[arg(long, value_name = "NAME=VALUE", value_parser = split_setting)]
    set: Vec<(String, String)>,
    /// The seed of `random`
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let mut variables = BTreeMap::new();
    for (name, text) in &args.set {
        let value =
            literal(text).map_err(|why| Failure::input(format!("--set {name}={text}: {why}")))?;
        variables.insert(name, value);
    }
    let mut board = Blackboard::new();
    board.set_seed(args.seed);
    for (name, value) in &variables {
        board.add_dynamic(name, value.ty(), Some(value), VariableOptions::default())?;
    }
    let agent = board.spawn();

    let program =
        Program::compile(&args.expression, &mut board).map_err(Failure::input_in_lines)?;
    match Evaluator::new().eval(&program, &mut board, agent) {
        Err(EvalError::Fault(fault)) => Err(Failure::input_in_lines(program.explain(&fault))),
        value => output::print(&Bare::new(value?), context),
    }
}

/// What the text is, if it is one expression.
fn parse_one(text: &str) -> Result<Option<ExprKind>, String> {
    let script = Script::parse(text).map_err(|error| error.message().to_owned())?;
    Ok(if let [only] = script.statements() { Some(only.kind().clone()) } else { None })
}

fn split_setting(setting: &str) -> Result<(String, String), String> {
    let (name, value) = setting.split_once('=').ok_or("expected NAME=VALUE")?;
    match parse_one(name) {
        Ok(Some(ExprKind::Name(name))) => Ok((name.trim_start_matches('@').into(), value.into())),
        _ => Err(format!("`{}` is not a name that a script can use", printable(name))),
    }
}

/// Reads a literal. A number may have a sign, and an integer stays one under it.
fn literal(text: &str) -> Result<Value, String> {
    let text = text.trim();
    let (sign, unsigned) = text.split_at(usize::from(text.starts_with(['-', '+'])));
    let kind = if unsigned.is_empty() { None } else { parse_one(unsigned)? };
    match (sign, kind) {
        ("-", Some(ExprKind::Integer(integer))) => Ok(Value::Integer(-integer)),
        ("-", Some(ExprKind::Real(real))) => Ok(Value::Real(-real)),
        (_, Some(ExprKind::Integer(integer))) => Ok(Value::Integer(integer)),
        (_, Some(ExprKind::Real(real))) => Ok(Value::Real(real)),
        ("", Some(ExprKind::Bool(flag))) => Ok(Value::Bool(flag)),
        ("", Some(ExprKind::Text(text))) => {
            Text::new(&text).map(Value::Text).map_err(|error| error.to_string())
        }
        _ => {
            Err("expected a number, `true`, `false`, or a string in quotes that the shell leaves \
                  alone, as in --set \"name='text'\""
                .to_owned())
        }
    }
}

/// A value as it is printed: truth values are 1 and 0, and zero has no sign.
struct Bare(Value);

impl Bare {
    fn new(value: Value) -> Self {
        Self(match value {
            Value::Bool(flag) => Value::Integer(flag.into()),
            Value::Real(0.0) => Value::Integer(0),
            other => other,
        })
    }
}

impl Serialize for Bare {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (&self.0, self.0.as_integer()) {
            (_, Some(whole)) => whole.serialize(serializer),
            (Value::Real(real), _) if real.is_finite() => real.serialize(serializer),
            // JSON has no infinity or NaN, so they are strings.
            (Value::Real(_) | Value::Text(_), _) => serializer.collect_str(&self.0),
            (vector, _) => serializer.collect_seq(vector.components().iter().map(|component| {
                // By way of its shortest text, so that 0.1 does not become 0.10000000149011612.
                Self(Value::Real(component.to_string().parse().unwrap_or(f64::NAN)))
            })),
        }
    }
}

impl Report for Bare {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.0.to_string().split('\n').try_for_each(|line| {
            writeln!(out, "{}", line.split('\t').map(printable).collect::<Vec<_>>().join("\t"))
        })
    }
}
