//! The image intrinsics. A name says what the operands are; `direct/images.lisp` says how to write them.

use super::AmdgpuLowering;
use super::buffers::RETURNS;
use crate::error::Result;
use crate::machine::{Instr, Operand, OwnedInstr, OwnedOperand};
use crate::rules::term::{Op, Width};
use crate::select::import::Importer;
use crate::select::ssa::{ValueId, held_in};

/// Addresses in one tuple may have this many words, or else [`WIDEST_ADDRESS`].
const LONGEST_EXACT_ADDRESS: usize = 12;
const WIDEST_ADDRESS: usize = 16;

/// What a name such as `sample.c.d.2d` says.
struct Image<'n> {
    /// Without the dimension.
    operation: &'n str,
    /// The words of its table entry.
    traits: Vec<String>,
    dimension: Dimension,
    gives_nothing: bool,
}

struct Dimension {
    number: u8,
    /// In each of the two directions.
    gradients: usize,
    is_array: bool,
}

/// The operands of a call, by role.
struct Call<'i, 'a> {
    data: &'i [Operand<'a>],
    channels: u128,
    address: &'i [Operand<'a>],
    resource: &'i Operand<'a>,
    /// The sampler, and whether coordinates are in texels.
    sampler: Option<(&'i Operand<'a>, &'i Operand<'a>)>,
    status: u128,
    policy: i128,
}

struct Address {
    words: Vec<ValueId>,
    has_half_coordinates: bool,
    has_half_gradients: bool,
}

impl Image<'_> {
    fn has(&self, name: &str) -> bool {
        self.traits.iter().any(|own| own == name)
    }

    fn has_modifier(&self, modifier: &str) -> bool {
        self.has("sampler") && self.operation.split('.').any(|own| own == modifier)
    }

    /// The opcode, without the sizes of its operands and its encoding.
    fn mnemonic(&self) -> String {
        let modifiers = self.operation.split('.').skip(1).filter(|_| self.has("sampler"));
        modifiers
            .fold(format!("IMAGE_{}", self.traits[0]), |name, modifier| name + "_" + &modifier.to_uppercase())
    }

    fn call<'i, 'a>(&self, operands: &'i [Operand<'a>]) -> Option<Call<'i, 'a>> {
        let data_count =
            if self.has("pair") { 2 } else { usize::from(self.has("store") || self.has("atomic")) };
        let (data, mut rest) = operands.split_at_checked(data_count)?;
        let channels = if self.has("atomic") { 0 } else { rest.split_off_first()?.integer().ok()? };
        let policy = rest.split_off_last()?.integer().ok()? as i128;
        let status = rest.split_off_last()?.integer().ok()?;
        let mut sampler = None;
        if self.has("sampler") {
            let in_texels = rest.split_off_last()?;
            sampler = Some((rest.split_off_last()?, in_texels));
        }
        let resource = rest.split_off_last()?;
        (!rest.is_empty()).then_some(Call {
            data,
            channels,
            address: rest,
            resource,
            sampler,
            status,
            policy,
        })
    }
}

impl AmdgpuLowering<'_, '_> {
    /// Imports `instr` if it calls an image intrinsic. Returns false for anything else.
    pub(super) fn import_image(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
    ) -> Result<bool> {
        let Some(name) =
            instr.name().strip_prefix("llvm.amdgcn.image.").filter(|name| !name.starts_with("bvh"))
        else {
            return Ok(false);
        };
        let image = self.image(name, instr)?;
        let call = image.call(instr.arguments()).ok_or_else(|| self.lacks(instr))?;
        let address = image_address(importer, &image, call.address)?.ok_or_else(|| self.lacks(instr))?;
        let (address_fields, address_words, encoding) =
            self.scatter(importer, instr, &image, address.words)?;

        let typed = call.data.first().or(instr.defs().first());
        let is_half =
            typed.map(|typed| importer.shape(typed)).transpose()?.is_some_and(|shape| shape.bits == 16);
        let (mut data, mut channels) = (Vec::new(), call.channels);
        for operand in call.data {
            let value = importer.value(operand)?;
            data.extend(Self::words(importer, value));
        }
        let has_status = instr.defs().len() == 2;
        if image.has("atomic") {
            channels = (1 << data.len().min(4)) - 1;
        } else if channels == 0 && data.is_empty() && !image.gives_nothing {
            if !has_status {
                let nothing = importer.builder.undef(importer.width(instr.def(0)?)?);
                return importer.define(instr.def(0)?, &[nothing]).map(|()| true);
            }
            // The hardware gives no status without data.
            channels = 1;
        }
        let loaded_bits = if image.has("four") { 4 } else { channels.count_ones() as Width }
            * if is_half { 16 } else { 32 };
        let needs_spare = is_half && image.has("four") && self.has_table("image.gathers-reserve-four")?;
        let spare_words = if needs_spare { 2 } else { 0 };
        let data_words = match data.len() {
            0 => usize::from(loaded_bits.div_ceil(32) + spare_words) + usize::from(has_status),
            stored => stored,
        };
        let returns = image.has("atomic") && importer.is_read(instr.def(0)?)?;
        // Without a result, an atomic has another opcode only in the newer encodings.
        let is_silent = image.has("atomic") && !returns && self.has_table("image.silent-atomics")?;

        let mut opcode = image.mnemonic();
        if address.has_half_gradients {
            opcode += &self.entry::<String>("image.half-gradients", instr)?;
        }
        opcode += &match (image.gives_nothing, is_silent) {
            (true, _) => "_nortn".to_owned(),
            (_, true) => format!("_NORTN_V{data_words}"),
            _ => format!("_V{data_words}"),
        };
        opcode += &format!("_V{address_words}{encoding}");

        let bit = |is_set: bool| vec![OwnedOperand::number(-i8::from(is_set))];
        let policy =
            call.policy & self.entry::<i128>("policy-bits", instr)? | if returns { RETURNS } else { 0 };
        let layout =
            if image.has("sampler") || image.has("four") { "image.sampling-fields" } else { "image.fields" };
        let mut fields = Vec::new();
        for name in self.table(layout, instr)? {
            fields.extend(match (&*name, call.sampler) {
                ("data", _) if !data.is_empty() => {
                    vec![held_in(self.tuple(importer, &data)?, self.vgpr)]
                }
                ("address", _) => address_fields.clone(),
                ("resource", _) => vec![held_in(importer.slice(call.resource, 0, 256)?, self.sgpr)],
                ("sampler", Some((sampler, _))) => {
                    vec![held_in(importer.slice(sampler, 0, 128)?, self.sgpr)]
                }
                ("channels", _) => vec![OwnedOperand::number(channels as i128)],
                ("dimension", _) => vec![OwnedOperand::number(image.dimension.number)],
                ("in-texels", sampler) => {
                    bit(sampler.is_none_or(|(_, in_texels)| in_texels.immediate() != Some(0)))
                }
                ("policy", _) => vec![OwnedOperand::number(policy)],
                ("half-address", _) => bit(address.has_half_coordinates),
                ("fault", _) => vec![OwnedOperand::number(call.status as i128 & 1)],
                ("lod-warning", _) => bit(call.status & 2 != 0),
                ("array", _) => bit(image.dimension.is_array),
                ("half-data", _) if image.has("halves") => bit(is_half),
                ("0", _) => bit(false),
                _ => Vec::new(),
            });
        }
        let access = OwnedInstr::new(opcode).with_all(fields).reading("$exec");
        match image.gives_nothing || !data.is_empty() {
            true => self.finish_store(
                importer,
                instr,
                access,
                (image.has("atomic") && !is_silent).then_some(data_words),
            ),
            false => self.finish_load(importer, instr, access, loaded_bits, spare_words).map(drop),
        }
        .map(|()| true)
    }

