//! Compiles the gRPC schema, with no need for `protoc`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Tests that need real data show as ignored unless this is set.
    println!("cargo::rerun-if-env-changed=WORDKIN_DATA");
    if std::env::var_os("WORDKIN_DATA").is_some() {
        println!("cargo::rustc-cfg=real_data");
    }
    #[cfg(feature = "server")]
    compile_schema()?;
    Ok(())
}

#[cfg(feature = "server")]
fn compile_schema() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_source_info(true);
    compiler.open_file("wordkin/v1/wordkin.proto")?;
    let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    let descriptors = compiler.encode_file_descriptor_set();
    std::fs::write(out.join("descriptors.bin"), descriptors)?;
    tonic_prost_build::configure()
        .btree_map(".")
        .build_server(false)
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}
