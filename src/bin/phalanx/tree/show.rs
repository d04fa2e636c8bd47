//! `phalanx tree show`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use phalanx::behavior::{Node, NodeRef};
use serde::{Serialize, Serializer};

use crate::drawing::{Format, dot_text, mermaid_text};
use crate::failure::Failure;
use crate::options::Context;
use crate::output::{self, Report, printable};

#[derive(clap::Args)]
pub struct Args {
    /// A BehaviorTree.CPP file, or a Groot2 project
    file: PathBuf,
    /// How to draw the trees
    #[arg(long, value_enum, ignore_case = true, default_value = "outline")]
    format: Format,
    /// Draw only the tree with this id
    #[arg(long, value_name = "ID")]
    tree: Option<String>,
}

#[derive(Serialize)]
struct Drawing<'a> {
    #[serde(skip)]
    format: Format,
    trees: Vec<Tree<'a>>,
}

#[derive(Serialize)]
struct Tree<'a> {
    id: &'a str,
    main: bool,
    /// Depth first.
    nodes: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    /// An index into the tree's nodes.
    parent: Option<usize>,
    #[serde(rename = "attributes", serialize_with = "attributes")]
    node: NodeRef<'a>,
}

fn attributes<S: Serializer>(node: &NodeRef, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(node.attributes())
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let files = super::load(&args.file)?;
    let set = files.trees();
    super::print_diagnostics(&phalanx::world::AnimationNode::check(set));
    let wanted = set.trees().filter(|(id, _)| args.tree.as_deref().is_none_or(|tree| tree == *id));
    let mut trees: Vec<_> = wanted
        .map(|(id, root)| Tree { id, main: set.main() == Some(id), nodes: rows(root) })
        .collect();
    if let (Some(id), []) = (&args.tree, &trees[..]) {
        let known: Vec<_> = set.trees().map(|(id, _)| id).collect();
        return Err(Failure::input(format!("no tree is `{id}`; there are [{}]", known.join(", "))));
    }
    let own = |tree: &Tree| {
        tree.nodes[0].node.location().map(|location| location.file())
            == files.documents().last().map(|document| document.name())
    };
    trees.sort_by_key(|tree| (!tree.main, !own(tree)));
    output::print(&Drawing { format: args.format, trees }, context)
}

fn rows(root: &Node) -> Vec<Row<'_>> {
    // Each ancestor's index, and the index after its last descendant.
    let mut path: Vec<(usize, usize)> = Vec::new();
    let rows = root.as_ref().descendants().enumerate().map(|(index, node)| {
        while path.pop_if(|(_, end)| *end == index).is_some() {}
        let parent = path.last().map(|&(parent, _)| parent);
        path.push((index, index + node.descendants().len()));
        Row { id: node.id(), parent, node }
    });
    rows.collect()
}

impl Report for Drawing<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        match self.format {
            Format::Outline => self.outline(out),
            Format::Dot => self.dot(out),
            Format::Mermaid => self.mermaid(out),
        }
    }
}

impl Drawing<'_> {
    fn outline(&self, out: &mut dyn Write) -> io::Result<()> {
        for (number, tree) in self.trees.iter().enumerate() {
            let (gap, main) =
                (if number == 0 { "" } else { "\n" }, if tree.main { " (main)" } else { "" });
            writeln!(out, "{gap}{}{main}", printable(tree.id))?;
            let last_child: BTreeMap<_, _> =
                tree.nodes.iter().map(|row| row.parent).zip(0..).collect();
            // Each ancestor, and the margin that it gives to those below it.
            let mut path: Vec<(usize, &str)> = Vec::new();
            for (index, row) in tree.nodes.iter().enumerate() {
                while path.pop_if(|(ancestor, _)| Some(*ancestor) != row.parent).is_some() {}
                let margin: String = path.iter().map(|&(_, margin)| margin).collect();
                let is_last = last_child[&row.parent] == index;
                let label: Vec<_> = row.label().collect();
                writeln!(
                    out,
                    "{margin}{} {}",
                    if is_last { "└─" } else { "├─" },
                    label.join("  ")
                )?;
                path.push((index, if is_last { "   " } else { "│  " }));
            }
        }
        Ok(())
    }

    fn dot(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "digraph trees {{")?;
        writeln!(
            out,
            "  graph [ordering=out, nodesep=0.15, labeljust=l, color=gray70, fontname=Helvetica];"
        )?;
        writeln!(out, "  node [shape=box, style=filled, fontname=Helvetica, fontsize=11];")?;
        for (t, tree) in self.trees.iter().enumerate() {
            writeln!(
                out,
                "  subgraph cluster_{t} {{\n    label=\"{}\";",
                dot_text(printable(tree.id))
            )?;
            for (n, row) in tree.nodes.iter().enumerate() {
                let label: String = row.label().map(|line| dot_text(line) + "\\l").collect();
                let style = match row.shape() {
                    Shape::Leaf => r##"fillcolor="#f4f4f4", style="filled,rounded""##,
                    Shape::Branch => r##"fillcolor="#dbe9f6""##,
                    Shape::Call => r##"fillcolor="#fdebc8", peripheries=2"##,
                };
                writeln!(out, "    t{t}n{n} [label=\"{label}\", {style}];")?;
                if let Some(parent) = row.parent {
                    writeln!(out, "    t{t}n{parent} -> t{t}n{n};")?;
                }
            }
            writeln!(out, "  }}")?;
        }
        writeln!(out, "}}")
    }

    fn mermaid(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "flowchart TB")?;
        for (t, tree) in self.trees.iter().enumerate() {
            writeln!(
                out,
                "  subgraph t{t} [\"{}\"]\n    direction TB",
                mermaid_text(printable(tree.id))
            )?;
            // Mermaid may draw children in any order, so their edges are numbered.
            let mut children = vec![0; tree.nodes.len()];
            for (n, row) in tree.nodes.iter().enumerate() {
                let label: Vec<_> = row.label().map(mermaid_text).collect();
                let (open, close) = match row.shape() {
                    Shape::Leaf => ("(", ")"),
                    Shape::Branch => ("[", "]"),
                    Shape::Call => ("[[", "]]"),
                };
                let edge = row.parent.map_or(String::new(), |parent| {
                    children[parent] += 1;
                    format!("t{t}n{parent} -->|{}| ", children[parent])
                });
                writeln!(out, "    {edge}t{t}n{n}{open}\"{}\"{close}", label.join("<br>"))?;
            }
            writeln!(out, "  end")?;
        }
        Ok(())
    }
}

enum Shape {
    Leaf,
    Branch,
    Call,
}

impl Row<'_> {
    fn shape(&self) -> Shape {
        match self.node.children().next() {
            Some(_) => Shape::Branch,
            None if self.id == "SubTree" => Shape::Call,
            None => Shape::Leaf,
        }
    }

    /// Its type, then each attribute. All are printable, and one line each.
    fn label(&self) -> impl Iterator<Item = String> {
        let attributes = self.node.attributes().map(|(name, value)| {
            let lines: Vec<_> = value.split('\n').collect();
            let joined = || lines.iter().map(|line| line.trim()).collect::<Vec<_>>().join(" ");
            format!("{name}=\"{}\"", if lines.len() == 1 { value.to_owned() } else { joined() })
        });
        std::iter::once(self.id.to_owned()).chain(attributes).map(|part| printable(&part))
    }
}
