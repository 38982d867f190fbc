//! The input is a whole pbrt, glTF, GLB, OBJ, FBX or PLY file.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lucerna_content_fuzz::load_and_check(&[("scene", bytes)]));
