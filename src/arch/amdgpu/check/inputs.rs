//! Chooses the arguments, the memory and the shape of each trial.

use fastrand::Rng;

use super::literal::format_of;
use super::{Argument, Launcher, Signature};
use crate::arch::amdgpu::launch::{
    CONSTANT, FLAT, GLOBAL, LOCAL, Launch, PRIVATE, PRIVATE_BASE, SHARED_BASE,
};
use crate::arch::amdgpu::wave::Resource;
use crate::llvm::mir::Leaf;
use crate::machine::float_bits;
use crate::rules::term::{Width, mask};
use crate::verify::execute::{Denormals, Fill, Memory, Place};

/// Interpreter steps that one wave may take, and more for each step that the function has; a loop over a random count
/// would never end.
const FUEL: u64 = 20_000;
const FUEL_PER_STEP: u64 = 20;
/// A large function gets this, and twice its steps.
const LOOP_FUEL: u64 = 150_000;
/// The trials take these in turn. Tame values come first, since they get through a kernel's bounds checks.
const STYLES: [(Style, Fill); 6] = [
    (Style::Tame, Fill::Floats),
    (Style::Mixed, Fill::Mixed),
    (Style::Edges, Fill::Noise),
    (Style::Small, Fill::Counts),
    (Style::Noise, Fill::Noise),
    (Style::Tiny, Fill::Floats),
];
const PROBE_FILLS: [Fill; 8] = [
    Fill::Floats,
    Fill::Floats,
    Fill::Noise,
    Fill::Noise,
    Fill::Counts,
    Fill::Sizes,
    Fill::Mixed,
    Fill::Zero,
];

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// Sizes a little above those of a work-group, and floats near 1.
    Tame,
    /// Counts from 0 up, and floats of everyday size.
    Small,
    /// Indices into a very short array, and floats from 0 to 1.
    Tiny,
    /// The ends of each range, and the function's own constants.
    Edges,
    Noise,
    Mixed,
    /// Tame, but some numbers are small or the function's own constants, as switches and modes are.
    Switches,
    /// Round sizes, as tensors have, and many that are 1.
    Sizes,
    /// Sizes that are large and not round, and floats of either sign.
    Uneven,
    /// Every integer is this one.
    Size(u128),
}

#[derive(Clone)]
pub struct Inputs {
    pub launch: Launch,
    pub memory: Memory,
    /// For each argument, for each lane, for each leaf.
    pub values: Vec<Vec<Vec<u128>>>,
}

pub struct InputGenerator<'g> {
    launcher: &'g Launcher<'g>,
    signature: &'g Signature,
    constants: Vec<u128>,
    fuel: u64,
    /// Whether an argument that is not declared as a float may be read as one.
    may_hide_floats: bool,
    has_halves: bool,
}

impl<'g> InputGenerator<'g> {
    pub fn new(launcher: &'g Launcher<'g>, signature: &'g Signature, steps: usize) -> Self {
        let instrs = launcher.source().body.instrs();
        let fuel = FUEL + (FUEL_PER_STEP * steps as u64).min(LOOP_FUEL + 2 * steps as u64);
        let is_float = |opcode: &str| {
            opcode.starts_with("G_F") && !opcode.starts_with("G_FSH") || opcode.starts_with("G_INTRINSIC")
        };
        let mut leaves = signature.arguments.iter().flat_map(|argument| &argument.leaves);
        let may_hide_floats = !launcher.convention.is_kernel
            && instrs.clone().any(|instr| is_float(instr.opcode))
            && !leaves.any(|(leaf, _)| leaf.is_float());
        let literals = instrs
            .filter(|instr| instr.opcode.ends_with("CONSTANT"))
            .filter_map(|instr| instr.uses().first());
        let constants =
            literals.filter_map(|literal| float_bits(literal.literal()).or(literal.integer_bits())).collect();
        let mut types = launcher.source().body.register_types.iter().flatten();
        let has_halves = types.any(|ty| ty.element_bits(|_| None) == Some(16));
        Self { launcher, signature, constants, fuel, may_hide_floats, has_halves }
    }

