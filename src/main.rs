fn main() -> std::process::ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    pepc::commands::hook::intercept(&arguments);
    pepc::commands::run(arguments).into()
}
