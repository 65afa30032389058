//! Links the binary so that no variable can load other code into it. A user's settings reach the hook's environment.
//!
//! `crt-static` would do this on Linux, but a package cannot ask for it: `cargo install --git` and `pip` would
//! each give a dynamic hook.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// What Rust's standard library links to, besides `gcc_s`.
const LIBRARIES: [&str; 6] = ["c", "m", "dl", "rt", "util", "pthread"];
const RUNTIME: &str = "-l:libgcc_eh.a -l:libgcc.a";

pub fn seal(out: &Path) {
    let target = |key: &str| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("OS") == "macos" {
        // dyld ignores its variables for a program that has this section.
        link_with("-Wl,-sectcreate,__RESTRICT,__restrict,/dev/null");
    } else if target("OS") == "linux" && target("ENV") == "gnu" && !target("FEATURE").contains("crt-static") {
        if has_static_libc() {
            link_statically(&out.join("static"));
        } else {
            println!(
                "cargo::warning=with no libc.a (glibc-static), `pepc install` will not take this build for the hook"
            );
        }
    }
}

/// Rust asks for shared libraries by name. A linker script under each name gives the archive instead.
fn link_statically(scripts: &Path) {
    let write = |name: &str, archives: &str| {
        fs::write(scripts.join(format!("lib{name}.so")), format!("GROUP({archives})\n"))
            .expect("cargo's folder is writable");
    };
    fs::create_dir_all(scripts).expect("cargo's folder is writable");
    write("gcc_s", RUNTIME);
    for name in LIBRARIES {
        write(name, &format!("-l:lib{name}.a {RUNTIME}"));
    }
    link_with(&format!("-L{}", scripts.display()));
    link_with("-static");
    link_with("-no-pie");
}

fn has_static_libc() -> bool {
    let linker = env::var_os("RUSTC_LINKER").unwrap_or_else(|| "cc".into());
    // It prints the bare name of a file that it cannot find.
    Command::new(linker).arg("-print-file-name=libc.a").output().is_ok_and(|found| found.stdout.starts_with(b"/"))
}

fn link_with(argument: &str) {
    println!("cargo::rustc-link-arg-bins={argument}");
}
