//! The sizes of work-group and grid that a function's attributes allow.

use std::ops::RangeInclusive;

use crate::select::target::Source;

pub const MAX_GROUP_SIZE: u32 = 1024;

/// llc relies on these: in a group of one work item, for example, it takes every value for uniform.
#[derive(Clone, Debug)]
pub struct GroupLimits {
    /// Work items in a group, from `amdgpu-flat-work-group-size`.
    pub items: RangeInclusive<u32>,
    /// From `reqd_work_group_size`.
    pub required: Option<[u32; 3]>,
    /// Groups in each dimension, from `amdgpu-max-num-workgroups`.
    pub most_groups: [u32; 3],
}

impl Default for GroupLimits {
    fn default() -> Self {
        Self { items: 1..=MAX_GROUP_SIZE, required: None, most_groups: [u32::MAX; 3] }
    }
}

impl GroupLimits {
    pub fn of(source: Source<'_, '_>) -> Self {
        let numbers = |attribute: &str| -> Option<Vec<u32>> {
            source.attribute(attribute)?.split(',').map(|number| number.trim().parse().ok()).collect()
        };
        let required = source.ir.and_then(|ir| ir.attached_integers("reqd_work_group_size"));
        let required = required
            .and_then(|sizes| <[u128; 3]>::try_from(sizes).ok())
            .map(|sizes| sizes.map(|size| size.clamp(1, MAX_GROUP_SIZE.into()) as u32))
            .filter(|sizes| sizes.iter().product::<u32>() <= MAX_GROUP_SIZE);
        let items = match (required, numbers("amdgpu-flat-work-group-size").as_deref()) {
            (Some([x, y, z]), _) => x * y * z..=x * y * z,
            (_, Some(&[least, most])) if least.max(1) <= most => {
                least.clamp(1, MAX_GROUP_SIZE)..=most.min(MAX_GROUP_SIZE)
            }
            _ => 1..=MAX_GROUP_SIZE,
        };
        let most_groups =
            numbers("amdgpu-max-num-workgroups").and_then(|most| <[u32; 3]>::try_from(most).ok());
        // 0 stands for no limit.
        let most_groups = most_groups.unwrap_or_default().map(|most| if most == 0 { u32::MAX } else { most });
        Self { items, required, most_groups }
    }

    /// The allowed group that comes nearest to a row of `items`.
    pub fn nearest(&self, items: u32) -> [u32; 3] {
        self.required.unwrap_or([items.clamp(*self.items.start(), *self.items.end()), 1, 1])
    }
}
