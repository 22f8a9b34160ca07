//! One block's e-graph for Graphviz.
//!
//! A class is a cluster of its nodes and its slots. A slot has the colour of its location, and those of
//! the cover are bold, name their instructions, and point at their operands.

use crate::select::ssa::ValueId;
use dot_writer::{Attributes, DotWriter, Scope};

use super::Choice;
use crate::rules::term::{ClassId, Graph, Node, Op, sign_extend};
use crate::select::emit::Selected;
use crate::select::extract::{CandidateId, Slot};
use crate::select::pipeline::Solved;
use crate::select::ssa::BlockId;
use crate::select::tile::BlockTiling;

/// Light enough for black text, and told apart by most colour-blind readers.
const COLOURS: [&str; 10] = [
    "#dddddd", "#99ddff", "#eedd88", "#ee8866", "#ffaabb", "#44bb99", "#bbcc33", "#77aadd", "#ccbbee",
    "#aaaa00",
];
const FAINT: &str = "#999999";

struct Drawing<'s> {
    selected: Selected<'s>,
    block: BlockId,
    tiling: &'s BlockTiling,
    /// By class: the slots that something can fill.
    slots: Vec<Vec<Slot>>,
}

pub fn draw(Solved { selected, body, stats, .. }: Solved<'_, '_>, block: BlockId) -> String {
    let tiling = &selected.linked.blocks[block.index()];
    let mut slots = vec![Vec::new(); tiling.graph.class_count()];
    for (local, key) in (0..).zip(&tiling.slots) {
        let slot = selected.linked.slot(block, local);
        let is_possible = key.location.is_some() && selected.cover.choices[slot] != CandidateId::NONE;
        slots[usize::from(key.class)]
            .extend((is_possible || selected.cover.use_counts[slot] > 0).then_some(slot));
    }
    let drawing = Drawing { selected, block, tiling, slots };
    let title = format!("{}, {}", stats.name, body.blocks[block].label);
    let key = "A frame is a class, an oval a node, and a box a location. The chosen cover is bold.";
    let mut bytes = Vec::new();
    {
        let mut writer = DotWriter::from(&mut bytes);
        let mut graph = writer.digraph();
        graph
            .set_label(&format!("{}\\n{key}", escape(&title)))
            .set("labelloc", "t", false)
            .set_font("Helvetica");
        graph.node_attributes().set_font("Helvetica").set_font_size(11.0).set("height", "0.3", false);
        drawing.classes().for_each(|class| drawing.draw_class(class, &mut graph));
        drawing.classes().for_each(|class| drawing.draw_edges(class, &mut graph));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// dot-writer quotes a label and escapes nothing, and Graphviz reads backslashes and entities in one.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
}

impl Drawing<'_> {
    fn classes(&self) -> impl Iterator<Item = ClassId> {
        (0..self.slots.len()).map(ClassId::from).filter(|&class| self.inline_text(class).is_none())
    }

    fn is_live(&self, slot: Slot) -> bool {
        self.selected.cover.use_counts[slot] > 0
    }

    /// A constant, an access or a symbol that needs no register is written in the nodes that use it.
    fn inline_text(&self, class: ClassId) -> Option<String> {
        let is_held = self.slots[usize::from(class)].iter().any(|&slot| self.is_live(slot));
        match self.tiling.graph.nodes(class) {
            [node] if !is_held && [Op::CONST, Op::ACCESS, Op::SYMBOL].contains(&node.op) => {
                Some(self.leaf(node))
            }
            _ => None,
        }
    }

    fn leaf(&self, node: &Node) -> String {
        match node.op {
            Op::CONST => match sign_extend(node.payload(), node.width) {
                small @ -9999..=9999 => small.to_string(),
                _ => format!("{:#x}", node.payload()),
            },
            Op::SYMBOL => self.selected.function.symbols[node.payload() as usize].to_string(),
            Op::ACCESS => "mem".into(),
            Op::INPUT => {
                let value = &self.selected.function[ValueId::from(node.payload() as u32 as usize)];
                let kind = if value.block == Some(self.block) { "input" } else { "live-in" };
                format!("{kind}, line {}", value.line)
            }
            _ => self.selected.tables.operators[node.op].name.clone(),
        }
    }

    fn draw_class(&self, class: ClassId, graph: &mut Scope<'_, '_>) {
        let (tables, facts) = (self.selected.tables, self.tiling.graph.facts(class));
        let mut cluster = graph.cluster();
        let is_uniform = facts.uniform && tables.locations.iter().any(|location| location.uniform);
        let label = match facts.width {
            0 => format!("c{class}: effect"),
            width => format!("c{class}: {width}-bit{}", if is_uniform { ", uniform" } else { "" }),
        };
        cluster.set_label(&label).set_font_size(10.0).set("style", "rounded", true).set("color", FAINT, true);
        for (index, node) in self.tiling.graph.nodes(class).iter().enumerate() {
            let operands =
                node.args().iter().map(|&arg| self.inline_text(arg).unwrap_or_else(|| format!("c{arg}")));
            let label = [self.leaf(node)].into_iter().chain(operands).collect::<Vec<_>>().join(" ");
            cluster.node_named(format!("n{class}_{index}")).set_label(&escape(&label));
        }
        for &slot in &self.slots[usize::from(class)] {
            let choice = Choice::of(self.selected, slot);
            let colour =
                COLOURS[choice.key.location.map_or(0, |location| usize::from(location.0)) % COLOURS.len()];
            let mut node = cluster.node_named(format!("s{}", slot.0));
            node.set("shape", "box", false).set("fillcolor", colour, true).set("style", "filled", true);
            let location = escape(choice.location_name());
            if self.is_live(slot) {
                let label = format!("{location}: {}\\ncost {}", escape(&choice.describe()), choice.cost());
                node.set_label(&label).set_pen_width(2.5).set_font("Helvetica-Bold");
            } else {
                node.set_label(&location).set("color", FAINT, true).set("width", "0.3", false);
            }
        }
    }

    fn draw_edges(&self, class: ClassId, graph: &mut Scope<'_, '_>) {
        for (index, node) in self.tiling.graph.nodes(class).iter().enumerate() {
            for &arg in node.args().iter().filter(|&&arg| self.inline_text(arg).is_none()) {
                graph
                    .edge(format!("n{class}_{index}"), format!("n{arg}_0"))
                    .attributes()
                    .set("color", FAINT, true);
            }
        }
        for &slot in self.slots[usize::from(class)].iter().filter(|&&slot| self.is_live(slot)) {
            let operands = Choice::of(self.selected, slot).operands().iter();
            for operand in operands.filter(|&&operand| Choice::of(self.selected, operand).block == self.block)
            {
                graph.edge(format!("s{}", slot.0), format!("s{}", operand.0)).attributes().set_pen_width(2.5);
            }
        }
    }
}
