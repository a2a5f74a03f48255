//! Compiles the gRPC schema, with no need for `protoc`.

use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    // Tests that need real data show as ignored unless this is set.
    println!("cargo::rerun-if-env-changed=WORDKIN_DATA");
    println!("cargo::rustc-check-cfg=cfg(real_data)");
    if std::env::var_os("WORDKIN_DATA").is_some() {
        println!("cargo::rustc-cfg=real_data");
    }
    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_source_info(true).open_file("wordkin/v1/wordkin.proto")?;
    std::fs::write(
        PathBuf::from(std::env::var("OUT_DIR")?).join("descriptors.bin"),
        compiler.encode_file_descriptor_set(),
    )?;
    Ok(tonic_prost_build::configure().btree_map(".").compile_fds(compiler.file_descriptor_set())?)
}
