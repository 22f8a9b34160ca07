//! Holds the encoder, the packet rules and the simulator to answers from outside this project.

use super::*;
use crate::arch::hlx::Word;
use crate::arch::hlx::isa::{Form, Isa, Piece, Symbol};
use crate::arch::hlx::packet::{self, Packet, Violation};
use crate::rules::lang::{self, Tables};
use crate::verify::execute::Fill;

const CORNERS: [u128; 16] = [
    0, 1, 0x7fff, 0x8000, 0x8001, 0xffff, 0xfffe, 0xff, 0xff00, 0x10, 0xfff0, 0x21, 0xffdf, 0x4000, 0xc000,
    0x1234,
];

fn tables() -> Tables {
    lang::load("hlx", "hexagonv85", &[], &[]).unwrap()
}

fn number(text: &mut &str) -> Option<i32> {
    let (digits, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '-').unwrap_or(text.len()));
    *text = rest;
    digits.parse().ok()
}

/// `text` as an instance of `form`. A pair that is written backwards gets its odd register.
fn read<'i>(form: &'i Form<'i>, mut text: &str) -> Option<Instr<'i>> {
    let mut values = smallvec::smallvec![0; form.fields.len()];
    for piece in &form.syntax {
        match *piece {
            Piece::Text(ref written) => text = text.strip_prefix(written.as_str())?,
            Piece::Field(index) => {
                let (letter, is_pair) = match form.fields[index].kind {
                    Kind::Register { file, is_pair } => (file.letter(), is_pair),
                    Kind::Immediate { .. } => ('#', false),
                };
                text = text.strip_prefix(letter)?;
                if is_pair {
                    number(&mut text)?;
                    text = text.strip_prefix(':')?;
                }
                values[index] = number(&mut text)?;
            }
        }
    }
    text.is_empty().then_some(Instr { form, values, symbol: None })
}

fn packet_of<'i>(isa: &'i Isa<'i>, text: &str) -> Vec<Instr<'i>> {
    let one = |text: &str| isa.forms.iter().find_map(|form| read(form, text.trim())).expect(text);
    text.trim_matches(['{', '}']).split(';').map(one).collect()
}

fn encode(instrs: Vec<Instr<'_>>) -> Option<Vec<u32>> {
    Packet { instrs, ends_loop: None }.encode()
}

fn hex(words: &[u32]) -> String {
    words.iter().map(|word| format!("{word:08x}")).collect::<Vec<_>>().join(" ")
}

/// The words of `text`, which must also decode to it.
fn encoded(isa: &Isa<'_>, text: &str) -> String {
    let words = encode(packet_of(isa, text)).unwrap();
    let (decoded, _) = decode(isa, &words.iter().map(|&bits| Word::Bits(bits)).collect::<Vec<_>>()).unwrap();
    let printed: Vec<_> = decoded.instrs.iter().map(Instr::to_string).collect();
    assert_eq!(printed.join("; "), text.trim_matches(['{', '}', ' ']));
    hex(&words)
}

