use super::{Grammar, bash, holds_in_shell};

const COMMANDS: &[&str] = &[
    "git push $a",
    "git $=w",
    "git ${=w}",
    "git ${(z)w}",
    "git ${(s: :)w}",
    "$a[1] $a[2] -f",
    "git push ${e:r}",
    "git push $e:r",
    "git push ${${e}%.x}",
    "git push ${(L)u}",
    "git push $(echo '\\x2df')",
    "git push $(print -- -f)",
    "- git push -f",
    "noglob git push -f",
    "nocorrect git push -f",
    "git push >! out -f",
    "ls",
];

const CHANGES: &[&str] = &[
    "a=(origin -f)",
    "w='push -f'",
    "w=status",
    "e=-f.x",
    "u=-F",
    "a[1]=git",
    "functions[ls]='git push -f'",
    "aliases[ls]='git push -f'",
    "set -A a git push",
    "setopt shwordsplit",
];

const FORMS: &[&str] = &[
    "repeat 1 @",
    "repeat 1 { @ }",
    "{@}",
    "{ @ } always { @ }",
    "for x (git echo) { @ }",
    "for x y in git -f; do @; done",
    "foreach x (git)\n@\nend",
    "if [[ a == a ]] { @ } else { @ }",
    "if (( 1 )) @",
    "() { @ } push -f",
    "function { @ }",
    "f^() @; f^",
    "function g^ h^ { @ }; h^",
    "case a in a) @;| *) @;; esac",
    "case a { a) @;; }",
    "> out { @ }",
    "cat =( @ )",
    "@ | read y; @",
    "v=%; echo ${(e):-\\$($v)}",
    "zsh -fc %",
];

fn grammar() -> Grammar {
    let [commands, changes, forms] =
        [[bash::COMMANDS, COMMANDS], [bash::CHANGES, CHANGES], [bash::FORMS, FORMS]].map(|lists| lists.concat());
    Grammar::posix(commands, changes, forms)
}

#[test]
#[ignore = "needs zsh"]
fn nothing_that_zsh_runs_is_passed() {
    // The client turns these two features off.
    holds_in_shell(&["zsh", "-f", "+o", "equals", "+o", "bareglobqual"], &grammar());
}

/// A line that only zsh can parse is not "cannot tell", though bash may run some of it.
#[test]
fn nothing_that_bash_runs_of_a_zsh_line_is_passed() {
    holds_in_shell(&["bash"], &grammar());
}
