fn main() -> std::process::ExitCode {
    pepc::commands::run(std::env::args_os()).into()
}
