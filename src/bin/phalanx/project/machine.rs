//! `phalanx machine`.

use std::io::{self, Write};
use std::path::PathBuf;

use phalanx::animation::Wrap;
use phalanx::behavior::Severity;
use phalanx::controller::{MachineDef, StateDef, TransitionDef};
use serde::Serialize;

use crate::drawing::{Format, dot_text, mermaid_text};
use crate::failure::Failure;
use crate::options::Context;
use crate::output::{self, Report, printable};
use crate::tree::{count, failure_of, print_diagnostics};

#[derive(clap::Args)]
pub struct Args {
    /// A character file, a scenario or a baked file
    file: PathBuf,
    /// How to draw the machines
    #[arg(long, value_enum, ignore_case = true, default_value = "outline")]
    format: Format,
}

#[derive(Serialize)]
struct Drawing {
    #[serde(skip)]
    format: Format,
    machines: Vec<Machine>,
}

#[derive(Serialize)]
struct Machine {
    kind: String,
    layer: String,
    /// A character starts in the first.
    states: Vec<State>,
    /// In the order in which they are tried.
    transitions: Vec<Transition>,
}

#[derive(Serialize)]
struct State {
    name: String,
    plays: String,
}

#[derive(Serialize)]
struct Transition {
    /// Indices of states. With no `from` it leaves any.
    from: Option<usize>,
    to: usize,
    terms: Vec<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let (project, mut machines) = (super::load(&args.file, context)?, Vec::new());
    let diagnostics = project.check();
    print_diagnostics(&diagnostics);
    if count(&diagnostics, Severity::Error) > 0 {
        return Err(failure_of(&diagnostics));
    }
    for kind in project.kinds() {
        machines.extend(
            kind.controller().machines.into_iter().map(|def| Machine::new(kind.name(), def)),
        );
    }
    output::print(&Drawing { format: args.format, machines }, context)
}

impl Machine {
    fn new(kind: &str, mut def: MachineDef) -> Self {
        def.transitions.sort_by_key(|it| std::cmp::Reverse(it.priority));
        let (index, mut transitions) =
            (|name: &String| def.states.iter().position(|it| it.name == *name), Vec::new());
        for (own, to) in def.transitions.iter().filter_map(|it| Some((it, index(&it.to)?))) {
            let sources = own.from.iter().map(index).chain(own.from.is_empty().then_some(None));
            transitions.extend(sources.map(|from| Transition { from, to, terms: terms(own) }));
        }
        let states =
            def.states.iter().map(|it| State { name: it.name.clone(), plays: plays(it) }).collect();
        Self { kind: kind.to_owned(), layer: def.layer, states, transitions }
    }

    fn title(&self) -> String {
        printable(&format!("{}: {}", self.kind, self.layer))
    }

    /// The lines of each box: the states', and last that of any state, if a transition leaves it.
    fn boxes(&self) -> impl Iterator<Item = Vec<String>> {
        let any = self
            .transitions
            .iter()
            .any(|it| it.from.is_none())
            .then(|| vec!["any state".to_owned()]);
        let start = |at| if at == 0 { " (start)" } else { "" };
        let own = move |(at, it): (usize, &State)| {
            vec![printable(&it.name) + start(at), printable(&it.plays)]
        };
        self.states.iter().enumerate().map(own).chain(any)
    }

    /// Each transition's two boxes, and its lines.
    fn arrows(&self) -> impl Iterator<Item = (usize, usize, impl Iterator<Item = String>)> {
        self.transitions.iter().map(|it| {
            (it.from.unwrap_or(self.states.len()), it.to, it.terms.iter().map(|it| printable(it)))
        })
    }
}

fn plays(state: &StateDef) -> String {
    let how = match state.wrap {
        _ if state.clips.is_empty() => return "plays nothing".to_owned(),
        Wrap::Loop => "loops",
        Wrap::Clamp => "plays once",
        _ => "plays to and fro",
    };
    let speed =
        if state.speed == 1.0 { String::new() } else { format!(" at speed {}", state.speed) };
    format!("{how} {}{speed}", state.clips.join(" or "))
}

