//! Buffer resources: four words that give a base, a stride and a size, against which each access is checked.

use crate::rules::lang::Tables;

#[derive(Clone, Copy, Debug)]
pub struct Resource {
    bits: u128,
    /// From gfx10 on, a field of the resource chooses the check.
    selects_check: bool,
    /// gfx11 moved the bits that turn swizzling on.
    swizzle_bits: u128,
}

/// One lane's access of at most a word, or an atomic. Each word of a wider one is checked by itself.
#[derive(Clone, Copy, Debug)]
pub struct BufferAccess {
    /// `None` for a raw access.
    pub index: Option<u32>,
    /// The sum of the lane's offset and the instruction's.
    pub offset: u32,
    pub scalar_offset: u32,
    pub bytes: u32,
}

impl Resource {
    const ADDS_LANE: u128 = 1 << (96 + 23);

    /// Gives the resource for any four words.
    pub fn reader(tables: &Tables) -> impl Fn(u128) -> Self + Copy + use<> {
        let selects_check = tables.has_feature("gfx10-plus");
        let swizzle_bits = if tables.has_feature("gfx11-plus") { 3 << 62 } else { 1 << 63 };
        move |bits| Self { bits, selects_check, swizzle_bits }
    }

    /// The words of a resource for scratch memory at `base`.
    pub const fn for_scratch(base: u64) -> u128 {
        base as u128 | 1 << 63 | 0xffff_ffff << 64 | Self::ADDS_LANE
    }

    /// The words of a resource for `bytes` of raw memory at `base`, as compilers make them.
    pub fn raw(base: u64, bytes: u32) -> u128 {
        u128::from(base) | u128::from(bytes) << 64 | 0x3102_7000 << 96
    }

    pub fn base(self) -> u64 {
        self.bits as u64 & 0xffff_ffff_ffff
    }

    /// Whether each lane has memory of its own, as in scratch memory.
    pub fn is_per_lane(self) -> bool {
        self.bits & Self::ADDS_LANE != 0
    }

    /// Whether [`Self::address`] describes it.
    pub fn is_linear(self) -> bool {
        self.bits & (self.swizzle_bits | Self::ADDS_LANE) == 0
    }

    /// The global address of a scalar load, or `None` if that is out of range.
    pub fn scalar_address(self, offset: u32) -> Option<u64> {
        let size = (self.bits as u64 >> 48 & 0x3fff).max(1) * u64::from((self.bits >> 64) as u32);
        (u64::from(offset) < size).then(|| self.base() + u64::from(offset))
    }

    /// The global address of `access`, or `None` if that is out of range. The scalar offset is not checked.
    pub fn address(self, access: BufferAccess) -> Option<u64> {
        let (stride, records) = (self.bits as u64 >> 48 & 0x3fff, u64::from((self.bits >> 64) as u32));
        let (index, end) =
            (u64::from(access.index.unwrap_or(0)), u64::from(access.offset) + u64::from(access.bytes));
        let is_inside = match self.selects_check.then_some(self.bits >> 124 & 3) {
            Some(0) => index < records && end <= stride,
            Some(1) => index < records,
            Some(2) => records != 0,
            None if stride != 0 && access.index.is_some() => index < records,
            _ => end <= records,
        };
        is_inside.then(|| {
            self.base() + index * stride + u64::from(access.offset) + u64::from(access.scalar_offset)
        })
    }
}
