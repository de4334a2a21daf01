//! How the `time` column is read.

use crate::support::{Done, REPLY, SESSION, monitor};

/// It reads a clock that it never resets, and every row violates it.
const STOPWATCH: &str = "property Late { clock x; event a; automaton { accepting state S { a if x > 1000000h; } } }";

fn stopwatch(times: &[&str], options: &str) -> Done {
    let rows: String = times.iter().map(|time| format!("{time};a\n")).collect();
    monitor(STOPWATCH, format!("time;event\n{rows}"), options)
}

#[test]
fn seconds_are_exact_decimals() {
    let reply = |at| monitor(REPLY, format!("time,event\n1700000000.1,request\n{at},reply\n"), "").status;
    assert_eq!([reply("1700000005.1"), reply("1700000005.100000001")], [0, 1]);
}

#[test]
fn numbers_may_have_a_comma_an_exponent_or_too_many_digits() {
    assert_eq!(stopwatch(&["0,25", "1,250"], "").pick("time"), ["0.25", "1.25"]);
    assert_eq!(stopwatch(&["0.30000000000000004", "1.5e3"], "").pick("time"), ["0.3", "1500"]);
}

#[test]
fn time_unit_scales_numbers() {
    assert_eq!(stopwatch(&["1500", "2500.5"], "--time-unit ms").pick("time stamp"), ["1.5 1500ms", "2.5005 2500.5ms"]);
    assert_eq!(stopwatch(&["1", "1.5"], "--time-unit min").pick("time"), ["60", "90"]);
    stopwatch(&["1700000000000"], "--start first").refused(&["line 2", "--time-unit ms"]);
}

#[test]
fn dates_count_from_the_first_row_across_zones() {
    let zoned =
        ["2026-03-29T00:59:59Z", "2026-03-29 03:00:01.5+02:00", "2026-03-29 01:00:03 UTC", "2026-03-28 20:00:04 -0500"];
    assert_eq!(stopwatch(&zoned, "").pick("time"), ["0", "2.5", "4", "5"]);
    let local = stopwatch(&["2026-02-28 23:59:59", "2026-03-01"], "");
    assert_eq!(local.pick("time stamp"), ["0 2026-02-28T23:59:59", "1 2026-03-01T00:00:00"]);
}

#[test]
fn later_times_of_a_day_are_read_as_the_first_is() {
    let times = ["01:00:00+02:00", "01:00:01,25+02:00", "01:00:02+01:00", "01:00:60+01:00", "23:59:59.000000001+01:00"];
    let times = times.map(|time| format!("2026-03-29T{time}"));
    let times = times.each_ref().map(String::as_str);
    assert_eq!(stopwatch(&times, "").pick("time"), ["0", "1.25", "3602", "3659", "86399.000000001"]);
    for bad in ["24:00:00+02:00", "01:60:00+02:00", "01:00:01.+02:00", "01:00:01.1234567891+02:00", "01:00:01"] {
        stopwatch(&[times[0], &format!("2026-03-29T{bad}")], "").refused(&["line 3"]);
    }
}

#[test]
fn times_of_day_are_read() {
    assert_eq!(stopwatch(&["9:59:58", "10:00:00.5"], "").pick("time stamp"), ["0 09:59:58", "2.5 10:00:00.5"]);
    stopwatch(&["23:59:59", "00:00:01"], "").refused(&["line 3", "midnight"]);
}

#[test]
fn an_ambiguous_date_needs_its_format() {
    let dates = ["03/04/2026 10:00", "04/04/2026 10:00"];
    stopwatch(&dates, "").refused(&["line 2: column `time`", "day or month", "--time-format"]);
    assert_eq!(stopwatch(&dates, "--time-format %d/%m/%Y~%H:%M").pick("time"), ["0", "86400"]);
}

#[test]
fn a_trace_keeps_to_one_notation() {
    stopwatch(&["2026-01-01T00:00:00Z", "2026-01-01T00:00:01"], "").refused(&["line 3", "with no zone"]);
}

#[test]
fn unix_times_need_a_start_only_if_a_clock_runs_from_it() {
    let times = ["1700000000", "1700000002"];
    stopwatch(&times, "").refused(&["looks like a Unix time", "`Late`", "--start first"]);
    assert_eq!(stopwatch(&times, "--start first").pick("time"), ["0", "2"]);
    assert_eq!(stopwatch(&times, "--start 1699999990").pick("time stamp"), ["10 1700000000s", "12 1700000002s"]);
    assert_eq!(monitor(REPLY, "time,event\n1700000000,request\n1700000001,reply\n", "").status, 0);
}

#[test]
fn the_start_must_be_comparable_and_not_after_a_row() {
    assert_eq!(stopwatch(&["10:00:05"], "--start 10:00").pick("time"), ["5"]);
    stopwatch(&["10:00:05"], "--start 3").refused(&["`--start` is a number"]);
    stopwatch(&["-1"], "").refused(&["line 2", "before the start", "--start first"]);
}

#[test]
fn time_that_goes_back_is_an_error_naming_both_lines() {
    stopwatch(&["1", "5", "3.5"], "").refused(&["line 4", "on line 3", "--reorder 1.5s"]);
}

#[test]
fn reorder_sorts_rows_that_are_late_by_no_more_than_it_allows() {
    assert_eq!(stopwatch(&["5", "3", "5", "4"], "--reorder 2s").pick("row time"), ["2 3", "4 4", "1 5", "3 5"]);
    assert_eq!(stopwatch(&["10:00:02", "10:00:01"], "--reorder 1s").pick("row time"), ["2 0", "1 1"]);
    stopwatch(&["5", "4", "2.9"], "--reorder 2s").refused(&["line 4", "on line 2"]);
}

#[test]
fn time_is_read_only_if_a_property_needs_it() {
    assert_eq!(monitor(SESSION, "time,event,user\nsoon,close,a\n", "--start 5").pick("row time"), ["1 -"]);
    monitor(REPLY, "event\nrequest\n", "").refused(&["no column `time`", "--clock arrival"]);
}