    pub fn inputs(&self, seed: u64, trial: u32) -> Inputs {
        self.in_style(seed, trial, STYLES[trial as usize % STYLES.len()])
    }

    /// Fresh inputs for a kernel, to start a search from.
    pub fn probe(&self, random: &mut Rng) -> Inputs {
        let style = [Style::Switches, Style::Sizes, Style::Uneven, Style::Size(1 << random.u8(..12))]
            [random.usize(..4)];
        let fill = PROBE_FILLS[random.usize(..PROBE_FILLS.len())];
        let mut inputs = self.in_style(random.u64(..), 0, (style, fill));
        for (argument, lanes) in self.signature.arguments.iter().zip(&mut inputs.values) {
            if argument.is_optional
                && matches!(argument.leaves[..], [(Leaf::Pointer(FLAT | GLOBAL), _)])
                && random.u8(..3) == 0
            {
                lanes[0][0] = 0;
                argument.pass(lanes, &mut inputs.launch, &mut inputs.memory);
            }
        }
        inputs
    }

    /// A kernel's `inputs`, with other values for a few arguments, or with other memory or another shape.
    pub fn mutated(&self, inputs: &Inputs, random: &mut Rng) -> Inputs {
        let mut inputs = inputs.clone();
        match random.u8(..8) {
            0 => inputs
                .memory
                .refill(random.u64(..), self.suited(PROBE_FILLS[random.usize(..PROBE_FILLS.len())])),
            1 | 2 => self.choose_shape(&mut inputs.launch, random),
            _ => {
                let arguments = self.signature.arguments.iter().enumerate();
                let leaves: Vec<_> = arguments
                    .flat_map(|(position, argument)| {
                        (0..argument.leaves.len()).map(move |leaf| (position, leaf))
                    })
                    .collect();
                for _ in 0..=random.usize(..=leaves.len() / 4) {
                    let Some(&(position, index)) = random.choice(&leaves) else { break };
                    let (argument, lanes) =
                        (&self.signature.arguments[position], &mut inputs.values[position]);
                    lanes[0][index] = match argument.leaves[index].0 {
                        Leaf::Pointer(FLAT | GLOBAL) if argument.is_optional && random.bool() => 0,
                        Leaf::Pointer(_) => continue,
                        leaf => {
                            let style = [Style::Switches, Style::Sizes, Style::Uneven][random.usize(..3)];
                            within_range(argument, self.number(leaf, style, random), leaf.bits() as Width)
                        }
                    };
                    argument.pass(lanes, &mut inputs.launch, &mut inputs.memory);
                }
            }
        }
        inputs
    }

    fn suited(&self, fill: Fill) -> Fill {
        if fill == Fill::Floats && self.has_halves { Fill::Halves } else { fill }
    }

    fn choose_shape(&self, launch: &mut Launch, random: &mut Rng) {
        let convention = &self.launcher.convention;
        (launch.grid, launch.block) = convention.typical_launch(self.launcher.source(), random);
        // Small sizes leave work for the first group only, so that is often among them.
        let count: u32 = launch.grid.iter().product();
        let groups = [random.bool().then_some(0), Some(random.u32(..count))];
        launch.only_groups = Some(groups.into_iter().flatten().collect());
        launch.fuel =
            self.fuel * u64::from(launch.block.iter().product::<u32>().div_ceil(convention.lanes as u32));
    }

