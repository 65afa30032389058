//! The matchers against regular expressions and against their own holes, and what the validators refuse.

use fastrand::Rng;
use pepc::pattern::{Fault, Match, PatternError, command, hole, host, path};
use regex::Regex;

fn text(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(1..=most)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
}

#[test]
fn commands_match_as_a_regex_does() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..300 {
        let pattern = text(&mut rng, &["a", "b", "*", "a b", "a *"], 4).replace("**", "*").replace("**", "*");
        let (body, tail) = pattern.strip_suffix(" *").map_or((&*pattern, ""), |body| (body, "( .*)?"));
        let regex = Regex::new(&format!("^{}{tail}$", body.replace('*', ".*"))).unwrap();
        for _ in 0..30 {
            let subject = text(&mut rng, &["a", "b", " ", "a b"], 5);
            assert_eq!(command::matches(&pattern, &subject), regex.is_match(&subject), "{pattern:?} on {subject:?}");
        }
    }
}

#[test]
fn yes_and_no_hold_for_whatever_fills_a_hole() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..20_000 {
        let pattern = text(&mut rng, &["a", "b", "*", "a b", "a *", "<x>"], 3);
        let subject = text(&mut rng, &["a", "b", "a\0b", "\u{1}", "\u{2}"], 4);
        let filled = subject
            .replace(hole::TEXT, &text(&mut rng, &["", "a", "b"], 2))
            .replace(hole::WORDS, &text(&mut rng, &["", "a", "a\0b"], 2));
        let found = command::governs(&pattern, &subject);
        assert!(
            found == Match::Maybe || found == command::governs(&pattern, &filled),
            "{pattern:?} on {subject:?} as {filled:?}"
        );
    }
}

#[test]
fn paths_match_as_a_regex_does() {
    let mut rng = Rng::with_seed(3);
    let segments = [
        ("a/", "a/"),
        ("B/", "b/"),
        ("*/", "[^/]+/"),
        ("**/", "([^/]+/)*"),
        ("?b/", "[^/]b/"),
        ("[!a]*/", "[^a/][^/]*/"),
        ("{a,b/a}/", "(a|b/a)/"),
    ];
    for _ in 0..300 {
        let (glob, regex): (String, String) =
            (0..rng.usize(1..4)).map(|_| segments[rng.usize(..segments.len())]).unzip();
        for (anchor, start) in [("/", "^"), ("", "^([^/]+/)*")] {
            let (pattern, regex) = ([anchor, &glob].concat(), Regex::new(&[start, &regex].concat()).unwrap());
            let parsed = path::parse(&pattern);
            for _ in 0..15 {
                let subject = text(&mut rng, &["a/", "b/", "éb/", "ab/"], 4);
                let found = parsed.may_match(&subject)
                    && parsed.matches(&subject.split_terminator('/').collect::<Vec<_>>()) == Match::Yes;
                assert_eq!(found, regex.is_match(&subject), "{pattern:?} on {subject:?}");
            }
        }
    }
}

#[test]
fn each_fault_is_refused_and_its_near_miss_is_not() {
    type Validate = fn(&str) -> Result<(), PatternError>;
    let cases: [(Validate, &str, Fault, &str); 15] = [
        (command::validate, "git:*", Fault::MisplacedWildcard, "npm run test:**"),
        (command::validate, "git:* push", Fault::MisplacedWildcard, "git * push"),
        (command::validate, "curl * | sh", Fault::Dead, "grep a|b"),
        (command::validate, " ", Fault::Malformed, "*"),
        (command::validate_exception, "aws * ls *", Fault::MisplacedWildcard, "aws <service> ls *"),
        (path::validate, "$HOME/.ssh", Fault::Dead, "~/.ssh"),
        (path::validate, "./a/../b", Fault::Dead, "./a/..b"),
        (path::validate, r"C:\Users", Fault::Malformed, "C:/Users"),
        (path::validate, "a[b", Fault::Malformed, "a[[]b"),
        (path::validate, "*.{pem", Fault::Malformed, "*.{pem,{a,b}}"),
        (path::validate, "{/a,~/b}", Fault::Malformed, "/{a,b}"),
        (path::validate, &"{a,b}".repeat(9), Fault::Malformed, &"{a,b}".repeat(8)),
        (host::validate, "**.example.com", Fault::MisplacedWildcard, "*.example.com"),
        (host::validate, "https://example.com", Fault::Malformed, "Example.com."),
        (host::validate, ".example.com", Fault::Dead, "[::1]"),
    ];
    for (validate, bad, fault, good) in cases {
        assert_eq!(validate(bad).map_err(|error| error.fault), Err(fault), "{bad}");
        assert_eq!(validate(good), Ok(()), "{good}");
    }
}
