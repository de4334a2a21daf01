//! `enforce annotate` and the aspect: the edits and refusals here, and their meaning under outside tools below.

mod acsl;
mod aspect;
mod assertions;
mod jml;

use crate::support::{Done, Folder};
use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

const DOOR: &str = "property Door { event open, close; match (open close)* open?; }";
const JAVA: &str = "class Door {\n    void open() {\n    }\n\n    void close() { }\n}\n";

/// A folder with a copy of `files`.
fn fixtures() -> Folder {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/annotate/files")).unwrap().flatten();
    files.fold(Folder::with_spec(""), |folder, file| {
        folder.and(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap())
    })
}

/// Whether these programs are all installed. Under CI they must be.
fn has(programs: &[&str]) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let missing =
        programs.iter().find(|program| !std::env::split_paths(&path).any(|folder| folder.join(program).exists()));
    if let Some(program) = missing {
        assert!(std::env::var_os("ENFORCE_NO_SKIP").is_none(), "`{program}` is not installed");
        // The test harness hides what `eprintln!` prints.
        std::io::stderr().write_all(format!("skipped: `{program}` is not installed\n").as_bytes()).unwrap();
    }
    missing.is_none()
}

fn tool(folder: &Folder, line: &str) -> Done {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    command.args(words).current_dir(folder.path("")).env("PWD", folder.path(""));
    Done::of(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
}

fn annotate(spec: &str, name: &str, source: &str, options: &str) -> Done {
    Folder::with_spec(spec).and(name, source).run(&format!("annotate spec.enf {name} {options}"))
}

/// The lines without their marks and indentation.
fn bare(text: &str) -> String {
    let line = |line: &str| line.replace(" // by enforce annotate", "").replace(" // split by enforce annotate", "");
    text.lines().map(|one| line(one).trim().to_string() + "\n").collect()
}

#[track_caller]
fn assert_has(done: &Done, lines: &str) {
    assert!(bare(done.fine()).contains(lines), "no\n{lines}\nin\n{}", done.out);
}

#[test]
fn the_manuals_examples_print_what_it_says() {
    let manual = include_str!("../../../../docs/annotate.md");
    let blocks =
        |opening| manual.split(opening).skip(1).filter_map(|rest: &str| rest.split("```").next()?.split_once('\n'));
    let folder = blocks("```text ").fold(Folder::with_spec(""), |folder, (name, text)| folder.and(name, text));
    assert_eq!(blocks("```console\n$ enforce ").count(), 2);
    for (command, printed) in blocks("```console\n$ enforce ") {
        let done = folder.run(&command.replace('\'', ""));
        assert_eq!(done.fine().to_string() + &done.err, printed);
    }
}

#[test]
fn only_lines_are_added_and_a_second_run_changes_nothing_however_the_file_is_saved() {
    let sources = [
        ("Door.java", "/** D\u{e9} */ class Door { void open() {} @Deprecated void close() { // shut\n\treturn; } }"),
        ("Door.java", JAVA),
        ("door.c", "int n; void open(void) { if (n) return; n++; } /*@ assigns n; */ void close(void) {}\n"),
        ("Door.cs", "class Door {\n  public void open() { }\n  public int close()\n  {\n    return 1;\n  }\n}\n"),
    ];
    let spec = "property Door { event open.ok, open.err, close; match (open.err* open.ok close)* open.err* open.ok?; }";
    for (name, text) in sources {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
        let latin: Vec<u8> = text.chars().map(|one| one as u8).collect();
        for saved in [text.as_bytes(), &windows, &latin] {
            let folder =
                Folder::with_spec(spec).and("other.enf", DOOR).and(name, saved).and(&format!("fresh.{name}"), saved);
            let read = |name: &str| fs::read(folder.path(name)).unwrap();
            assert_eq!(folder.run(&format!("annotate spec.enf {name} --check")).status, 1);
            assert_eq!(read(name), saved);
            folder.run(&format!("annotate spec.enf {name} --in-place")).fine();
            let (once, mut rest) = (read(name), saved.iter().peekable());
            once.iter().for_each(|byte| _ = rest.next_if_eq(&byte));
            assert!(rest.peek().is_none() && once.len() > saved.len() && once[..3] == saved[..3]);
            let count = |byte: u8| once.iter().filter(|&&one| one == byte).count();
            assert_eq!(count(b'\r'), if saved == windows { count(b'\n') } else { 0 });
            assert!(folder.run(&format!("annotate spec.enf {name} --in-place")).err.contains("is up to date"));
            folder.run(&format!("annotate spec.enf {name} --check")).fine();
            // Another spec's annotations replace these without a trace.
            folder.run(&format!("annotate other.enf {name} -i")).fine();
            folder.run(&format!("annotate other.enf fresh.{name} -i")).fine();
            assert_eq!(read(name), read(&format!("fresh.{name}")));
        }
    }
}

#[test]
fn a_mark_in_a_string_or_a_plain_comment_stays() {
    let marked = "\na // by enforce annotate\nb // split by enforce annotate\n";
    for (name, opening, closing) in [
        ("Door.java", "String s = \"\"\"", "\"\"\";"),
        ("Door.java", "/*", "*/"),
        ("Door.cs", "string s = @\"", "\";"),
        ("Door.cs", "string s = $@\"{1}", "\";"),
    ] {
        let source = JAVA.replace("void close", &format!("{opening}{marked}{closing}\nvoid close"));
        let once = annotate(DOOR, name, &source, "");
        assert!(once.fine().contains(marked), "{}", once.out);
        assert_eq!(annotate(DOOR, name, &once.out, "").fine(), once.out);
    }
}

#[test]
fn enums_records_and_functions_behind_a_macro_are_annotated() {
    let spec = "property Door { event open; signal size: i32; require always size > 0; }";
    assert_has(&annotate(spec, "D.java", "enum D { A, B;\nint size; void open() {} }", ""), "B;\n// Door_1");
    assert_has(&annotate(spec, "D.java", "record D(int size) { void open() {} }", ""), "//@ requires");
    assert_has(&annotate(spec, "D.java", "interface D { int size = 1; void open(); }", ""), "//@ requires");
    let spec = "property Door { event open.ok, open.err; match open.err* open.ok; }";
    for (heading, ty) in [
        ("API int", "int"),
        ("int CALL", "int"),
        ("static INLINE unsigned long", "unsigned long"),
        ("API status", "status"),
        ("STATUS", "STATUS"),
        ("API struct door *", "struct door *"),
        ("enum STATUS", "enum STATUS"),
        ("static int __init", "int"),
        ("API\nunsigned char", "unsigned char"),
        ("__attribute__((cold)) const char *", "char *"),
    ] {
        for above in ["", "int n;\n/* Opens. */\n"]
            .into_iter()
            .chain(heading.starts_with("API struct").then_some("DECLARE(n)\n"))
        {
            let done =
                annotate(spec, "door.c", &format!("{above}{heading} open(void) {{ return n; }}"), "--err ret==0");
            assert!(done.fine().contains(&format!("(({ty}) (n))")), "{}", done.out);
            assert!(done.out.contains(&format!("*/ // by enforce annotate\n{heading} open")), "{}", done.out);
        }
    }
    annotate(spec, "door.c", "API STATUS open(void) { return n; }", "--err ret==0").refused(&["does not parse"]);
}

#[cfg(unix)]
#[test]
fn a_file_is_replaced_whole_behind_its_link_and_keeps_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with_spec(DOOR).and("Real.java", JAVA);
    symlink("Real.java", folder.path("Door.java")).unwrap();
    fs::set_permissions(folder.path("Real.java"), fs::Permissions::from_mode(0o640)).unwrap();
    let reader = fs::File::open(folder.path("Real.java")).unwrap();
    folder.run("annotate spec.enf Door.java --in-place").fine();
    assert_eq!(std::io::read_to_string(reader).unwrap(), JAVA);
    assert!(folder.path("Door.java").is_symlink() && folder.read("Real.java").contains("ghost"));
    assert_eq!(fs::metadata(folder.path("Real.java")).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 3);
}

