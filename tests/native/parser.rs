//! The bash parser against two others: `bash -n`, and the `shuck` library. No line is run.
//!
//! `PEPC_CORPUS` names a file of other lines to compare, each a JSON string.

use std::process::Command;

use fastrand::Rng;
use pepc::client::rules::Outline;
use pepc::shell::syntax;
use shuck_ast as ast;

const COMMANDS: &[&str] = &[
    "a",
    "b -x 'c d' \"e $f\"",
    "X=1 Y=\"2 3\" g",
    "h 2>&1 >>out <in",
    "3<<<x i {fd}>out",
    ">out j\\ k if then done",
    "l \\\n  m",
    "n ${o:-p q} ${#r[@]} $((1 << 2)) $'s\\'t'",
    "u=(1 [2]=3 # four\n5)",
    "v[i + 1]=w",
    "x {y,z} a#b &>out",
    "[ -f a ]",
    "[[ a =~ ^(b|c d)$ && ( e < f ) ]]",
    "(( i = (j + 1) * 2 ))",
];

/// `@` is a script, and `^` a number that no other form has.
const FORMS: &[&str] = &[
    "@; @",
    "@\n\n@",
    "@ && @",
    "@ ||\n@",
    "{ @; } | { @; } |& a",
    "@ & @",
    "( @ )",
    "{ @\n} 2>out",
    "! { @; }",
    "time -p ( @ )",
    "@ # it's (\n@",
    "if @; then @; elif @; then @; else @; fi",
    "if ( @ ) then { @; } fi",
    "while @; do @; done <in",
    "until @\ndo @\ndone",
    "for i in 1 $( @ ); do @; done",
    "for i do @; done",
    "for ((i = 0; i < 2; i++)); do @; done",
    "select i in a b; do @; done",
    "case $( @ ) in (a|b) @;; c) @;& *) @\nesac",
    "f^() { @; }",
    "function f^ { @; }",
    "a $( @ ) \"b $( @ )\"",
    "a <( @ ) >( @ )",
    "{ a <<E^\n$( @ ) ' \"\nE^\n}",
    "{ a <<'A^' <<-B^ | b\n$( (\nA^\n\t)\n\tB^\n@; }",
];

const NOISE: &[&str] = &["\\\n", "'", "\"", " #", " ", "\n", ";", "&", "|", "(", ")", "{ ", " }", "<", "\\"];

fn script(rng: &mut Rng, depth: usize) -> String {
    if depth == 0 || rng.u8(..4) == 0 {
        return COMMANDS[rng.usize(..COMMANDS.len())].into();
    }
    let number = rng.u32(..).to_string();
    let filled = FORMS[rng.usize(..FORMS.len())].chars().map(|c| match c {
        '@' => script(rng, depth - 1),
        '^' => number.clone(),
        other => other.to_string(),
    });
    filled.collect()
}

fn lines() -> Vec<String> {
    if let Ok(path) = std::env::var("PEPC_CORPUS") {
        let text = std::fs::read_to_string(path).unwrap();
        return text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    }
    let mut rng = Rng::with_seed(1);
    (0..400).map(|number| script(&mut rng, number % 4)).collect()
}

fn bash_accepts(line: &str) -> bool {
    let output = Command::new("bash").args(["-O", "extglob", "-n", "-c", "--", line]).output().unwrap();
    output.status.success()
}

#[test]
fn what_bash_accepts_is_read() {
    let mut refused = Vec::new();
    for line in lines() {
        if let Some(fault) = syntax::read_line(&line, syntax::read).fault
            && bash_accepts(&line)
        {
            refused.push(format!("{line:?}: {fault}"));
        }
    }
    assert!(refused.is_empty(), "{}", refused.join("\n"));
}

const ZSH_LINES: &[&str] = &[
    "a >! b >>! c &>| d",
    "a &! b &| c",
    "repeat 2 a; repeat 2 { a }; repeat 2; do a; done",
    "for x (a b) c $x; for x in a b; c; foreach x (a b)\nc\nend",
    "if [[ a ]] { b } elif (( 1 )) { c } else { d }",
    "if [[ a ]] b; while (( 0 )) { c }",
    "{a} always {b}; > c { d }; for e f in g h; do i; done; function j k { l }; case m { n) o;; }",
    "() { a $1 } b c; function { d }; f() g",
    "a .(b|c) *(.) (d|e)f <1-9> =(g)",
    "a $=b $~c $+d $#e $f[1,2] $g:r ${h:t:r} ${(j:,:)i} ${${j}%k} ${$(l)[1]} ${m:#n} ${:-o}",
    "case a in b) c;| (d|e) f;; esac",
    "[[ a == (b|c) ]]; x=( *(N) )",
    "a \"${b:-it's}\"",
];

