//! Checks and runs a file of assembly.

use super::launcher::Simulated;
use super::{Launcher, Signature, run, trials};
use crate::Selector;
use crate::arch::amdgpu::assembly::{AssemblyFile, name_in_ir};
use crate::arch::amdgpu::launch::{ArgumentHome, Convention, KernelDescriptor, SymbolLayout};
use crate::arch::amdgpu::simulator::{Entry, Simulator};
use crate::error::{Error, Result};
use crate::llvm::mir::IrModule;
use crate::machine::Operand;
use crate::verify::check::{
    Expectation, FinalCode, LoadedFunction, References, RunOptions, RunOutput, TrialSettings, Verdict,
    selected_stopped,
};
use crate::verify::execute::{Registers, Stop};

impl FinalCode for AssemblyFile<'_> {
    fn processor(&self) -> Option<&str> {
        self.processor
    }

    fn check(
        &self,
        references: References<'_, '_>,
        expectations: &[&Expectation],
        settings: TrialSettings,
    ) -> Result<Verdict> {
        let input = Launcher::for_final_code(references.plain.unwrap_or(references.optimized));
        let optimized = references.plain.map(|_| input.for_other_form(references.optimized));
        let simulated = simulated(self, optimized.as_ref().unwrap_or(&input));
        trials::check(&input, optimized.as_ref(), simulated, "the assembly", expectations, settings)
    }

    fn run(&self, input: &LoadedFunction<'_>, options: &RunOptions<'_>) -> Result<RunOutput> {
        let input = Launcher::for_final_code(input);
        let simulated = simulated(self, &input).map_err(selected_stopped)?;
        run::simulate(input.name(), &Signature::of(&input), &simulated, options)
    }

    fn run_alone(&self, selector: &Selector, options: &RunOptions<'_>) -> Result<RunOutput> {
        let names: Vec<String> =
            self.functions.iter().map(|function| name_in_ir(function.name).to_owned()).collect();
        let function = options.position_among(&names)?;
        let name = self.functions[function].name;
        let stopped =
            |stop: Stop| stop.line.into_iter().fold(Error::unsupported(stop.reason.clone()), Error::at_line);
        let mut tables = selector.plain_tables(&IrModule::default())?;
        // A function has no descriptor, and takes its wave size from the kernels.
        let kernel = self.descriptors.keys().min_by_key(|&&kernel| (kernel != name, kernel));
        let any = kernel
            .map(|kernel| KernelDescriptor::read(self, kernel, &tables))
            .transpose()
            .map_err(stopped)?
            .flatten();
        if any.as_ref().is_some_and(|descriptor| descriptor.lanes == Some(64)) {
            tables = tables.built_in_with("wants-wave64")?;
        }
        let (descriptor, lanes) = (any.filter(|_| kernel == Some(&name)), tables.layout.lanes.into());
        let (signature, convention) = match &descriptor {
            Some(descriptor) => {
                let arguments = self.arguments_of(name).ok_or_else(|| {
                    Error::invalid(format!("the assembly has no metadata for the arguments of `{name}`"))
                        .help("give its IR, and the assembly with --selected")
                })?;
                let (signature, bytes) = Signature::of_kernel(&arguments, options.values);
                (signature, Convention::without_ir(lanes, Some(bytes)).described_by(descriptor))
            }
            None => (Signature::of_given(options.values), Convention::without_ir(lanes, None)),
        };
        let entry = Entry {
            file: self,
            function,
            is_called: convention.is_called,
            reserved: descriptor.as_ref().map(|descriptor| descriptor.reserved),
            results: result_registers(&signature).collect(),
            is_graphics: &|_| false,
        };
        let modes = tables.modes_where(|_| true);
        let modes = descriptor.map_or(modes, |descriptor| descriptor.applied_to(modes, &tables));
        let simulator =
            Simulator::of_assembly(&entry, &tables, modes, SymbolLayout::default()).map_err(stopped)?;
        run::simulate(
            &names[function],
            &signature,
            &Simulated { simulator, convention, assembly: Some(self) },
            options,
        )
    }
}

fn result_registers(signature: &Signature) -> impl Iterator<Item = String> {
    let homes = signature.result.iter().flat_map(|result| &result.leaves).flat_map(|leaf| &leaf.1);
    homes
        .filter_map(|home| if let ArgumentHome::Register(name, _) = home { Some(name.clone()) } else { None })
}

/// The final code of `input`. A kernel without a descriptor is taken to ask for the registers that `input` does.
fn simulated<'s>(file: &'s AssemblyFile<'s>, input: &Launcher<'s>) -> Result<Simulated<'s>, Stop> {
    let (source, tables) = (input.source(), &*input.function.tables);
    let function =
        file.function(input.name()).ok_or_else(|| Stop::unsupported("there is no such function"))?;
    let descriptor = KernelDescriptor::read(file, file.functions[function].name, tables)?;
    if let Some(lanes) = descriptor
        .as_ref()
        .and_then(|descriptor| descriptor.lanes)
        .filter(|&lanes| lanes != tables.layout.lanes)
    {
        return Err(Stop::unsupported(format!(
            "a wave has {lanes} lanes, and in the input {}; give the function the `target-features` that it was compiled with",
            tables.layout.lanes
        )));
    }
    let returns = source.body.instrs().filter(|instr| instr.opcode.starts_with("SI_RETURN"));
    let named =
        returns.flat_map(|instr| instr.uses()).filter_map(Operand::physical).flat_map(Registers::parts);
    let entry = Entry {
        file,
        function,
        is_called: input.convention.is_called,
        reserved: descriptor.as_ref().map(|descriptor| descriptor.reserved),
        results: named.map(str::to_owned).chain(result_registers(&Signature::of(input))).collect(),
        is_graphics: &|name| {
            source.module.function(name).is_some_and(|callee| callee.has_keyword("amdgpu_gfx"))
        },
    };
    let (convention, modes) = match &descriptor {
        Some(descriptor) => {
            (input.convention.described_by(descriptor), descriptor.applied_to(input.function.modes, tables))
        }
        None => (input.convention.clone(), input.function.modes),
    };
    let simulator = Simulator::of_assembly(&entry, tables, modes, input.layout.clone())?;
    Ok(Simulated { simulator, convention, assembly: Some(file) })
}