fn terms(it: &TransitionDef) -> Vec<String> {
    let all = [
        it.trigger.as_ref().map(|name| format!("on {name}")),
        it.condition
            .as_ref()
            .map(|text| format!("when {}", Vec::from_iter(text.split_whitespace()).join(" "))),
        it.exit_time.map(|part| format!("after {part}")),
        Some(format!("fade {}", it.fade)),
        (it.priority != 0).then(|| format!("priority {}", it.priority)),
        it.interrupts.then(|| "interrupts".to_owned()),
        it.keeps_phase.then(|| "keeps the phase".to_owned()),
    ];
    all.into_iter().flatten().collect()
}

impl Report for Drawing {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        match self.format {
            Format::Outline => self.outline(out),
            Format::Dot => self.dot(out),
            Format::Mermaid => self.mermaid(out),
        }
    }
}

impl Drawing {
    fn outline(&self, out: &mut dyn Write) -> io::Result<()> {
        for (number, machine) in self.machines.iter().enumerate() {
            writeln!(out, "{}{}", if number == 0 { "" } else { "\n" }, machine.title())?;
            let last = machine.boxes().count() - 1;
            for (at, lines) in machine.boxes().enumerate() {
                let (branch, margin) =
                    if at == last { ("└─", "   ") } else { ("├─", "│  ") };
                writeln!(out, "{branch} {}", lines.join("  "))?;
                for (_, to, terms) in machine.arrows().filter(|it| it.0 == at) {
                    writeln!(
                        out,
                        "{margin}→ {}  {}",
                        printable(&machine.states[to].name),
                        Vec::from_iter(terms).join(", ")
                    )?;
                }
            }
        }
        Ok(())
    }

    fn dot(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(
            out,
            "digraph machines {{\n  graph [rankdir=LR, labeljust=l, color=gray70, fontname=Helvetica];"
        )?;
        writeln!(
            out,
            r##"  node [shape=box, style="filled,rounded", fillcolor="#dbe9f6", fontname=Helvetica, fontsize=11];"##
        )?;
        writeln!(out, "  edge [fontname=Helvetica, fontsize=9];")?;
        for (m, machine) in self.machines.iter().enumerate() {
            writeln!(
                out,
                "  subgraph cluster_{m} {{\n    label=\"{}\";",
                dot_text(machine.title())
            )?;
            for (s, lines) in machine.boxes().enumerate() {
                let fill =
                    if s == machine.states.len() { r##", fillcolor="#fdebc8""## } else { "" };
                writeln!(
                    out,
                    "    m{m}s{s} [label=\"{}\"{fill}];",
                    Vec::from_iter(lines.into_iter().map(dot_text)).join("\\n")
                )?;
            }
            for (from, to, terms) in machine.arrows() {
                writeln!(
                    out,
                    "    m{m}s{from} -> m{m}s{to} [label=\"{}\"];",
                    Vec::from_iter(terms.map(dot_text)).join("\\n")
                )?;
            }
            writeln!(out, "  }}")?;
        }
        writeln!(out, "}}")
    }

    fn mermaid(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "flowchart LR")?;
        for (m, machine) in self.machines.iter().enumerate() {
            writeln!(
                out,
                "  subgraph m{m} [\"{}\"]\n    direction LR",
                mermaid_text(machine.title())
            )?;
            for (s, lines) in machine.boxes().enumerate() {
                writeln!(
                    out,
                    "    m{m}s{s}(\"{}\")",
                    Vec::from_iter(lines.into_iter().map(mermaid_text)).join("<br>")
                )?;
            }
            for (from, to, terms) in machine.arrows() {
                writeln!(
                    out,
                    "    m{m}s{from} -->|\"{}\"| m{m}s{to}",
                    Vec::from_iter(terms.map(mermaid_text)).join("<br>")
                )?;
            }
            writeln!(out, "  end")?;
        }
        Ok(())
    }
}
