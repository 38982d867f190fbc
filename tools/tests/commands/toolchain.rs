//! `lucerna setup` and `doctor`, and the advice when something is missing. `tools/check-install` runs a real setup.

use crate::support::{Folder, assert_says, printed};

#[test]
fn doctor_lists_what_it_found() {
    let report = Folder::new().run("doctor");
    for expected in ["Device 0", "tracers:", "compute", "dxcompiler", "compile and run"] {
        assert_says(&report, expected);
    }
}

#[test]
fn a_second_setup_runs_no_program() {
    let output = Folder::new().command("setup").env("PATH", "").output().unwrap();
    assert_eq!(printed(0, output).lines().count(), 1);
}

#[test]
fn a_missing_or_broken_compiler_gets_advice() {
    let folder = Folder::new();
    for library in ["absent.so", "room.pbrt"] {
        for arguments in ["doctor", "render room.pbrt -o a.exr"] {
            let output = folder.command(arguments).env("LUCERNA_DXC", folder.path(library)).output().unwrap();
            assert_says(&printed(1, output), "lucerna setup");
        }
    }
}

#[test]
fn a_missing_driver_gets_advice_and_info_needs_none() {
    let folder = Folder::new();
    let run = |status, arguments| {
        printed(status, folder.command(arguments).env("VK_DRIVER_FILES", folder.path("absent.json")).output().unwrap())
    };
    for arguments in ["doctor", "render room.pbrt -o a.exr", "view"] {
        assert_says(&run(1, arguments), "lucerna setup");
    }
    assert_says(&run(0, "info room.pbrt").to_lowercase(), "triangles");
}

#[cfg(unix)]
#[test]
fn nothing_is_loaded_from_a_folder_that_others_can_write() {
    use std::os::unix::fs::PermissionsExt;
    let (folder, cache) = (Folder::new(), tempfile::tempdir_in("/tmp").unwrap());
    let open = cache.path().join("lucerna");
    for name in ["dxc/libdxcompiler.so", "vulkan/lib/libvulkan.so.1", "denoiser/lib/libOpenImageDenoise.so.2"] {
        std::fs::create_dir_all(open.join(name).parent().unwrap()).unwrap();
        std::fs::write(open.join(name), "").unwrap();
    }
    for (place, mode) in [(cache.path(), 0o755), (&open, 0o777)] {
        std::fs::set_permissions(place, PermissionsExt::from_mode(mode)).unwrap();
    }
    let run = |arguments| {
        let mut command = folder.command(arguments);
        command.env("XDG_CACHE_HOME", cache.path()).env("LUCERNA_DXC", open.join("dxc/libdxcompiler.so"));
        printed(1, command.output().unwrap())
    };
    let report = run("doctor");
    for name in ["dxc/libdxcompiler.so", "vulkan"] {
        assert_says(&report, &format!("nothing is loaded from {}", open.join(name).display()));
    }
    assert_says(&run("setup"), &format!("other users can write to {}", open.display()));
}