fn verdict(isa: &Isa<'_>, text: &str) -> &'static str {
    match packet::arrange(&packet_of(isa, text).iter().collect::<Vec<_>>()) {
        Ok(_) => "ok",
        Err(Violation::Register) => "register",
        Err(Violation::ScalarBits) => "scalar-bits",
        Err(Violation::DoubleWrite) => "double-write",
        Err(Violation::Slots | Violation::Branches | Violation::NewValue) => "slots",
    }
}

fn lanes_of(name: &str) -> Lanes {
    let plane = |mut state: u32| -> Lanes {
        let lane = |lane: u32| {
            state = state.wrapping_mul(1_103_515_245).wrapping_add(12345);
            match (name, lane % 3) {
                ("vc", _) => ((state >> 16) % 41).wrapping_sub(20) as u128 & 0xffff,
                (_, 0) => CORNERS[((lane / 3).wrapping_add(state) % 16) as usize],
                _ => (state >> 16).into(),
            }
        };
        (0..LANES as u32).map(lane).collect()
    };
    let pair = |seed| plane(seed).iter().zip(plane(seed + 1)).map(|(low, high)| low | high << 16).collect();
    match name {
        "va" => plane(1),
        "vb" => plane(2),
        "vc" => plane(3),
        "vd" => plane(10),
        "pa" => pair(4),
        "pb" => pair(6),
        _ => vec![u128::from_str_radix(name.trim_start_matches("0x"), 16).unwrap()],
    }
}

/// The planes of the result of `opcode`, for `operands` such as `u=va t=0x12 i=-5`.
fn run(isa: &Isa<'_>, opcode: &str, operands: &str) -> Vec<Lanes> {
    let (form, mut simulator) = (isa.form(opcode), Simulator::new(1));
    let values = (0..).step_by(2).take(form.fields.len()).collect();
    let mut instr = Instr { form, values, symbol: None };
    for (letter, value) in operands.split(' ').filter_map(|operand| operand.split_once('=')) {
        let field = form.fields.iter().position(|field| letter.starts_with(field.letter)).expect(opcode);
        match register_in(&instr, field) {
            Some(register) => simulator.set(register, &lanes_of(value)),
            None => instr.values[field] = value.parse().unwrap(),
        }
    }
    let result = register_in(&instr, form.result.unwrap()).unwrap();
    let words: Vec<_> = encode(vec![instr]).unwrap().into_iter().map(Word::Bits).collect();
    let packet = decode(isa, &words).unwrap().0;
    simulator.execute(&packet, 0..4, &Semantics::new(isa.tables), &mut Memory::new(0, Fill::Zero)).unwrap();
    result.singles().map(|single| simulator.get(single)).collect()
}

#[test]
#[ignore = "needs EGGSEL_HLX_ANSWERS, a table of answers from LLVM's and QEMU's tests"]
fn every_known_answer_holds() {
    let path = std::env::var("EGGSEL_HLX_ANSWERS").expect("EGGSEL_HLX_ANSWERS names the table");
    let (text, tables) = (std::fs::read_to_string(path).unwrap(), tables());
    let (isa, mut rows, mut wrong) = (Isa::new(&tables), 0, Vec::new());
    for line in text.lines() {
        let [kind, opcode, input, expected, ..] = line.split('\t').collect::<Vec<_>>()[..] else { continue };
        let found = match kind {
            "enc" | "packet" => encoded(&isa, input),
            "accept" | "reject" => verdict(&isa, input).to_owned(),
            "lane" => {
                let planes = run(&isa, opcode, input);
                assert!(planes.iter().all(|plane| plane.iter().all(|&lane| lane == plane[0])), "{line}");
                planes.iter().rev().fold("0x".to_owned(), |text, plane| format!("{text}{:04x}", plane[0]))
            }
            "hash" => {
                let mix = |hash: u32, lane: &u128| (hash ^ *lane as u32).wrapping_mul(16_777_619);
                hex(&[run(&isa, opcode, input).iter().flatten().fold(2_166_136_261, mix)])
            }
            _ => continue,
        };
        rows += 1;
        if found != expected {
            wrong.push(format!("{line}\n  gives {found}"));
        }
    }
    assert!(rows > 500 && wrong.is_empty(), "of {rows} rows:\n{}", wrong.join("\n"));
    println!("{rows} rows hold");
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn scalar_encodings_agree_with_llvm() {
    let (tables, mut random) = (tables(), fastrand::Rng::with_seed(1));
    let (isa, mut text, mut words) = (Isa::new(&tables), String::new(), Vec::new());
    for form in isa.forms.iter().filter(|form| form.is_encoded() && !form.name().starts_with("LX_")) {
        for trial in 0..8 {
            let mut symbol = None;
            let value = |field: &crate::arch::hlx::isa::Field| match field.kind {
                Kind::Register { file, is_pair } => i32::from(random.u8(..file.count()) & !u8::from(is_pair)),
                Kind::Immediate { is_label: true, .. } => {
                    symbol = Some(Symbol::Global(format!(".L{}", words.len().saturating_sub(trial))));
                    -4 * trial.min(words.len()) as i32
                }
                Kind::Immediate { scale, .. } if trial % 2 == 0 && field.letter == 'i' => {
                    random.i32(..) << scale
                }
                Kind::Immediate { is_signed, bits, scale, .. } => {
                    (random.i32(0..1 << bits) - (i32::from(is_signed) << (bits - 1))) << scale
                }
            };
            let values = form.fields.iter().map(value).collect();
            let instr = Instr { form, values, symbol };
            // What is read as `.new` must be written in the same packet.
            let writer = instr.new_register().map(|(file, number)| match file {
                File::Predicate => isa.instr("C2_cmpeq", &[number.into(), 0, 1]),
                _ => isa.instr("M2_mpyi", &[number.into(), 0, 1]),
            });
            let instrs: Vec<_> = writer.into_iter().chain([instr]).collect();
            if let Ok(order) = packet::arrange(&instrs.iter().collect::<Vec<_>>()) {
                let instrs: Vec<_> = order.into_iter().map(|at| instrs[at].clone()).collect();
                text += &format!(
                    "{{ {} }}\n",
                    instrs.iter().map(Instr::to_string).collect::<Vec<_>>().join("; ")
                );
                words.extend(encode(instrs).unwrap());
            }
        }
    }
    text.extend((0..words.len()).map(|word| format!(".set .L{word}, .Lstart + {}\n", 4 * word)));
    let input = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&input, format!(".Lstart:\n{text}")).unwrap();
    let arguments = ["-triple=hexagon", "-mno-compound", "-mno-pairing", "-filetype=obj", "-o", "-"];
    let output = std::process::Command::new("llvm-mc-22").args(arguments).arg(input.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let start = output.stdout.windows(8).position(|window| window == &bytes[..8]).unwrap();
    for (index, (ours, theirs)) in bytes.chunks(4).zip(output.stdout[start..].chunks(4)).enumerate() {
        assert_eq!(
            ours,
            theirs,
            "word {index}: {:?}",
            isa.decode(words[index], None).map(|it| it.to_string())
        );
    }
    assert!(output.stdout.len() > start + bytes.len());
}
