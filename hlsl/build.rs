//! Embeds the shaders again when one is added. Debug builds read them from the checkout, so they need no rebuild.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none() {
        for folder in ["engine", "lib", "passes"] {
            println!("cargo::rerun-if-changed={folder}");
        }
    }
}
