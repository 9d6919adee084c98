//! `cargo xtask cross-check`: clippy on the binary and its tests for macOS and Windows.
//!
//! It type-checks only. Nothing is linked or run, so no SDK is needed.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell::{cargo, cargo_at, is_on_path, output, run, target};

/// Each target with its back end.
const TARGETS: [(&str, &str); 2] =
    [("aarch64-apple-darwin", "deskhand-macos"), ("x86_64-pc-windows-msvc", "deskhand-windows")];

/// conda-forge has no standard library for macOS at our own minimum version.
const CONDA_RUST: &str = "1.96.0";

pub fn all() -> Result<()> {
    let conda = conda_toolchain_if_needed()?;
    for (triple, back_end) in TARGETS {
        let packages = format!("--package deskhand --package {back_end}");
        let words = format!(
            "clippy --locked --target {triple} {packages} --all-targets --all-features -- -D warnings"
        );
        let mut clippy = match &conda {
            Some(prefix) => conda_cargo(prefix, &words)?,
            None => cargo(&words),
        };
        // In a folder of its own, another compiler does not make the usual build start over.
        run(clippy.env("CARGO_TARGET_DIR", target().join("cross")))?;
    }
    Ok(())
}

/// Installs the targets. Gives the toolchain's folder unless rustup's own toolchain has them.
pub fn conda_toolchain_if_needed() -> Result<Option<PathBuf>> {
    let prefix = target().join("cross-toolchain");
    let triples = TARGETS.map(|(triple, _)| triple);
    if triples.iter().all(|triple| prefix.join("lib/rustlib").join(triple).is_dir()) {
        return Ok(Some(prefix));
    }
    let Err(cause) = output(Command::new("rustup").args(["target", "add"]).args(triples)) else {
        return Ok(None);
    };
    ensure!(
        is_on_path("micromamba"),
        "The cross-check needs rustup's targets, or else micromamba to get them from conda-forge. \
         micromamba is not on PATH, and {cause:#}"
    );
    let libraries = triples.map(|triple| format!("rust-std-{triple}={CONDA_RUST}"));
    let mut create = Command::new("micromamba");
    create.args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]);
    let compiler = ["rust", "rust-src"].map(|package| format!("{package}={CONDA_RUST}"));
    run(create.arg("--prefix").arg(&prefix).args(compiler).args(libraries))?;
    Ok(Some(prefix))
}

pub fn conda_cargo(prefix: &Path, words: &str) -> Result<Command> {
    let programs = prefix.join("bin");
    let mut command = cargo_at(&programs.join("cargo"), words);
    let path = env::var_os("PATH").unwrap_or_default();
    command.env("PATH", env::join_paths([programs].into_iter().chain(env::split_paths(&path)))?);
    // `cargo xtask` points these at the toolchain that built us.
    command.env_remove("CARGO").env_remove("LD_LIBRARY_PATH");
    Ok(command)
}
