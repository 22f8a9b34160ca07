//! Runs the steps in which one lane reads another: permutations and matrix products.

use super::names::RegisterOrConstant;
use super::registers::RegisterField;
use super::steps::Permute;
use super::wave::SimulatedWave;
use crate::arch::amdgpu::wave::{Matrix, MatrixProduct, Pick};
use crate::rules::term::Width;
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

    pub(super) fn multiply(
        &mut self,
        product: &MatrixProduct,
        result: RegisterField,
        operands: &[RegisterOrConstant; 3],
    ) -> Result<(), Stop> {
        let read = |matrix: Matrix, (lane, bit): (usize, usize), bits: usize| match operands[matrix as usize]
        {
            RegisterOrConstant::Register(field) => (bit + bits <= field.width.into())
                .then(|| self.registers.read(field.part(bit as Width, bits as Width), lane) as u64),
            RegisterOrConstant::Constant(element) => Some(element as u64 & u64::MAX >> (64 - bits)),
        };
        let exec = self.exec();
        for ((lane, bit), sum) in product.multiply(read) {
            let sum = sum.ok_or_else(|| Stop::illegal("a matrix has too few registers"))?;
            if exec >> lane & 1 == 1 {
                self.registers.write(
                    result.part(bit as Width, product.sum_bits() as Width),
                    lane,
                    sum.bits.into(),
                );
            }
        }
        Ok(())
    }
}
