//! The `eggsel` command.

fn main() -> std::process::ExitCode {
    eggsel::run_command_line()
}
