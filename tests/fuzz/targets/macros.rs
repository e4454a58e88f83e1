#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| assent_fuzz::properties::macros(text));
