//! Whole processes, run in turn so that the machine's moods fall on all of them alike.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

/// Set once the benchmark has moved into its scratch folder.
const SCRATCH: &str = "PEPC_BENCH_SCRATCH";
const SANDBOXED: &str = "PEPC_BENCH_SANDBOXED";

type Group = (&'static str, fn(&Bench));

pub fn run(groups: &[Group]) {
    let Some(scratch) = env::var_os(SCRATCH) else { return prepare_and_run_again() };
    let bench = Bench { pepc: env::var_os("PEPC").unwrap().into(), scratch: scratch.into() };
    let wanted: Vec<String> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    println!("{} cores; each figure is a median", thread::available_parallelism().unwrap());
    for (name, group) in groups {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            group(&bench);
        }
    }
}

/// Builds what is needed, then runs this program again with no network and a read-only disk.
fn prepare_and_run_again() {
    let pepc = env::var_os("PEPC").map(PathBuf::from).unwrap_or_else(|| {
        succeed(Command::new(env!("CARGO")).arg("build-static"));
        Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("release/pepc")
    });
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    // A copy, as `pepc install` makes: the linker's own output is laid out differently in the page cache.
    fs::copy(pepc, folder.join("pepc")).unwrap();
    fs::write(folder.join("empty.rs"), "fn main() {}").unwrap();
    let flags = ["-O", "-Cstrip=symbols", "-Ctarget-feature=+crt-static", "-Crelocation-model=static"];
    succeed(Command::new("rustc").args(flags).arg("--out-dir").arg(folder).arg(folder.join("empty.rs")));

    let mut sandbox = Command::new("bwrap");
    sandbox.args(["--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]);
    sandbox.arg("--bind").args([folder, folder]).args(["--setenv", SANDBOXED, "1"]);
    let works = Command::new("bwrap").args(sandbox.get_args()).arg("true").status().is_ok_and(|it| it.success());
    let mut again = if works { sandbox } else { Command::new("env") };
    again.arg(env::current_exe().unwrap()).args(env::args_os().skip(1));
    succeed(again.env(SCRATCH, folder).env("PEPC", folder.join("pepc")));
}

fn succeed(command: &mut Command) {
    assert!(command.status().unwrap().success(), "{command:?} failed");
}

pub struct Bench {
    pub pepc: PathBuf,
    scratch: PathBuf,
}

/// One command to time.
pub struct Case {
    pub label: String,
    pub command: Command,
    pub stdin: Option<PathBuf>,
    /// Must be in its output, so that a quick failure is never taken for speed.
    pub expect: &'static str,
}

impl Bench {
    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// In the scratch folder, with a scratch home and no other environment.
    pub fn command(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.scratch).env_clear();
        command.env("HOME", self.path("home")).env("PATH", env::var_os("PATH").unwrap());
        command
    }

    /// Builds a policy, and gives its Linux table's path in the scratch folder.
    pub fn table(&self, name: &str, policy: &str) -> String {
        self.write(&format!("{name}/policies/default.kdl"), policy);
        let built = self.command(&self.pepc, &["build"]).current_dir(self.path(name)).output().unwrap();
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&[built.stdout, built.stderr].concat()));
        format!("{name}/out/default/linux/pep-table.json")
    }

    /// Another project's program: `$NAME`, or the one on `PATH`. It is never run outside the sandbox.
    pub fn peer(&self, name: &str) -> Option<PathBuf> {
        let named = env::var_os(name.to_uppercase().replace('-', "_")).map(PathBuf::from);
        let found = named.or_else(|| on_path(name)).filter(|_| env::var_os(SANDBOXED).is_some());
        if found.is_none() {
            println!("\nSkipping {name}: it needs the program and a working bubblewrap.");
        }
        found
    }

    /// Prints each case's wall time, its ratio to the first case's, and its peak memory.
    pub fn compare(&self, title: &str, rounds: usize, mut cases: Vec<Case>) {
        let memory: Vec<String> = cases.iter_mut().map(|case| self.check_and_weigh(case)).collect();
        let mut times = vec![Vec::with_capacity(rounds); cases.len()];
        let mut order: Vec<usize> = (0..cases.len()).collect();
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..rounds {
            // A program inherits cold caches from a large one, so none always follows the same.
            random.shuffle(&mut order);
            for &index in &order {
                times[index].push(cases[index].time());
            }
        }
        let medians: Vec<f64> = times.iter_mut().map(|times| percentile_ms(times, 50)).collect();
        println!("\n{title} ({rounds} rounds)");
        for ((case, median), memory) in cases.iter().zip(&medians).zip(memory) {
            println!("  {:<34} {median:>9.3} ms {:>7.2}x {memory:>10}", case.label, median / medians[0]);
        }
    }

    /// Prints the median of `peer`'s time over `ours`, each of which is run on every input in turn.
    pub fn compare_on_each(&self, title: &str, inputs: &[PathBuf], mut ours: Case, mut peer: Case) {
        const ROUNDS: usize = 3;
        let memory = [&mut ours, &mut peer].map(|case| {
            case.stdin = inputs.first().cloned();
            self.check_and_weigh(case)
        });
        let mut random = fastrand::Rng::with_seed(0);
        let (mut medians, mut ratios) = ([Vec::new(), Vec::new()], Vec::new());
        for input in inputs {
            let mut times = [Vec::new(), Vec::new()];
            for _ in 0..ROUNDS {
                let mut turns: Vec<_> = [&mut ours, &mut peer].into_iter().zip(&mut times).collect();
                random.shuffle(&mut turns);
                for (case, times) in turns {
                    case.stdin = Some(input.clone());
                    times.push(case.time());
                }
            }
            let [own, other] = times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1);
            medians[0].push(own);
            medians[1].push(other);
            ratios.push(other.div_duration_f64(own));
        }
        ratios.sort_by(f64::total_cmp);
        println!("\n{title} ({} calls)", inputs.len());
        for ((case, times), memory) in [ours, peer].into_iter().zip(&mut medians).zip(memory) {
            let (median, slow) = (percentile_ms(times, 50), percentile_ms(times, 99));
            println!("  {:<34} {median:>9.3} ms, p99 {slow:.3} ms {memory:>10}", case.label);
        }
        println!("  the median of each call's ratio: {:.2}x", ratios[ratios.len() / 2]);
    }

    /// The kernel counts a parent's memory towards its child's peak, so GNU time, which is small, is the parent.
    fn check_and_weigh(&self, case: &mut Case) -> String {
        let input = case.input();
        let output = case.command.stdin(input).output().unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(said.contains(case.expect), "{} said: {said:.500}", case.label);

        let Some(time) = on_path("time") else { return String::new() };
        let mut weigh = self.command(time, &["--quiet", "--format=%M", "--output=peak"]);
        weigh.arg(case.command.get_program()).args(case.command.get_args()).stdin(case.input());
        weigh.current_dir(case.command.get_current_dir().unwrap()).output().unwrap();
        let peak = fs::read_to_string(weigh.get_current_dir().unwrap().join("peak")).unwrap();
        format!("{:.1} MB", peak.trim().parse::<f64>().unwrap() * 1024.0 / 1e6)
    }
}

impl Case {
    fn input(&self) -> Stdio {
        self.stdin.as_ref().map_or_else(Stdio::null, |path| File::open(path).unwrap().into())
    }

    fn time(&mut self) -> Duration {
        let (input, sink) = (self.input(), || File::options().write(true).open("/dev/null").unwrap());
        self.command.stdin(input).stdout(sink()).stderr(sink());
        let start = Instant::now();
        self.command.status().unwrap();
        start.elapsed()
    }
}

pub fn percentile_ms(times: &mut [Duration], percent: usize) -> f64 {
    times.select_nth_unstable(times.len() * percent / 100).1.as_secs_f64() * 1e3
}

fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file())
}
