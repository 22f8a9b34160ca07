//! The intrinsics on numbers that are packed into words: matrix products, conversions and transposing reads.

use crate::arch::amdgpu::launch::LOCAL;
use crate::arch::amdgpu::wave::{Conversion, Matrix, MatrixProduct, Transposition};
use crate::machine::Instr;
use crate::rules::term::{Graph, Width, mask};
use crate::verify::execute::each_lane;
use crate::verify::interpret::{
    Decoded, Decoder, LaneValue, MemoryAccess, Step, TempId, WaveOperands, immediate, malformed,
};

/// The words of one operand or result, each in every lane.
type Words = [Vec<LaneValue>];

/// The result of the intrinsic `llvm.amdgcn.NAME`. `None` for any other.
pub fn decode(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>, name: &str) -> Decoded<Option<Vec<TempId>>> {
    if name.starts_with("mfma.") || name.starts_with("wmma.") {
        return matrix_product(decoder, instr, name);
    }
    if let Some(transposition) = Transposition::named(name) {
        return transposing_read(decoder, instr, transposition).map(Some);
    }
    Conversion::named(name, decoder.temps.tables)
        .map(|conversion| convert(decoder, instr, conversion))
        .transpose()
}

/// The pieces of a field that lie in one word each: the word, the first bit there, the first bit in the field, and the mask.
fn pieces(bit: usize, bits: usize) -> impl Iterator<Item = (usize, usize, usize, u128)> {
    (bit / 32..(bit + bits).div_ceil(32)).map(move |word| {
        let (start, end) = (bit.max(32 * word), (bit + bits).min(32 * word + 32));
        (word, start % 32, start - bit, mask((end - start) as Width))
    })
}

/// `None` if a bit is open.
fn read_field(words: &Words, lane: usize, bit: usize, bits: usize) -> Option<u64> {
    pieces(bit, bits).try_fold(0, |field, (word, from, to, mask)| {
        let value = words.get(word)?[lane];
        (value.unknown >> from & mask == 0).then_some(field | ((value.bits >> from & mask) as u64) << to)
    })
}

fn write_field(words: &mut Words, lane: usize, bit: usize, bits: usize, field: Option<u64>) {
    for (word, to, from, mask) in pieces(bit, bits) {
        let (new, unknown) = field.map_or((0, mask), |field| (u128::from(field >> from) & mask, 0));
        let (old, kept) = (words[word][lane], !(mask << to));
        words[word][lane] =
            LaneValue::partly_known(old.bits & kept | new << to, old.unknown & kept | unknown << to);
    }
}

/// The words of each operand that is a register, and the immediates.
fn operands(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>) -> Decoded<(Vec<Vec<TempId>>, Vec<u128>)> {
    let (registers, numbers): (Vec<_>, Vec<_>) =
        (1..instr.uses().len()).partition(|&index| instr.uses()[index].register().is_some());
    Ok((
        registers.into_iter().map(|index| decoder.words(instr, index)).collect::<Decoded<_>>()?,
        numbers.into_iter().map(|index| immediate(instr, index)).collect::<Decoded<_>>()?,
    ))
}

