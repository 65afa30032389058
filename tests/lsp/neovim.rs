//! A real editor, set up as the manual says.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::support::{LOCKS, PEPC, Run, Scratch, project_path};

#[test]
#[ignore = "needs Neovim"]
fn neovim_shows_a_finding_repairs_completes_and_formats() {
    let scratch = Scratch::with_policy("deny   {\nrun \"git\u{a0}push *\"\n}");
    let manual = fs::read_to_string(project_path("docs/editors.md")).unwrap();
    let set_up = manual.split("```lua\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    scratch.write("init.lua", set_up).write("pepc.toml", "");

    let inherited = env::var_os("PATH").unwrap();
    let path =
        env::join_paths([Path::new(PEPC).parent().unwrap().into()].into_iter().chain(env::split_paths(&inherited)));
    let mut neovim = Command::new("nvim");
    neovim.current_dir(scratch.path("")).env_clear().env("PATH", path.unwrap()).env("HOME", scratch.path("home"));
    neovim.args(["--headless", "-u", "init.lua", "-l"]).arg(project_path("tests/lsp/neovim.lua"));
    Run::of(&mut neovim, "").exits(0);

    let expected = format!("use \"std:git-safety\"\ndeny {{\n    run \"git\u{a0}push *\" \"git push *\"\n}}\n{LOCKS}");
    assert_eq!(scratch.read("policies/default.kdl"), expected);
}