    fn in_style(&self, seed: u64, trial: u32, (style, fill): (Style, Fill)) -> Inputs {
        let (convention, random) = (
            &self.launcher.convention,
            &mut Rng::with_seed(crate::verify::execute::noise(seed, trial.into())),
        );
        let mut memory = Memory::new(random.u64(..), self.suited(fill));
        let mut launch = Launch { has_host_data: true, ..Launch::one_wave(convention.lanes, random.u64(..)) };
        self.choose_shape(&mut launch, random);
        let items = launch.block.iter().product::<u32>().min(convention.lanes as u32);
        launch.exec = match trial % 4 {
            1 => random.u64(..) | 1 << random.u32(..items),
            // Leave lane 0 inactive, to catch code that reads it in place of the first active lane.
            3 if items > 1 => (random.u64(..) & random.u64(..) | 1 << random.u32(1..items)) & !1,
            _ => u64::MAX,
        };
        // EXEC repeats after 4 trials and the style after 6, so a period of 5 meets each of them.
        launch.denormals = if matches!(trial % 5, 2 | 4) { Denormals::FLUSHED } else { Denormals::KEPT };
        let shares_buffers = style == Style::Mixed && random.bool();
        let mut values: Vec<Vec<Vec<u128>>> = Vec::new();
        let mut buffers = 0;
        let has_corners = style == Style::Edges && (trial as usize / STYLES.len()) % 2 == 1;
        for (position, argument) in self.signature.arguments.iter().enumerate() {
            let mut lanes = vec![Vec::new(); if argument.is_uniform { 1 } else { convention.lanes }];
            for (index, &(leaf, _)) in argument.leaves.iter().enumerate() {
                buffers += u64::from(matches!(leaf, Leaf::Pointer(_)));
                let buffer = if shares_buffers && !argument.has("noalias") { 0 } else { buffers };
                for (lane, leaves) in lanes.iter_mut().enumerate() {
                    let earlier = || values.last()?.get(lane)?.get(index).copied();
                    let value = match (
                        leaf,
                        earlier().filter(|_| {
                            !matches!(style, Style::Tame | Style::Size(_)) && random.u8(..10) == 0
                        }),
                    ) {
                        // A buffer resource is four words, and no address.
                        (Leaf::Pointer(_), _) if leaf.bits() > 64 => {
                            Resource::raw(pointer(GLOBAL, buffer, 0, style, random), 4 << random.u8(3..10))
                        }
                        // The host has no pointer into LDS or scratch memory to give to a kernel.
                        (Leaf::Pointer(FLAT), _) if convention.is_kernel => {
                            pointer(GLOBAL, buffer, 0, style, random).into()
                        }
                        (Leaf::Pointer(space), _) => {
                            pointer(space, buffer, lane as u64, style, random).into()
                        }
                        (Leaf::Integer(bits), _) if has_corners && !argument.is_uniform => {
                            corner(bits as Width, lane, position)
                        }
                        // Equal and neighbouring operands are edges too.
                        (_, Some(earlier)) => nudged(earlier, random),
                        _ => self.number(leaf, style, random),
                    };
                    leaves.push(within_range(argument, value, leaf.bits() as Width));
                }
            }
            if matches!(argument.leaves[..], [(Leaf::Pointer(CONSTANT), _)])
                && (matches!(style, Style::Tame | Style::Switches) || random.u8(..4) > 0)
            {
                lanes.iter().for_each(|leaves| describe_image(leaves[0] as u64, &mut memory, random));
            }
            argument.pass(&lanes, &mut launch, &mut memory);
            values.push(lanes);
        }
        Inputs { launch, memory, values }
    }

