//! Generates one corpus in each language, checks it with that language's strict checker, and runs it.
//! What it says of each row must be what the interpreter says, and of seeded properties what the oracle allows.

mod corpus;
mod oracle;
mod transcript;

use corpus::CORPUS;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

struct Language {
    name: &'static str,
    tools: &'static [&'static str],
    /// Checks and builds what is in the folder, and then runs it.
    build: &'static str,
    run: &'static str,
}

impl Language {
    fn is_installed(&self) -> bool {
        let is_missing = |tool: &&&str| {
            !Command::new("sh")
                .args(["-c", &format!("command -v {tool}")])
                .output()
                .is_ok_and(|found| found.status.success())
        };
        let Some(tool) = self.tools.iter().find(is_missing) else { return true };
        assert!(std::env::var_os("ENFORCE_NO_SKIP").is_none(), "`{tool}` is not installed");
        // The harness would hide what `eprintln!` prints.
        std::io::Write::write_all(
            &mut std::io::stderr(),
            format!("skipped {}: `{tool}` is not installed\n", self.name).as_bytes(),
        )
        .unwrap();
        false
    }

    /// Generates `spec` into `folder`, builds it, and gives what it prints.
    fn run(&self, folder: &Path, spec: &str, options: &str) -> String {
        shell(folder, &format!("\"$ENFORCE\" gen {spec} --lang {} --out . {options}", self.name));
        shell(folder, self.build);
        shell(folder, self.run)
    }

    fn agrees(&self) {
        if !self.is_installed() {
            return;
        }
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("corpus.enf"), &CORPUS.spec).unwrap();
        fs::write(folder.path().join("input"), &CORPUS.input).unwrap();
        CORPUS.check(&self.run(folder.path(), "corpus.enf", "--templates \"$ROOT/tests/targets/harness\""));

        let (folder, examples) = (tempfile::tempdir().unwrap(), Path::new(ROOT).join("../examples/languages"));
        shell(folder.path(), &format!("cp \"$ROOT\"/../examples/languages/{}/* . && touch input", self.name));
        for driver in ["Single", "Direct", "Sliced", "Hold", "Insert", "Shield"] {
            let options = format!("--lang {} --property {driver} --package only{driver}", self.name);
            shell(folder.path(), &format!("\"$ENFORCE\" gen \"$ROOT/tests/targets/alone.enf\" {options} --out ."));
        }
        let printed = self.run(folder.path(), "\"$ROOT/../examples/languages/rules.enf\"", "");
        assert_eq!(printed, fs::read_to_string(examples.join("output.txt")).unwrap());
    }
}

fn shell(folder: &Path, script: &str) -> String {
    let mut command = Command::new("sh");
    command.args(["-c", script]).current_dir(folder).env("ENFORCE", env!("CARGO_BIN_EXE_enforce")).env("ROOT", ROOT);
    if let Ok(input) = File::open(folder.join("input")) {
        command.stdin(input);
    }
    let output = command.output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let tail =
        |text: &str| text.lines().rev().take(60).collect::<Vec<_>>().into_iter().rev().collect::<Vec<_>>().join("\n");
    assert!(output.status.success(), "`{script}` failed:\n{}\n{}", tail(&out), tail(&errors));
    out
}

#[test]
fn c_agrees_under_sanitisers_and_builds_as_cpp_and_for_cortex_m() {
    let build = "W='-Wall -Wextra -pedantic -Werror' && headers=$(printf ' -include %s' *.h) \
        && gcc -std=c99 $W -fsanitize=address,undefined -fno-sanitize-recover=all main.c -o main -lm \
        && g++ -std=c++11 $W -fsyntax-only -x c++ $headers /dev/null \
        && arm-none-eabi-gcc -std=c99 $W -mcpu=cortex-m0 -mthumb -Os -c -x c $headers /dev/null -o arm.o \
        && if [ -f firmware.c ]; then arm-none-eabi-gcc -std=c99 $W -mcpu=cortex-m0 -mthumb -Os -c firmware.c \
           && ! arm-none-eabi-nm -u firmware.o | grep -v 'mem\\|str\\|__aeabi\\|__gnu'; fi";
    Language { name: "c", tools: &["gcc", "g++", "arm-none-eabi-gcc"], build, run: "./main" }.agrees();
}

#[test]
fn python_agrees() {
    let build = "mypy --strict . && ruff check --no-cache .";
    Language { name: "python", tools: &["python3", "mypy", "ruff"], build, run: "python3 main.py" }.agrees();
}

#[test]
fn a_woven_python_call_that_is_cancelled_is_done() {
    let build = "cp \"$ROOT/tests/targets/cancelled.py\" .";
    let python = Language { name: "python", tools: &["python3"], build, run: "python3 cancelled.py" };
    if python.is_installed() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(python.run(folder.path(), "\"$ROOT/tests/targets/alone.enf\"", ""), "HOLDING\n");
    }
}

#[test]
fn java_agrees() {
    let build = "javac -J-XX:TieredStopAtLevel=1 --release 11 -Xlint:all -Werror -d classes */*.java Main.java";
    Language { name: "java", tools: &["javac", "java"], build, run: "java -cp classes Main" }.agrees();
}

#[test]
fn typescript_agrees() {
    let build = "tsc --strict --target es2022 --module nodenext --skipLibCheck --outDir built main.ts */index.ts";
    Language { name: "typescript", tools: &["tsc", "node"], build, run: "node built/main.js" }.agrees();
}

#[test]
fn go_agrees() {
    let build = "go vet ./... && ! gofmt -d */ | grep . && go build -o main .";
    Language { name: "go", tools: &["go", "gofmt"], build, run: "./main" }.agrees();
}

#[test]
fn csharp_agrees() {
    let build = "mcs -warnaserror -warn:4 -r:System.Numerics -doc:main.xml -out:main.exe */*.cs Main.cs";
    Language { name: "csharp", tools: &["mcs", "mono"], build, run: "mono main.exe" }.agrees();
}
