//! The `lucerna` command.

fn main() -> std::process::ExitCode {
    lucerna::App::new().run()
}
