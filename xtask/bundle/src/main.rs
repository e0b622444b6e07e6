//! Frugal's plugins for OpenCode, as one program. Cargo features choose which are in it.

use host_adapter_opencode::Bundle;

/// musl's own allocator is much slower than glibc's.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    let bundle = Bundle::new("frugal", env!("CARGO_PKG_VERSION"));

    #[cfg(feature = "concise")]
    let bundle = bundle.with::<concise::Concise>();

    #[cfg(feature = "headroom")]
    let bundle = bundle.with::<headroom::HeadroomPlugin>();

    #[cfg(feature = "oneshot")]
    let bundle = bundle.with::<oneshot_core::OneShot>();

    #[cfg(feature = "message-queue")]
    let bundle = bundle.with::<message_queue::MessageQueue>();

    #[cfg(feature = "smart-questions")]
    let bundle = bundle.with::<smart_questions::SmartQuestions>();

    bundle.main()
}
