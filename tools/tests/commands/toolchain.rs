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
