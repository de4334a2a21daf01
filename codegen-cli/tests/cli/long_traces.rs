//! Long traces are read in one pass and skimmed. That must change nothing, so each is compared with a run that can do
//! neither: `apply`, which takes one row at a time, on a table in which every cell has quotes.

use crate::support::Folder;

const SIGNALS: &str = "
    property Gap { signal p: bool, q: bool, r: bool; require always (r && q -> (p since[1s..=40s] q) || once[..9s] p); }
    property Load { signal q: bool, n: u8, x: f64; require always (count[..30s](q && n > 3) <= 9 || x < 0.5); }
    property Later { signal p: bool, r: bool, n: u8;
        require always (n == 0 && p -> always[2s..=4s] (r || n < 9)); require always (p -> eventually n == 10); }";

const EVENTS: &str = "property Calm { event up(n: u8), down; signal p: bool;
    require always (up && n == 9 && p -> !once[1s..3s] down); require always (up -> eventually (up && n == 10)); }";

/// Between them these keep more reports waiting than the threads have room for.
const KEYED: &str = "property Soon(n: u8) { event up(n), down(n); require always (up -> eventually[..=3s] down); }
    property Rare(n: u8) { event up(n), other(n); require always count[..9min](other) < 2; }
    property Calm { event up, down, other; require always (other -> eventually[1s..2s] up); match (down _)*; }";

/// It gives `apply` something to enforce.
const IDLE: &str = "property Idle { event this, that; never this that; enforce suppress; }";

/// The cells of each row, with now and then one that is written in an unusual way.
fn rows(seed: u64) -> Vec<Vec<String>> {
    let (mut rng, mut millis) = (fastrand::Rng::with_seed(seed), [0, 1_700_000_000_000][seed as usize % 2]);
    let row = |_| {
        millis += rng.u64(0..3) * [500, 1000][seed as usize / 2 % 2];
        let time = if millis % 1000 == 0 { format!("{}", millis / 1000) } else { format!("{}.5", millis / 1000) };
        let mut cells = vec![time, rng.choice(["", "a note", "x"]).unwrap().into()];
        for _ in 0..3 {
            let spellings = [["false", "true"], ["0", "1"], ["False", "TRUE"], ["no", "yes"], ["0.0", "1.0"]];
            let spelling = if rng.u8(..) < 4 { rng.usize(..5) } else { seed as usize % 3 };
            cells.push(spellings[spelling][usize::from(rng.bool())].into());
        }
        cells.extend([rng.u8(..10).to_string(), format!("0.{}", rng.u8(..60))]);
        cells.push(rng.choice(["up", "down", "other", "other"]).unwrap().into());
        if rng.u8(..) == 0 {
            let cell = rng.usize(..cells.len());
            cells[cell] = format!(" {}", cells[cell]);
        }
        cells
    };
    (0..3000).map(row).collect()
}

fn table(rows: &[Vec<String>], cell: fn(&String) -> String, line_end: &str) -> String {
    let lines = rows.iter().map(|row| Vec::from_iter(row.iter().map(cell)).join(",") + line_end);
    format!("time,note,p,q,r,n,x,event{line_end}{}", String::from_iter(lines))
}

#[test]
fn quick_reading_and_skimming_change_no_report() {
    for (seed, spec) in (0..).zip([
        SIGNALS,
        SIGNALS,
        SIGNALS,
        SIGNALS,
        EVENTS,
        EVENTS,
        &[KEYED, &KEYED.replace("property ", "property Also")].concat(),
    ]) {
        let (folder, mut rows, line_end) = (Folder::with_spec(spec), rows(seed), ["\n", "\r\n"][seed as usize % 2]);
        rows.insert(1500, vec![String::new(); 8]);
        let quoted = table(&rows, |cell| format!("\"{}\"", cell.trim()), line_end);
        let folder = folder.and("log", table(&rows, String::clone, line_end));
        let quick = folder.run("monitor spec.enf log --threads 2");
        let slow =
            folder.and("log", quoted).and("spec.enf", [spec, IDLE].concat()).run("apply spec.enf log --reorder 1ns");
        assert!(quick.status == 1 && quick.out.contains("pending") && quick.out.lines().count() > 20, "{}", quick.err);
        assert_eq!(quick.out, slow.err[..slow.err.find("log: 3000 rows").unwrap()], "seed {seed}");
    }
}

#[test]
fn a_bad_row_far_into_a_trace_is_named() {
    for (column, cell, words) in [(0, "3", "time goes back"), (2, "truth", "not a value"), (7, "a,b", "has 9 cells")] {
        let mut rows = rows(0);
        rows[2000][column] = cell.into();
        let done = Folder::with_spec(SIGNALS).pipe("monitor spec.enf -", table(&rows, String::clone, "\n"));
        assert!(done.status == 2 && done.err.contains("line 2002") && done.err.contains(words), "{}", done.err);
    }
}
