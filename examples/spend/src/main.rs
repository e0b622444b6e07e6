//! A bundle of one plugin. `cargo run -p spend -- package DIR` writes it for OpenCode V1 and V2.

mod plugin;

fn main() -> std::process::ExitCode {
    host_adapter_opencode::Bundle::new("spend", env!("CARGO_PKG_VERSION")).with::<plugin::Spend>().main()
}
