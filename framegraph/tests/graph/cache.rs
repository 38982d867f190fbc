//! The on-disk cache of compiled shaders.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use lucerna_framegraph::*;

use crate::gpu_with;
use crate::reload::{run, save};

/// Runs the shader in `folder` on a new `Gpu` whose cache is `folder/cache`.
fn run_in(device: &Device, folder: &Path) -> u32 {
    run(&mut Gpu::with_cache_folder(device, ShaderSources::new().folder(folder), &folder.join("cache")).unwrap())
        .unwrap()
}

/// The cache's files, each with its contents and the time at which it was written.
fn entries(folder: &Path) -> Vec<(PathBuf, Vec<u8>, std::time::SystemTime)> {
    let paths = fs::read_dir(folder.join("cache")).unwrap().map(|entry| entry.unwrap().path());
    let mut entries: Vec<_> = paths
        .map(|path| (path.clone(), fs::read(&path).unwrap(), path.metadata().unwrap().modified().unwrap()))
        .collect();
    entries.sort();
    entries
}

#[test]
fn a_shader_is_compiled_once_until_an_include_changes() {
    let (gpu, folder) = (gpu_with(&[]), tempfile::tempdir().unwrap());
    save(folder.path(), "uint value() { return 1; }");
    assert_eq!(run_in(gpu.device(), folder.path()), 1);
    let first = entries(folder.path());
    assert_eq!(run_in(gpu.device(), folder.path()), 1);
    assert_eq!(entries(folder.path()), first);
    save(folder.path(), "uint value() { return 2; }");
    assert_eq!(run_in(gpu.device(), folder.path()), 2);
}

/// How many of the cache's files hold SPIR-V.
fn module_count(folder: &Path) -> usize {
    const SPIRV_MAGIC: [u8; 4] = 0x0723_0203_u32.to_le_bytes();
    const CHECKSUM_BYTES: usize = 32;
    entries(folder).iter().filter(|(_, bytes, _)| bytes[CHECKSUM_BYTES..].starts_with(&SPIRV_MAGIC)).count()
}

#[test]
fn only_an_edit_that_reaches_the_code_costs_a_compile() {
    let (gpu, folder) = (gpu_with(&[]), tempfile::tempdir().unwrap());
    let run_with = |text: &str| {
        save(folder.path(), text);
        (run_in(gpu.device(), folder.path()), module_count(folder.path()))
    };
    let (_, modules) = run_with("#define USED 1\nuint value() { return USED; }");
    assert!(modules > 0);
    assert_eq!(
        run_with("// A comment.\n\n#define UNUSED 7\n#define USED 1\nuint value() { return USED; }"),
        (1, modules)
    );
    assert_eq!(run_with("#define USED 2\nuint value() { return USED; }"), (2, 2 * modules));
}

#[test]
fn an_edit_under_a_macro_of_the_compiler_is_compiled() {
    let gpu = gpu_with(&[]);
    let conditions = [
        "defined(__spirv__)",
        "__SHADER_TARGET_STAGE == __SHADER_STAGE_COMPUTE",
        "__SHADER_TARGET_MAJOR == 6 && __SHADER_TARGET_MINOR == 6",
    ];
    for condition in conditions {
        let folder = tempfile::tempdir().unwrap();
        for value in [1, 2] {
            save(folder.path(), &format!("#if {condition}\nuint value() {{ return {value}; }}\n#endif"));
            assert_eq!(run_in(gpu.device(), folder.path()), value, "{condition}");
        }
    }
}

#[test]
fn a_shader_that_insists_on_its_stage_is_compiled_once() {
    let (gpu, folder) = (gpu_with(&[]), tempfile::tempdir().unwrap());
    let guard = "#if __SHADER_TARGET_STAGE != __SHADER_STAGE_COMPUTE\n#error another stage\n#endif";
    save(folder.path(), &format!("{guard}\nuint value() {{ return 3; }}"));
    assert_eq!(run_in(gpu.device(), folder.path()), 3);
    let first = entries(folder.path());
    assert_eq!(run_in(gpu.device(), folder.path()), 3);
    assert_eq!(entries(folder.path()), first);
}

#[test]
fn cached_code_does_not_hide_an_error_of_the_preprocessor() {
    let (gpu, folder) = (gpu_with(&[]), tempfile::tempdir().unwrap());
    save(folder.path(), "uint value() { return 1; }");
    run_in(gpu.device(), folder.path());
    for (line, expected) in [("#error not yet", "not yet"), ("#include \"absent.hlsl\"", "absent.hlsl")] {
        save(folder.path(), &format!("{line}\nuint value() {{ return 1; }}"));
        let sources = ShaderSources::new().folder(folder.path());
        let mut gpu = Gpu::with_cache_folder(gpu.device(), sources, &folder.path().join("cache")).unwrap();
        let message = run(&mut gpu).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn damaged_entries_are_rebuilt() {
    let (gpu, folder) = (gpu_with(&[]), tempfile::tempdir().unwrap());
    save(folder.path(), "uint value() { return 5; }");
    run_in(gpu.device(), folder.path());
    let damages: [fn(&mut Vec<u8>); 3] =
        [Vec::clear, |bytes| bytes.truncate(bytes.len() - 9), |bytes| *bytes.last_mut().unwrap() ^= 1];
    for damage in damages {
        let mut damaged = entries(folder.path());
        for (path, bytes, _) in &mut damaged {
            damage(bytes);
            fs::write(path, bytes).unwrap();
        }
        assert_eq!(run_in(gpu.device(), folder.path()), 5);
        assert!(damaged.iter().all(|(path, bytes, _)| fs::read(path).unwrap() != *bytes));
    }
}

#[test]
fn a_cache_that_cannot_be_written_only_costs_time() {
    let (gpu, folder) = (gpu_with(&[]), tempfile::tempdir().unwrap());
    save(folder.path(), "uint value() { return 9; }");
    fs::write(folder.path().join("cache"), "a file, where the folder should be").unwrap();
    assert_eq!(run_in(gpu.device(), folder.path()), 9);
}

/// Runs itself again in several processes, which fill one empty cache with the same shaders at once.
#[test]
fn processes_share_one_cache() {
    const VARIABLE: &str = "LUCERNA_TEST_SHARED_CACHE";
    const SHADERS: u32 = 12;
    let fill = |cache: &Path| {
        let gpu = gpu_with(&[]);
        for value in 0..SHADERS {
            let text = format!(
                "RWStructuredBuffer<uint> result; [numthreads(1, 1, 1)] void main() {{ result[0] = {value}; }}"
            );
            let mut gpu =
                Gpu::with_cache_folder(gpu.device(), ShaderSources::new().file("main.hlsl", text), cache).unwrap();
            assert_eq!(run(&mut gpu).unwrap(), value);
        }
    };
    if let Some(cache) = std::env::var_os(VARIABLE) {
        return fill(cache.as_ref());
    }
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .args(["--exact", "cache::processes_share_one_cache"])
        .env(VARIABLE, folder.path().join("cache"))
        .stdout(Stdio::piped());
    for child in [(); 3].map(|()| command.spawn().unwrap()) {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
    assert_eq!(
        entries(folder.path()).len(),
        3 * SHADERS as usize + 1,
        "each shader's name, its code as compiled and as edited, and the driver's own"
    );
    fill(&folder.path().join("cache"));
}
