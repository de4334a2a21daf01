//! How `enforce apply` writes a release time.

use crate::support::{Done, PACED, apply};

/// Applies a gap to two rows that are both at `time`.
fn delay(time: &str, gap: &str, options: &str) -> Done {
    apply(&PACED.replace("1500ms", gap), &format!("time;event\n{time};a\n{time};a\n"), options)
}

/// Asserts the second row's time, and that the output can be read back and needs no further delay.
#[track_caller]
fn check(time: &str, gap: &str, options: &str, expected: &str) {
    let done = delay(time, gap, options);
    assert_eq!(done.fine(), format!("time;event\n{time};a\n{expected};a\n"));
    assert_eq!(apply(&PACED.replace("1500ms", gap), &done.out, options).fine(), done.out);
}

#[test]
fn a_number_keeps_its_unit_mark_and_places() {
    check("1.000", "1500ms", "", "2.500");
    check("1,5", "1s", "", "2,5");
    check("1", "1500ms", "--decimal comma", "2,5");
    check("1000", "1500ms", "--time-unit ms", "2500");
    check("-2", "1500ms", "--start first", "-0.5");
    check("1.7e9", "1ns", "--start first", "1700000000.000000001");
}

#[test]
fn minutes_and_hours_get_the_places_that_a_nanosecond_needs() {
    check("1", "30s", "--time-unit min", "1.5");
    check("0", "20s", "--time-unit min", "0.33333333333");
    check("500000", "1ns", "--time-unit h --start first", "500000.0000000000003");
}

#[test]
fn a_decimal_comma_is_quoted_where_commas_separate() {
    let done = apply(PACED, "time,event\n1,a\n1,a\n", "--decimal comma");
    assert_eq!(done.fine(), "time,event\n1,a\n\"2,5\",a\n");
}

#[test]
fn a_date_keeps_its_zone_and_its_form() {
    check("2026-12-31T23:59:59Z", "1500ms", "", "2027-01-01T00:00:00.5Z");
    check("2026-03-29 23:59:59.000+02:00", "1s", "", "2026-03-30 00:00:00.000+02:00");
    check("2026-03-29 01:00:00,5 -0330", "1ns", "", "2026-03-29 01:00:00,500000001 -0330");
    check("2026-03-29 01:00:00 UTC", "1h", "", "2026-03-29 02:00:00 UTC");
    check("1969-12-31 23:58", "1min", "", "1969-12-31 23:59");
    check("2026-03-29", "1s", "", "2026-03-29T00:00:01");
}

#[test]
fn a_time_of_day_grows_only_the_parts_that_it_needs() {
    check("06:55:59", "1500ms", "", "06:56:00.5");
    check("6:55", "1min", "", "6:56");
    check("6:55", "1s", "", "6:55:01");
}

#[test]
fn a_time_format_is_also_written() {
    check("31/03/2026 23:59", "1min", "--time-format %d/%m/%Y~%H:%M", "01/04/2026 00:00");
    check("03/Apr/2026:10:00:00 -0700", "1s", "--time-format %d/%b/%Y:%T~%z", "03/Apr/2026:10:00:01 -0700");
    check("10.00.00", "1500ms", "--time-format %H.%M.%S%.f", "10.00.01.5");
    check("@1700000000", "1s", "--time-format @%s", "@1700000001");
}

#[test]
fn a_time_that_the_notation_cannot_hold_is_an_error() {
    delay("23:59:59", "1s", "").refused(&["line 3", "next day", "needs dates"]);
    delay("10.00.00", "1500ms", "--time-format %H.%M.%S").refused(&["line 3", "cannot write 10:00:01.5", "%S%.f"]);
}