#[test]
fn clauses_join_each_case_of_a_contract_that_is_there() {
    let source = "class Door {
    int n; //@ invariant n >= 0;
    //@ requires n > 0;
    //@ assignable n;
    void open() {}
    /*@ public normal_behavior
      @   requires n > 0;
      @   ensures n > 1;
      @ also public exceptional_behavior
      @   requires n == 0;
      @*/
    void close() {}
}";
    let done = annotate(DOOR, "Door.java", source, "");
    assert_has(&done, "//@ requires n > 0;\n//@ requires (\\lblneg Door_1 Door_state == 0);\n//@ ensures");
    assert_has(&done, "//@ assignable Door_state;\n//@ assignable n;\n");
    assert_has(
        &done,
        "requires (\\lblneg Door_1 Door_state == 1);\nensures (\\lblneg Door_1 Door_state == 0);\n@   ensures n > 1;",
    );
    assert_has(&done, "n == 0;\nrequires (\\lblneg Door_1 Door_state == 1);\nsignals (java.lang.Exception) (");
    let done = annotate(DOOR, "Door.java", &JAVA.replace("void open", "@Override void open"), "");
    assert_has(&done, "//@ also\n//@ requires");
    assert_has(&done, "open() {\n//@ assert (\\lblneg Door_1 Door_state == 0);");
}

