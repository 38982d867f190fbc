//! The input is a whole pbrt, glTF or GLB file.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lucerna_content_fuzz::load_and_check(&[("scene", bytes)]));
