//! Traces as people save them give the same result as clean ones, or a message that names the cause.

use crate::support::{Done, Folder, SESSION, monitor};
use std::io::Write;

const CLEAN: &str = "event,user\nopen,zoë\nopen,bob\nopen,zoë\nclose,bob\nclose,zoë\n";

#[track_caller]
fn assert_reads_as_clean(trace: impl AsRef<[u8]>, options: &str) {
    assert_eq!(monitor(SESSION, trace, options).pick("verdict row keys/user"), ["violated 3 zoë"]);
}

/// Shows each value of type `ty` in a report of its own.
fn values(ty: &str, trace: &str, options: &str) -> Done {
    monitor(&format!("property P {{ event a(v: {ty}), b; require always b; }}"), trace, options)
}

fn json_lines(shape: impl Fn(&str, &str) -> String) -> String {
    CLEAN
        .lines()
        .skip(1)
        .filter_map(|line| line.split_once(','))
        .map(|(event, user)| shape(event, user) + "\n")
        .collect()
}

#[test]
fn any_line_end_will_do() {
    for trace in [CLEAN.replace('\n', "\r\n"), CLEAN.replace('\n', "\r"), CLEAN.trim_end().into()] {
        assert_reads_as_clean(trace, "");
    }
}

#[test]
fn the_separator_is_found_from_the_header() {
    for separator in [";", "\t", "|", ", ", " ; "] {
        assert_reads_as_clean(CLEAN.replace(',', separator), "");
    }
}

#[test]
fn quotes_may_follow_a_space() {
    assert_reads_as_clean(CLEAN.replace(',', ", \"").replace('\n', "\"\n"), "");
}

#[test]
fn a_byte_order_mark_gives_the_encoding() {
    let marked = format!("\u{feff}{CLEAN}");
    assert_reads_as_clean(&marked, "");
    assert_reads_as_clean(marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), "");
    assert_reads_as_clean(marked.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>(), "");
}

#[test]
fn another_encoding_must_be_named() {
    let latin: Vec<_> = CLEAN.chars().map(|c| c as u8).collect();
    monitor(SESSION, &latin, "").refused(&["line 2: column `user`", "--encoding"]);
    assert_reads_as_clean(&latin, "--encoding windows-1252");
}

#[test]
fn gzip_is_unpacked_and_must_be_whole() {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(CLEAN.as_bytes()).unwrap();
    let packed = encoder.finish().unwrap();
    assert_reads_as_clean(&packed, "");
    monitor(SESSION, &packed[..packed.len() - 12], "").refused(&["cannot read on"]);
}

#[test]
fn headers_and_event_names_may_be_in_any_case() {
    assert_reads_as_clean(CLEAN.replace("event,user", "Event,USER").replace("open", "OPEN"), "");
}

#[test]
fn an_exact_name_wins_over_one_in_another_case() {
    let spec = "property P { event go, GO; require always go; }";
    assert_eq!(monitor(spec, "Event,event\nGO,go\ngo,GO\n", "").pick("row event"), ["2 GO"]);
    monitor(spec, "event\nGo\n", "").refused(&["line 2", "differ in letter case"]);
}

#[test]
fn titles_and_empty_rows_are_no_rows_but_count_as_lines() {
    let trace = format!("Sessions, March\nsep=,\n\n{}", CLEAN.replace("bob\n", "bob\n,\n  \n"));
    let done = monitor(SESSION, trace, "");
    assert_eq!(done.pick("row line"), ["3 9"]);
    assert!(done.err.contains("5 rows, 2 lines above the header"), "{}", done.err);
}

#[test]
fn a_line_break_in_quotes_stays_in_its_cell() {
    let done = monitor(SESSION, "note,event,user\n\"a\nb\",open,x\n\"Hi\" she said,open,x\n", "");
    assert_eq!(done.pick("verdict row line")[0], "violated 2 4");
}

#[test]
fn keys_are_compared_exactly() {
    let done = monitor(SESSION, "event,user\nopen,7\nopen,07\nopen,a\nopen,A\nopen,\" a\"\n", "");
    assert_eq!((done.status, done.objects().len()), (0, 5));
}

