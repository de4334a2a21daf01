//! The AspectJ aspect, woven by `ajc` into programs that know nothing of it.

use super::{fixtures, has, tool};

/// Where Debian keeps it.
const RUNTIME: &str = "/usr/share/java/aspectjrt.jar";

#[test]
fn aspects_catch_an_unsafe_iterator_refuse_a_call_and_delay_one() {
    let folder = fixtures();
    let guarded = folder.read("card.enf").replace("    automaton {", "    enforce suppress;\n    automaton {");
    let folder = folder
        .and("guarded.enf", guarded.replace("/// Writes", "// Writes"))
        .and("guarded.toml", "[write]\nat = 'args(bytes)'\n")
        .and("once.enf", "property Thread(voucher: str) { event redeem(voucher); never redeem redeem; }")
        .and("once.toml", "[redeem]\nat = 'args(voucher)'\n")
        .and(
            "paced.enf",
            "property Paced { event flash; require always (count[..200ms](flash) <= 1); enforce delay; }",
        );
    for name in ["Card.java", "Till.java"] {
        std::fs::write(folder.path(name), format!("package bank;\n{}", folder.read(name))).unwrap();
    }
    let folder = folder.and("paced.toml", "\u{feff}[flash]\r\nat = 'execution(* bank.Till.flash())'\r\n");
    for options in [
        "iterators.enf --pointcuts iterators.toml",
        "guarded.enf --class bank.Card --pointcuts guarded.toml",
        "card.jtpl --class bank.Card",
        "once.enf --class bank.Till --pointcuts once.toml",
        "paced.enf --pointcuts paced.toml",
    ] {
        folder.run(&format!("gen {options} --lang aspectj --out generated")).fine();
    }
    if !has(&["ajc", "java"]) {
        return;
    }
    let built =
        tool(&folder, &format!("ajc -11 -d woven -cp {RUNTIME} -sourceroots generated Shop.java Card.java Till.java"));
    assert_eq!(built.status, 0, "{}{}", built.out, built.err);
    let shop = tool(&folder, &format!("java -cp woven:{RUNTIME} Shop"));
    assert_eq!((shop.status, shop.out.as_str()), (1, "served [tea, cake]\n"), "{}", shop.err);
    assert!(shop.err.contains("UnsafeIter") && shop.err.contains("Shop.java:21"), "{}", shop.err);
    assert_eq!(
        tool(&folder, &format!("java -cp woven:{RUNTIME} bank.Till")).fine(),
        "begin passes\nanother card passes\nwrite passes\ntoo much throws ViolationException\nenough passes\n\
         voucher passes\nagain throws ViolationException\nwaited true\n"
    );
}

#[test]
fn an_event_or_a_value_without_a_source_is_refused() {
    let with = |table: &str| {
        fixtures().and("p.toml", table).run("gen iterators.enf --lang aspectj --out out --pointcuts p.toml")
    };
    with("").refused(&["which join points are the event `create`"]);
    with("[create]\nat = 'call(* *(..)) && target(c)'").refused(&["nothing gives `create` its `i`"]);
    with("[nxt]").refused(&["p.toml", "did you mean `next`?"]);
    with("[next]\nwhen = 1").refused(&["p.toml: line 2", "`when`"]);
}