#[test]
fn a_specs_text_cannot_end_a_comment() {
    let spec = "property Door { event open, close;\n/// */ \\u000a int x; \u{2028} ??/\nmatch (open close)* open?; }";
    let done = annotate(spec, "Door.java", JAVA, "");
    assert!(done.fine().is_ascii() && done.out.contains("// Door_1: */ \\\\u000a int x;   ??/ // by"));
    let spec = "property Door { event open; signal p: bool from \"p */ x /*\"; require always p; }";
    annotate(spec, "Door.java", JAVA, "").refused(&["is not a plain expression"]);
}

#[test]
fn what_annotations_cannot_express_is_refused_by_name() {
    for (body, words) in [
        ("event open, close; require always (open -> eventually[..5s] close);", "needs time"),
        ("event open, close; grammar { S -> open S close S | (); }", "the stack of a grammar"),
        ("event open, clse; match open clse;", "did you mean `close`?"),
        ("event open, open.cancel; match open open.cancel;", "no outcome `cancel`"),
        ("event open(n: i32); require always n > 0;", "--bind 'n=EXPRESSION'"),
    ] {
        annotate(&format!("property Door {{ {body} }}"), "Door.java", JAVA, "").refused(&[words]);
    }
    let java = |source: &str| annotate(DOOR, "Door.java", source, "");
    java(&JAVA.replace("void open", "static void open")).refused(&["only some of the events", "Door.java:5"]);
    java(&JAVA.replace("void open", "/*@ pure @*/ void open")).refused(&["`open` is pure"]);
    java(&java(JAVA).out.replace("void close()", "void close(")).refused(&["does not parse"]);
    java(&format!("{JAVA}{}", JAVA.replace("Door", "Gate"))).refused(&["`Door`", "`Gate`", "--class"]);
    java("\0c\0l").refused(&["UTF-16"]);
    let spec = "property Door { event open.ok, open.err; match open.err* open.ok; }";
    annotate(spec, "door.c", "int open(void) { return 0; }", "").refused(&["--err 'ret < 0'"]);
    annotate(spec, "door.c", "int open(void) { return try(); }", "--err ret<0").refused(&["keep the value in a local"]);
    annotate(spec, "door.c", "int open(void);", "--err ret<0").refused(&["no contract that says what it assigns"]);
    annotate(DOOR, "Door.cs", "class Door { void open() => F(); void close() {} }", "").refused(&["is an expression"]);
}