#[test]
#[ignore = "needs zsh"]
fn what_zsh_accepts_is_read() {
    let accepts =
        |line: &str| Command::new("zsh").args(["-f", "-n", "-c", "--", line]).output().unwrap().status.success();
    let mut refused = Vec::new();
    for line in lines().iter().map(String::as_str).chain(ZSH_LINES.iter().copied()) {
        if let Some(fault) = syntax::read_line(line, syntax::read_zsh).fault
            && (ZSH_LINES.contains(&line) || accepts(line))
        {
            refused.push(format!("{line:?}: {fault}"));
        }
    }
    assert!(refused.is_empty(), "{}", refused.join("\n"));
}

#[test]
fn what_bash_rejects_is_a_fault() {
    let mut rng = Rng::with_seed(2);
    let (mut rejected, mut accepted) = (0, Vec::new());
    for number in 0..600 {
        let mut line = script(&mut rng, number % 3);
        line.insert_str(rng.usize(..=line.len()), NOISE[rng.usize(..NOISE.len())]);
        // The parser does not check the order of a test's operators or the sections of a loop's header.
        if !line.contains("[[") && !line.contains("for ((") && !bash_accepts(&line) {
            rejected += 1;
            if syntax::read_line(&line, syntax::read).fault.is_none() {
                accepted.push(line);
            }
        }
    }
    assert!(accepted.is_empty(), "{accepted:#?}");
    assert!(rejected > 100, "only {rejected} lines were faulty");
}

#[test]
fn every_command_that_shuck_finds_is_found() {
    let (mut compared, mut missed) = (0, Vec::new());
    for line in lines() {
        let parsed = shuck_parser::parser::Parser::new(&line).parse();
        if !parsed.is_ok() || syntax::read_line(&line, syntax::read).fault.is_some() {
            continue;
        }
        let mut expected = Vec::new();
        gather(&parsed.file.body, &mut expected);
        let outline = Outline::of(&line);
        for command in expected {
            // Shuck takes the `3` of `3<<<x` for a word.
            let words = [&command.name].into_iter().chain(&command.args);
            let words = words.filter(|word| !line[word.span.end.offset()..].starts_with("<<<"));
            let words: Vec<_> = words.map(|word| word.span.slice(&line)).filter(|word| !word.is_empty()).collect();
            compared += 1;
            if !outline.commands.iter().any(|found| found.words().ends_with(&words)) {
                missed.push(format!("{line:?}: {words:?}"));
            }
        }
    }
    assert!(missed.is_empty(), "{}", missed.join("\n"));
    println!("{compared} commands were compared");
    assert!(compared > 500);
}

fn gather<'a>(sequence: &'a ast::StmtSeq, found: &mut Vec<&'a ast::SimpleCommand>) {
    sequence.stmts.iter().for_each(|statement| gather_statement(statement, found));
}

fn gather_statement<'a>(statement: &'a ast::Stmt, found: &mut Vec<&'a ast::SimpleCommand>) {
    use ast::CompoundCommand as Compound;
    match &statement.command {
        ast::Command::Simple(simple) => {
            found.push(simple);
            simple.args.iter().for_each(|word| gather_parts(&word.parts, found));
        }
        ast::Command::Binary(binary) => {
            gather_statement(&binary.left, found);
            gather_statement(&binary.right, found);
        }
        ast::Command::Function(function) => gather_statement(&function.body, found),
        ast::Command::Compound(Compound::Time(time)) => time.command.iter().for_each(|it| gather_statement(it, found)),
        ast::Command::Compound(compound) => {
            let bodies = match compound {
                Compound::If(it) => {
                    let others = it.elif_branches.iter().flat_map(|(condition, branch)| [condition, branch]);
                    [&it.condition, &it.then_branch].into_iter().chain(others).chain(&it.else_branch).collect()
                }
                Compound::While(it) => vec![&it.condition, &it.body],
                Compound::Until(it) => vec![&it.condition, &it.body],
                Compound::For(it) => vec![&it.body],
                Compound::ArithmeticFor(it) => vec![&it.body],
                Compound::Select(it) => vec![&it.body],
                Compound::Case(it) => it.cases.iter().map(|arm| &arm.body).collect(),
                Compound::Subshell(body) | Compound::BraceGroup(body) => vec![body],
                _ => Vec::new(),
            };
            bodies.into_iter().for_each(|body| gather(body, found));
        }
        _ => {}
    }
}

fn gather_parts<'a>(parts: &'a [ast::WordPartNode], found: &mut Vec<&'a ast::SimpleCommand>) {
    for part in parts {
        match &part.kind {
            ast::WordPart::DoubleQuoted { parts, .. } => gather_parts(parts, found),
            ast::WordPart::CommandSubstitution { body, .. } | ast::WordPart::ProcessSubstitution { body, .. } => {
                gather(body, found);
            }
            _ => {}
        }
    }
}