    fn number(&self, leaf: Leaf, mut style: Style, random: &mut Rng) -> u128 {
        if style == Style::Mixed {
            style = [Style::Tame, Style::Small, Style::Edges, Style::Noise][random.usize(..4)];
        }
        if style == Style::Switches {
            style =
                [Style::Tame, Style::Tame, Style::Tame, Style::Tiny, Style::Tiny, Style::Small, Style::Edges]
                    [random.usize(..7)];
        }
        let width = leaf.bits() as Width;
        if style == Style::Edges
            && random.u8(..3) == 0
            && let Some(&constant) = random.choice(&self.constants)
        {
            return nudged(constant, random);
        }
        let is_float = leaf.is_float() || self.may_hide_floats && random.bool();
        let Some(format) = format_of(leaf).filter(|_| is_float) else {
            return match style {
                Style::Tame => random.u128(6..14),
                Style::Size(size) => size,
                Style::Uneven => 2 + (random.u128(..8192) >> random.u8(..9)),
                Style::Sizes if random.u8(..3) == 0 => 1,
                Style::Sizes => random.u128(1..4) << random.u8(4..12),
                Style::Tiny => random.u128(..4),
                Style::Small => random.u128(..40) >> random.u8(..5),
                Style::Edges => {
                    let power =
                        [0, 1 << (width - 1), 1 << random.u16(..width), 1 << (random.u16(..width) & !7)];
                    let edge = nudged(power[random.usize(..4)], random);
                    if random.u8(..4) == 0 { edge.wrapping_neg() } else { edge }
                }
                _ if random.bool() => random.u128(..),
                _ => (random.i128(..) >> (128 - random.u16(1..=width))) as u128,
            };
        };
        let magnitude = match style {
            Style::Tame | Style::Sizes | Style::Size(_) => return format.round(0.1 + 2.0 * random.f64()),
            Style::Tiny => return format.round(random.f64()),
            Style::Small if random.bool() => format.round(f64::from(random.u8(..20)) / 2.0),
            Style::Small | Style::Uneven => format.round(random.f64() * f64::from(1 << random.u8(..10))),
            Style::Edges => {
                let powers =
                    format.round(2f64.powi([7, 8, 15, 16, 23, 24, 31, 32, 52, 63, 64][random.usize(..11)]));
                let least_normal = 1 << format.fraction_bits;
                let edges = [
                    0,
                    0,
                    format.infinity(),
                    format.infinity(),
                    format.nan(),
                    least_normal,
                    format.round(1.0),
                    format.round(0.5),
                    powers,
                ];
                nudged(edges[random.usize(..edges.len())], random)
            }
            _ => random.u128(..),
        };
        magnitude ^ if random.bool() { format.sign() } else { 0 }
    }
}

/// Constant memory often starts with a descriptor. Small multiples of 16 serve as its sizes, and a pair
/// of them as an aligned pointer.
fn describe_image(address: u64, memory: &mut Memory, random: &mut Rng) {
    let words: Vec<u8> = (0..6).flat_map(|_| (16 * random.u32(1..5)).to_le_bytes()).collect();
    memory.preset(Place::global(address), &words);
}

/// The first 25 lanes give two neighbouring arguments every pair of 0, 1, -1 and the ends of the signed range.
fn corner(width: Width, lane: usize, position: usize) -> u128 {
    let least = 1 << (width - 1);
    let corners = [0, 1, u128::MAX, least, least - 1];
    corners[if position.is_multiple_of(2) { lane } else { lane / corners.len() } % corners.len()]
}

fn nudged(value: u128, random: &mut Rng) -> u128 {
    value.wrapping_add_signed([0, 0, 1, -1][random.usize(..4)])
}

fn within_range(argument: &Argument, value: u128, width: Width) -> u128 {
    let allowed = argument
        .range()
        .and_then(|(start, count)| Some(start.wrapping_add(value.checked_rem(count & mask(width))?)));
    allowed.unwrap_or(value) & mask(width)
}

/// Each buffer is far from the others, and a global one starts just below a carry into the high word.
fn pointer(space: u8, buffer: u64, lane: u64, style: Style, random: &mut Rng) -> u64 {
    let lane = if style == Style::Edges { lane / 4 } else { lane };
    let (local, private) = (0x8000 + buffer % 16 * 0x2000 + lane * 0x80, 0x1000 + buffer % 16 * 0x400);
    match (space, random.u8(..4)) {
        (LOCAL, _) => local,
        (PRIVATE, _) => private,
        (FLAT, 0) => SHARED_BASE + local,
        (FLAT, 1) => PRIVATE_BASE + private,
        _ => ((buffer + 1) << 40) + 0xffff_ff00 + lane * 0x200,
    }
}
