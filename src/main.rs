//! The `eggsel` command.

/// Selection makes many small allocations, for which glibc's allocator takes an eighth of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    eggsel::run_command_line()
}
