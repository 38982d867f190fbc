//! Links the C++ runtime statically on Linux, where the compiler has it in that form.
//!
//! A process holds one shared `libstdc++`. If the program brought in the system's, the software driver and validation
//! layers from `lucerna setup`, which may need a newer one, could not load.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-env-changed=CXX");
    let is_native = env::var("TARGET") == env::var("HOST");
    if !is_native || !env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        return;
    }
    let compiler = env::var_os("CXX").unwrap_or_else(|| "c++".into());
    let Ok(output) = Command::new(compiler).arg("-print-file-name=libstdc++.a").output() else { return };
    let archive = String::from_utf8_lossy(&output.stdout);
    let archive = Path::new(archive.trim());
    if let Some(folder) = archive.parent().filter(|_| archive.is_file()) {
        println!("cargo::rustc-link-search=native={}", folder.display());
        println!("cargo::rustc-link-lib=static=stdc++");
    }
}
