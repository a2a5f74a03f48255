//! Compiles the gRPC schema, with no need for `protoc`.

use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    // Tests that need real data show as ignored unless this is set.
    println!("cargo::rerun-if-env-changed=WORDKIN_DATA");
    if std::env::var_os("WORDKIN_DATA").is_some() {
        println!("cargo::rustc-cfg=real_data");
    }
    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler
        .include_source_info(true)
        .open_file("wordkin/v1/wordkin.proto")?;
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(
        out.join("descriptors.bin"),
        compiler.encode_file_descriptor_set(),
    )?;
    tonic_prost_build::configure()
        .btree_map(".")
        .build_server(false)
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}