/// Has `model` compute `count` words from the words of the `operands`.
fn on_words(
    decoder: &mut Decoder<'_, '_>,
    operands: &[Vec<TempId>],
    count: usize,
    model: impl Fn(&[&Words], &WaveOperands<'_>) -> Vec<Vec<LaneValue>> + 'static,
) -> Vec<TempId> {
    let lengths: Vec<usize> = operands.iter().map(Vec::len).collect();
    decoder.on_wave(&vec![32; count], operands.concat(), move |wave| {
        let mut rest = &wave.values[..];
        let cut: Vec<&Words> = lengths.iter().filter_map(|&length| rest.split_off(..length)).collect();
        model(&cut, wave)
    })
}

fn matrix_product(
    decoder: &mut Decoder<'_, '_>,
    instr: &Instr<'_>,
    name: &str,
) -> Decoded<Option<Vec<TempId>>> {
    let (matrices, numbers) = operands(decoder, instr)?;
    let ([_, _, sums, scales @ ..], tables) = (&matrices[..], decoder.temps.tables) else { return Ok(None) };
    let Some(mut product) = MatrixProduct::named(name, sums.len(), tables) else { return Ok(None) };
    match numbers[..] {
        [format_a, format_b, byte_a, byte_b] if scales.len() == 2 => {
            product
                .choose_formats([format_a, format_b].map(|number| number as usize), tables)
                .ok_or_else(|| malformed(instr))?;
            // To LLVM, two scales that are the constant 0 stand for none.
            let is_zero = |index| {
                decoder
                    .scalar(instr, index)
                    .is_ok_and(|scale| decoder.temps.facts(scale).constant() == Some(0))
            };
            let has_scales = !(is_zero(7) && is_zero(9) && (byte_a, byte_b) == (0, 0));
            product.scale_bytes = has_scales.then_some([byte_a, byte_b].map(|byte| byte as usize % 4));
        }
        [_, _, _] if name.starts_with("mfma") => {
            product.broadcast = [0, 1, 2].map(|index| numbers[index] as usize % 16)
        }
        [signed_a, signed_b, clamp] => {
            for (matrix, _) in
                [(Matrix::A, signed_a), (Matrix::B, signed_b)].into_iter().filter(|sign| sign.1 != 0)
            {
                product.make_signed(matrix).ok_or_else(|| malformed(instr))?;
            }
            product.saturates = clamp != 0;
        }
        [high] => product.in_high_halves = high != 0,
        [] => {}
        _ => return Ok(None),
    }
    let is_tied = name.contains(".tied");
    Ok(Some(on_words(decoder, &matrices, sums.len(), move |matrices, _| {
        let mut results = matrices[Matrix::C as usize].to_vec();
        results.iter_mut().filter(|_| !is_tied).for_each(|word| word.fill(LaneValue::undef(32)));
        let read = |matrix, (lane, bit), bits| read_field(matrices.get(matrix as usize)?, lane, bit, bits);
        for ((lane, bit), sum) in product.multiply(read) {
            write_field(
                &mut results,
                lane,
                bit,
                product.sum_bits(),
                sum.filter(|sum| !sum.is_nan).map(|sum| sum.bits),
            );
        }
        results
    })))
}

fn convert(
    decoder: &mut Decoder<'_, '_>,
    instr: &Instr<'_>,
    mut conversion: Conversion,
) -> Decoded<Vec<TempId>> {
    let ((mut registers, numbers), counts) = (operands(decoder, instr)?, conversion.part_counts());
    let mut numbers = numbers.into_iter();
    conversion.parts =
        counts.map(|count| if count > 1 { numbers.next().unwrap_or(0) as usize % count } else { 0 });
    if registers.len() != conversion.operand_count() + usize::from(counts[1] > 1) {
        return Err(malformed(instr));
    }
    // The old value comes first in all but the oldest intrinsics, which have it last.
    if counts[1] > 1 && (conversion.is_scaled || conversion.result_bits() == 16) {
        registers.rotate_left(1);
    }
    let (elements, width) = decoder.shape(instr, 0)?;
    let (count, may_clamp) = ((elements * usize::from(width)).div_ceil(32), decoder.temps.may_clamp_halves);
    Ok(on_words(decoder, &registers, count, move |operands, wave| {
        let open = vec![vec![LaneValue::undef(32); wave.values[0].len()]; count];
        let mut results = operands.get(conversion.operand_count()).map_or(open, |old| old.to_vec());
        for lane in each_lane(wave.exec) {
            let Some(elements) =
                conversion.apply(|operand, bit, bits| read_field(operands[operand], lane, bit, bits))
            else {
                let bits = 32 * count / counts[1];
                write_field(&mut results, lane, conversion.parts[1] * bits, bits, None);
                continue;
            };
            for element in elements {
                let is_open = element.is_nan || element.overflows && may_clamp;
                write_field(
                    &mut results,
                    lane,
                    element.bit,
                    conversion.result_bits(),
                    (!is_open).then_some(element.bits),
                );
            }
        }
        results
    }))
}

fn transposing_read(
    decoder: &mut Decoder<'_, '_>,
    instr: &Instr<'_>,
    transposition: Transposition,
) -> Decoded<Vec<TempId>> {
    let parts: Vec<TempId> = (0..transposition.words).map(|_| decoder.temps.fresh(32)).collect();
    let access = MemoryAccess::plain(decoder.scalar(instr, 1)?, LOCAL, 8);
    decoder.temps.push(Step::Load { parts: parts.clone(), access });
    Ok(on_words(decoder, &[parts], transposition.words, move |loaded, wave| {
        let (mut results, bits) = (loaded[0].to_vec(), transposition.element_bits);
        for lane in each_lane(wave.exec) {
            for (bit, (source, from)) in transposition.sources(lane) {
                write_field(&mut results, lane, bit, bits, read_field(loaded[0], source, from, bits));
            }
        }
        results
    }))
}
