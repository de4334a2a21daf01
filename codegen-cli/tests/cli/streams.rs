//! Standard input is handled as it arrives. These tests wait for output, and assert nothing about how long it takes.

use crate::ranges::{PROMPT, WINDOW};
use crate::support::{ANSWERED, Done, Folder, PACED, REPLY, SESSION};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::Child;
use std::sync::mpsc;
use std::time::{Duration, SystemTime};

/// A running command whose input stays open.
struct Stream {
    child: Child,
    out: mpsc::Receiver<String>,
    err: mpsc::Receiver<String>,
    _folder: Folder,
}

impl Stream {
    fn start(spec: &str, arguments: &str) -> Stream {
        let folder = Folder::with_spec(spec.replace("5s", "50ms"));
        let mut child = folder.command(arguments).spawn().unwrap();
        Stream {
            out: lines(child.stdout.take().unwrap()),
            err: lines(child.stderr.take().unwrap()),
            child,
            _folder: folder,
        }
    }

    fn send(&mut self, text: &str) {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    /// Closes the input, and returns the exit status.
    fn end(mut self) -> i32 {
        self.child.wait().unwrap().code().unwrap()
    }
}

fn lines(pipe: impl Read + Send + 'static) -> mpsc::Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || BufReader::new(pipe).lines().try_for_each(|line| sender.send(line.unwrap())));
    receiver
}

/// Asserts that the next line has `text`. The limit only keeps a broken build from hanging.
#[track_caller]
fn expect(lines: &mpsc::Receiver<String>, text: &str) {
    let line = lines.recv_timeout(Duration::from_secs(120)).unwrap();
    assert!(line.contains(text), "no {text:?} in {line:?}");
}

#[test]
fn apply_writes_each_row_before_the_next_comes() {
    let mut stream = Stream::start("property P { event a, b; never a a; enforce suppress; }", "apply spec.enf -");
    for (input, output) in [("event\n", "event"), ("a\n", "a"), ("a\nb\n", "b")] {
        stream.send(input);
        expect(&stream.out, output);
    }
    assert_eq!(stream.end(), 0);
}

#[test]
fn a_live_stream_releases_a_held_row_when_it_is_due() {
    let mut stream = Stream::start(&PACED.replace("1500ms", "50ms"), "apply spec.enf - --clock live --explain");
    stream.send("time,event\n1.5,a\n1.5,a\n1.5,a\n");
    ["time,event", "1.5,a", "1.55,a", "1.6,a"].iter().for_each(|line| expect(&stream.out, line));
    expect(&stream.err, "row 2 held until 1.55s");
    assert_eq!(stream.end(), 0);
}

#[test]
fn rows_stamped_on_arrival_are_paced_and_not_changed() {
    let mut stream = Stream::start(&PACED.replace("1500ms", "50ms"), "apply spec.enf - --clock arrival");
    stream.send("time,event\nnoon,a\nlater,a\n");
    ["time,event", "noon,a", "later,a"].iter().for_each(|line| expect(&stream.out, line));
    assert_eq!(stream.end(), 0);
}

#[test]
fn a_live_stream_gets_an_insertion_with_no_further_row() {
    let mut stream = Stream::start(ANSWERED, "apply spec.enf - --clock live");
    stream.send("time,event,user\n1.5,ask,ann\n");
    ["time,event,user", "1.5,ask,ann", "1.55,answer,ann"].iter().for_each(|line| expect(&stream.out, line));
    assert_eq!(stream.end(), 0);
}

#[test]
fn a_live_stream_reports_a_deadline_with_no_further_row() {
    let mut stream = Stream::start(REPLY, "monitor spec.enf - --format json --clock live");
    stream.send("time,event\n1.5,request\n");
    expect(&stream.out, r#""cause":"deadline""#);
    stream.send("1.51,reply\n");
    expect(&stream.err, "line 3: the row came after the wall clock had passed its time");
    assert_eq!(stream.end(), 1);
}

#[test]
fn a_live_stream_reports_the_deadline_of_a_range_in_silence() {
    for spec in [PROMPT, WINDOW] {
        let mut stream = Stream::start(spec, "monitor spec.enf - --format json --clock live");
        stream.send("time,event\n1.5,ask\n");
        expect(&stream.out, r#""started":{"event":"ask","row":1,"time":1.5}"#);
        assert_eq!(stream.end(), 1);
    }
}

#[test]
fn rows_stamped_on_arrival_need_no_time() {
    let mut stream = Stream::start(REPLY, "monitor spec.enf - --clock arrival");
    stream.send("{\"event\":\"request\"}\n");
    expect(&stream.out, "`Reply` violated after row 1");
    assert_eq!(stream.end(), 1);
}

#[test]
fn a_stream_that_bears_the_present_time_is_live() {
    let mut stream = Stream::start(REPLY, "monitor spec.enf - --format json");
    // The first report shows that the command is running, so the row after it arrives while it is fresh.
    stream.send("time,event\n1,reply\n");
    expect(&stream.out, r#""cause":"step""#);
    stream.send(&format!("{:.3},request\n", SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64()));
    expect(&stream.out, r#""cause":"deadline""#);
    assert_eq!(stream.end(), 1);
}

#[test]
fn a_pause_in_an_old_trace_violates_nothing() {
    let mut stream = Stream::start(REPLY, "monitor spec.enf -");
    stream.send("time,event\n1.5,request\n");
    expect(&stream.err, "--clock live");
    stream.send("1.51,reply\n");
    assert_eq!(stream.end(), 0);
}

#[test]
fn reorder_holds_a_live_row_only_as_long_as_it_must() {
    let mut stream = Stream::start(SESSION, "monitor spec.enf - --clock live --reorder 10ms");
    stream.send("time,event,user\n0.5,close,ann\n");
    expect(&stream.out, "violated at row 1");
    assert_eq!(stream.end(), 1);
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = Folder::with_spec(SESSION).and("t.csv", format!("event,user\n{}", "close,a\n".repeat(50_000)));
    let mut child = folder.command("monitor spec.enf t.csv").spawn().unwrap();
    drop(child.stdout.take());
    let done = Done::of(child);
    assert_eq!((done.status, done.err.as_str()), (1, ""));
}
