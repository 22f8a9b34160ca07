//! Runs the steps that have a model in `wave`: permutations, matrix products and conversions.

use super::names::RegisterOrConstant;
use super::registers::RegisterField;
use super::steps::{Convert, Permute};
use super::wave::SimulatedWave;
use crate::arch::amdgpu::wave::{Matrix, MatrixProduct, Pick, Transposition, swap_partner};
use crate::rules::term::{Width, mask};
use crate::verify::execute::{Memory, Stop, each_lane};

impl SimulatedWave<'_, '_> {
    pub(super) fn permute(&mut self, permute: &Permute, memory: &mut Memory) -> Result<(), Stop> {
        let (exec, lanes) = (self.exec(), self.start.lanes);
        let selector = |lane: usize| {
            let [low, high] = permute.selector.map(|word| u64::from(self.read(word, lane) as u32));
            Some(high << 32 | low)
        };
        let picked = |lane: usize| match permute.permutation.pick(lane, lanes, exec, selector)? {
            Pick::Lane(from) => Some((lane, self.registers.read(permute.from, from))),
            Pick::Zero => Some((lane, 0)),
            Pick::Keep => None,
        };
        let mut written = 0;
        for (lane, value) in each_lane(exec).filter_map(picked).collect::<Vec<_>>() {
            self.registers.write(permute.to, lane, value);
            written |= 1 << lane;
        }
        permute
            .then
            .as_ref()
            .map_or(Ok(()), |formula| self.evaluate(std::slice::from_ref(formula), written, memory))
    }

    pub(super) fn swap(&mut self, registers: [RegisterField; 2], run: usize) {
        let before = self.snapshot(&registers);
        for (register, lane) in each_lane(self.exec()).flat_map(|lane| [(0, lane), (1, lane)]) {
            let (from, source) = swap_partner(run, register, lane);
            self.registers.write(registers[register], lane, before[from][source]);
        }
    }

    pub(super) fn transpose(&mut self, register: RegisterField, transposition: Transposition) {
        let (before, ones) = (self.snapshot(&[register]), mask(transposition.element_bits as Width));
        for lane in each_lane(self.exec()) {
            let elements = transposition
                .sources(lane)
                .map(|(to, (source, from))| (before[0][source] >> from & ones) << to);
            self.registers.write(register, lane, elements.sum());
        }
    }

    /// Each register's value in each lane.
    fn snapshot(&self, registers: &[RegisterField]) -> Vec<Vec<u128>> {
        let lanes =
            |&register| (0..self.start.lanes).map(|lane| self.registers.read(register, lane)).collect();
        registers.iter().map(lanes).collect()
    }

    /// `None` beyond the register's end. A constant is repeated in each word, or in each element that is wider.
    fn element(&self, operand: RegisterOrConstant, lane: usize, bit: usize, bits: usize) -> Option<u64> {
        let words = match operand {
            RegisterOrConstant::Register(field) if bit + bits <= field.width.into() => {
                let length = (bit % 32 + bits).next_multiple_of(32);
                self.registers.read(field.part((bit / 32 * 32) as Width, length as Width), lane)
            }
            RegisterOrConstant::Register(_) => return None,
            RegisterOrConstant::Constant(number) => number as u128,
        };
        Some((words >> (bit % 32) & mask(bits as Width)) as u64)
    }

    fn write_element(&mut self, register: RegisterField, lane: usize, bit: usize, bits: usize, element: u64) {
        let words = register.part((bit / 32 * 32) as Width, (bit % 32 + bits).next_multiple_of(32) as Width);
        let kept = self.registers.read(words, lane) & !(mask(bits as Width) << (bit % 32));
        self.registers.write(words, lane, kept | u128::from(element) << (bit % 32));
    }

    pub(super) fn multiply(
        &mut self,
        product: &MatrixProduct,
        result: RegisterField,
        operands: &[RegisterOrConstant],
    ) -> Result<(), Stop> {
        let read = |matrix: Matrix, (lane, bit): (usize, usize), bits: usize| match operands[matrix as usize]
        {
            // A constant addend is every element.
            constant @ RegisterOrConstant::Constant(_) if matrix == Matrix::C => {
                self.element(constant, lane, 0, bits)
            }
            operand => self.element(operand, lane, bit, bits),
        };
        let exec = self.exec();
        for ((lane, bit), sum) in product.multiply(read) {
            let sum = sum.ok_or_else(|| Stop::illegal("a matrix has too few registers"))?;
            if exec >> lane & 1 == 1 {
                self.write_element(result, lane, bit, product.sum_bits(), sum.bits);
            }
        }
        Ok(())
    }

    pub(super) fn convert(&mut self, Convert { conversion, result, operands }: &Convert) -> Result<(), Stop> {
        let bits = conversion.result_bits();
        for lane in each_lane(self.exec()) {
            let read = |operand: usize, bit: usize, bits: usize| {
                let (input, [cleared, inverted]) = operands[operand];
                let modifier = |word: u64| word.unbounded_shr(bit as u32) & mask(bits as Width) as u64;
                Some(self.element(input, lane, bit, bits)? & !modifier(cleared) ^ modifier(inverted))
            };
            let fits = |elements: &Vec<_>| elements.len() * bits <= result.width.into();
            let elements = conversion
                .apply(read)
                .filter(fits)
                .ok_or_else(|| Stop::illegal("an operand has too few registers"))?;
            elements
                .into_iter()
                .for_each(|element| self.write_element(*result, lane, element.bit, bits, element.bits));
        }
        Ok(())
    }
}