#[test]
fn json_lines_may_vary_in_shape() {
    assert_reads_as_clean(json_lines(|event, user| format!(r#"{{"event":"{event}","user":"{user}"}}"#)), "");
    let varied = |event: &str, user: &str| match user {
        "bob" => format!(r#" {{ "User": "{user}", "tags": [1, {{"event": "}}"}}], "event": "{event}", "n": null }}"#),
        _ => format!(r#"{{"note":"a \"b\" \ud83d","event":"{event}","user":"zo\u00eb","n":-1.5e3}}"#),
    };
    assert_reads_as_clean(json_lines(varied).replace('\n', "\r\n\n"), "");
}

#[test]
fn json_members_may_be_missing_repeated_or_in_any_order() {
    let (mut rng, mut trace, mut expected) = (fastrand::Rng::with_seed(0), String::new(), Vec::new());
    for row in 0..3000 {
        let spare =
            [r#""V":-1"#.into(), r#""w":{"v":-2}"#.into(), r#""w":{}"#.into(), format!(r#""k{}":[]"#, row % 300)];
        let mut members = Vec::from_iter(spare.into_iter().filter(|_| rng.bool()));
        members.extend([r#""event": "a""#.into(), format!(r#""v":{row}"#)]);
        rng.shuffle(&mut members);
        trace += &format!("{{{}{}}}\n", if rng.bool() { r#""v":-3,"# } else { "" }, members.join(","));
        expected.push(row.to_string());
    }
    assert_eq!(values("i32", &trace, "").pick("values/v"), expected);
    monitor(SESSION, r#"{"event":"open","User":"a","USER":"b"}"#, "").refused(&["several fields are called `user`"]);
}

#[test]
fn nested_json_fields_are_reached_by_dotted_path() {
    let nested = json_lines(|event, user| format!(r#"{{"event":"{event}","who":{{"id":1,"name":"{user}"}}}}"#));
    assert_reads_as_clean(&nested, "--column user=who.name");
    let late = format!("{{\"event\":\"boot\",\"who\":null}}\n{nested}");
    assert_eq!(monitor(SESSION, late, "--column user=who.name").pick("row"), ["4"]);
}

#[test]
fn bad_json_is_refused_with_its_line() {
    let banner = "Starting\n{\"event\":\"open\",\"user\":\"a\"}\n";
    monitor(SESSION, banner, "").refused(&["line 2 is JSON, but the first line is not"]);
    let good = "{\"event\":\"open\",\"user\":\"a\"}\n";
    monitor(SESSION, format!("{good}{{\"event\":\"open\",\"us"), "").refused(&["line 2", "not a JSON object"]);
    monitor(SESSION, format!("[{good}]"), "").refused(&["JSON array", "jq"]);
    monitor(SESSION, format!("{good}{{\"event\":\"open\"}}"), "").refused(&["line 2", "no column `user`"]);
    monitor(SESSION, good.replace("\"a\"", "null"), "").refused(&["line 1: column `user`", "null"]);
}

#[test]
fn booleans_have_many_spellings() {
    let done = values("bool", "event,v\na,TRUE\na,1\na,yes\na,true\na,False\na,0\na,No\na,false\n", "");
    assert_eq!(done.pick("values/v").join(" "), "true true true true false false false false");
    values("bool", "event,v\na,maybe\n", "").refused(&["line 2: column `v`: `maybe`"]);
}

#[test]
fn integers_are_exact_in_any_spelling() {
    let done = values("i64", "event,v\na,9007199254740993\na,-12.0\na,1.5e3\na,0x1f\na,\"1,234,567\"\n", "");
    assert_eq!(done.pick("values/v"), ["9007199254740993", "-12", "1500", "31", "1234567"]);
    assert!(values("u128", &format!("event,v\na,{}\n", u128::MAX), "").out.contains(&u128::MAX.to_string()));
}

#[test]
fn a_bad_value_is_refused_with_its_line_and_column() {
    values("u8", "event,v\nb,\na,256\n", "").refused(&["line 3: column `v`: `256` is out of range"]);
    values("u8", "event,v\na,-1\n", "").refused(&["`-1` is out of range"]);
    values("u8", "event,v\na,1.5\n", "").refused(&["`1.5` is not a value of type `u8`"]);
    values("f64", "event,v\na,n/a\n", "").refused(&["`n/a` is not a value of type `f64`"]);
    values("f64", "event,v\na,\n", "").refused(&["line 2: column `v`: the cell is empty"]);
    monitor(SESSION, "event,user\nopen,\n", "").refused(&["line 2: column `user`: the key is empty"]);
}

#[test]
fn decimal_commas_are_read() {
    let done = values("f64", "event;v\na;12,5\na;1,234\na;1.234,5\na;-1 234,5\n", "");
    assert_eq!(done.pick("values/v"), ["12.5", "1.234", "1234.5", "-1234.5"]);
}

#[test]
fn an_ambiguous_number_needs_the_decimal_mark() {
    let trace = "event;v\na;1,234\n";
    values("f64", trace, "").refused(&["line 2", "`1,234` is ambiguous", "--decimal"]);
    assert_eq!(values("f64", trace, "--decimal comma").pick("values/v"), ["1.234"]);
    assert_eq!(values("f64", trace, "--decimal point").pick("values/v"), ["1234.0"]);
    values("u32", "event;v\na;1.000\n", "").refused(&["`1.000` is ambiguous"]);
    values("f64", "event;v\na;1.500\na;2,5\n", "").refused(&["line 3", "another decimal mark"]);
}

#[test]
fn a_missing_or_repeated_column_is_named() {
    monitor(SESSION, "Title\nevnt,user\nopen,a\n", "").refused(&["line 2", "no column `event`", "--column event=evnt"]);
    monitor(SESSION, "event,name\nopen,a\n", "").refused(&["line 2", "no column `user` among `event`, `name`"]);
    monitor(SESSION, "event,user,user\nopen,a,b\n", "").refused(&["several columns are called `user`"]);
}

#[test]
fn a_broken_row_is_never_skipped() {
    monitor(SESSION, "event,user\nopen,a,b\n", "").refused(&["line 2", "3 cells", "header has 2"]);
    monitor(SESSION, "event,user,n\nopen,a\n", "").refused(&["line 2", "2 cells", "header has 3"]);
    monitor(SESSION, "event,user\nopen,\"a\nclose,a\n", "").refused(&["line 2", "never closed"]);
    monitor(SESSION, "event,user\nopen,\"a\nclose,\"a\"\n", "").refused(&["line 2", "never closed"]);
}

#[test]
fn violations_before_a_bad_row_are_still_printed() {
    let done = monitor(SESSION, "event,user\nclose,a\nopen\n", "");
    assert_eq!((done.status, done.out.lines().count()), (2, 1));
}

#[test]
fn a_row_past_the_length_limit_is_refused() {
    let trace = |length| format!("event,user,note\nclose,a,{}\n", "x".repeat(length));
    assert_eq!(monitor(SESSION, trace(4_000_000), "").pick("row"), ["1"]);
    monitor(SESSION, trace(4_200_000), "").refused(&["line 2", "longer than 4 MiB"]);
}

#[test]
fn rows_survive_the_boundaries_of_reads_and_batches() {
    let rows = |n| format!("open,\"u\"\"{n}\"\r\nclose,\"u\"\"{n}\"\r\n");
    let trace = format!("event,user\r\n{}close,last\r\n", (0..20_000).map(rows).collect::<String>());
    assert_eq!(monitor(SESSION, trace, "").pick("row line keys/user"), ["40001 40002 last"]);
}

#[test]
fn no_cut_of_a_trace_makes_it_panic() {
    let folder = Folder::with_spec(SESSION);
    for trace in [
        "t\r\nevent;user\r\nopen; \"é\"\"\r\n\" \r\n",
        "{\"event\":\"open\",\"a\":[{}],\"user\":\"\\u00e9\",\"b\":false}\r\n",
    ] {
        for cut in 0..trace.len() {
            let done = folder.pipe("monitor spec.enf -", &trace.as_bytes()[..cut]);
            assert!(done.status <= 2 && !done.err.contains("panicked"), "{}", done.err);
        }
    }
}