    fn image<'n>(&mut self, name: &'n str, instr: &Instr<'_>) -> Result<Image<'n>> {
        let (name, gives_nothing) = name.strip_suffix(".nortn").map_or((name, false), |name| (name, true));
        let (operation, dimension) = name.rsplit_once('.').ok_or_else(|| self.lacks(instr))?;
        let row = self.table(&format!("image.dimension.{dimension}"), instr)?;
        let number = |index: usize| row.get(index).and_then(|item| item.parse::<u8>().ok()).unwrap_or(0);
        let dimension =
            Dimension { number: number(0), gradients: number(1).into(), is_array: number(2) == 1 };
        if self.has_table(&format!("image.lacks.{operation}"))? {
            return Err(self.lacks(instr));
        }
        let family = operation.split('.').next().filter(|&family| matches!(family, "sample" | "gather4"));
        let traits = self.table(&format!("image.{}", family.unwrap_or(operation)), instr)?;
        Ok(Image { operation, traits, dimension, gives_nothing })
    }

    /// The address as operands, the words in them, and the suffix of the encoding that takes them so.
    fn scatter(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
        image: &Image<'_>,
        mut words: Vec<ValueId>,
    ) -> Result<(Vec<OwnedOperand>, usize, String)> {
        let is_sampling = image.has("sampler") || image.has("four");
        let most: usize =
            self.entry(if is_sampling { "image.sampling-operands" } else { "image.operands" }, instr)?;
        let separate = match words.len() {
            count if count <= most => count - 1,
            _ if self.has_table("image.joins-the-rest")? => most - 1,
            _ => 0,
        };
        if words.len() - separate > LONGEST_EXACT_ADDRESS {
            words.resize(separate + WIDEST_ADDRESS, importer.builder.undef(32));
        }
        let mut fields: Vec<_> = words[..separate].iter().map(|&word| held_in(word, self.vgpr)).collect();
        fields.push(held_in(self.tuple(importer, &words[separate..])?, self.vgpr));
        let key = match separate {
            0 if image.has("atomic") => "image.atomic-encoding",
            0 => "image.encoding",
            _ => "image.scattered-encoding",
        };
        Ok((fields, words.len(), self.entry(key, instr)?))
    }
}

/// Offsets, a bias and a value to compare come first, a word each. Halves go in pairs: the gradients of
/// each direction by themselves, and then the coordinates with the level of detail.
fn image_address(
    importer: &mut Importer<'_, '_>,
    image: &Image<'_>,
    operands: &[Operand<'_>],
) -> Result<Option<Address>> {
    let extras = ["o", "b", "c"].into_iter().filter(|modifier| image.has_modifier(modifier)).count();
    let gradients =
        if image.has_modifier("d") || image.has_modifier("cd") { image.dimension.gradients } else { 0 };
    let Some(coordinates @ [first_coordinate, ..]) = operands.get(extras + 2 * gradients..) else {
        return Ok(None);
    };
    let directions = operands[extras..extras + 2 * gradients].chunks(gradients.max(1));
    let mut words = Vec::new();
    for group in operands[..extras].chunks(1).chain(directions).chain([coordinates]) {
        let per_word = if importer.width(&group[0])? == 16 { 2 } else { 1 };
        for members in group.chunks(per_word) {
            let members = members.iter().map(|member| importer.value(member)).collect::<Result<Vec<_>>>()?;
            let word = importer.join(&members);
            words.push(importer.resize(word, 32, Op::ANYEXT));
        }
    }
    let has_half_gradients = gradients > 0 && importer.width(&operands[extras])? == 16;
    Ok(Some(Address {
        words,
        has_half_coordinates: importer.width(first_coordinate)? == 16,
        has_half_gradients,
    }))
}
