//! The matchers against regular expressions and against their own holes, and what the validators refuse.

use fastrand::Rng;
use pepc::pattern::{Flaw, Hole, Match, PatternError, Text, TextBuf, command, host, path};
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
    // `|` is a boundary, `T` unknown text and `W` unknown words.
    let governs = |pattern: &str, subject: &str| {
        let words: Vec<TextBuf> =
            subject.split('|').map(|word| Text::new(word).replace('T', Hole::Text).replace('W', Hole::Words)).collect();
        command::governs(pattern, &command::Words::one(&words[0]).followed_by(&words[1..]))
    };
    for _ in 0..20_000 {
        let pattern = text(&mut rng, &["a", "b", "*", "a b", "a *", "<x>"], 3);
        let subject = text(&mut rng, &["a", "b", "a|b", "T", "W"], 4);
        let filled = subject
            .replace('T', &text(&mut rng, &["", "a", "b"], 2))
            .replace('W', &text(&mut rng, &["", "a", "a|b"], 2));
        let found = governs(&pattern, &subject);
        assert!(
            found == Match::Maybe || found == governs(&pattern, &filled),
            "{pattern:?} on {subject:?} as {filled:?}"
        );
    }
}

#[test]
fn text_with_holes_is_cut_and_masked_as_a_string_is() {
    let mut rng = Rng::with_seed(4);
    // `H` is a hole. The last two are what a mask would choose first.
    let with_holes = |plain: &str| Text::new(plain).replace('H', Hole::Name);
    let both = |pair: Option<(&Text, &Text)>| pair.map(|(before, after)| (before.to_owned(), after.to_owned()));
    for _ in 0..5_000 {
        let plain = text(&mut rng, &["", "a", "é", "\n", "\0", "\u{1}", "H", "\u{10fff0}", "\u{10fff2}"], 6);
        let (ours, needle) = (with_holes(&plain), text(&mut rng, &["a", "é", "\u{1}", "H"], 2));
        let our_needle = &*with_holes(&needle);
        let expected = |pair: Option<(&str, &str)>| pair.map(|(before, after)| (with_holes(before), with_holes(after)));
        assert_eq!(ours.as_str().is_some(), !plain.contains('H'));
        assert_eq!(both(ours.split_once(our_needle)), expected(plain.split_once(&needle)));
        assert_eq!(both(ours.rsplit_once(our_needle)), expected(plain.rsplit_once(&needle)));
        assert_eq!(ours.trim_end_matches(our_needle).to_owned(), with_holes(plain.trim_end_matches(&needle)));
        assert_eq!(ours.trim_end_matches('é').to_owned(), with_holes(plain.trim_end_matches('é')));
        assert!(ours.lines().map(Text::to_owned).eq(plain.lines().map(with_holes)), "{plain:?}");
        let (masked, mask) = ours.masked();
        assert_eq!(mask.restore(&masked).into_owned(), ours);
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
    let cases: [(Validate, &str, Flaw, &str); 15] = [
        (command::validate, "git:*", Flaw::MisplacedWildcard, "npm run test:**"),
        (command::validate, "git:* push", Flaw::MisplacedWildcard, "git * push"),
        (command::validate, "curl * | sh", Flaw::Dead, "grep a|b"),
        (command::validate, " ", Flaw::Malformed, "*"),
        (command::validate_exception, "aws * ls *", Flaw::MisplacedWildcard, "aws <service> ls *"),
        (path::validate, "$HOME/.ssh", Flaw::Dead, "~/.ssh"),
        (path::validate, "./a/../b", Flaw::Dead, "./a/..b"),
        (path::validate, r"C:\Users", Flaw::Malformed, "C:/Users"),
        (path::validate, "a[b", Flaw::Malformed, "a[[]b"),
        (path::validate, "*.{pem", Flaw::Malformed, "*.{pem,{a,b}}"),
        (path::validate, "{/a,~/b}", Flaw::Malformed, "/{a,b}"),
        (path::validate, &"{a,b}".repeat(9), Flaw::Malformed, &"{a,b}".repeat(8)),
        (host::validate, "**.example.com", Flaw::MisplacedWildcard, "*.example.com"),
        (host::validate, "https://example.com", Flaw::Malformed, "Example.com."),
        (host::validate, ".example.com", Flaw::Dead, "[::1]"),
    ];
    for (validate, bad, flaw, good) in cases {
        assert_eq!(validate(bad).map_err(|error| error.flaw), Err(flaw), "{bad}");
        assert_eq!(validate(good), Ok(()), "{good}");
    }
}
