enforce::spec! {
    property Spaced {
        event ping;
        clock idle;
        automaton { accepting state Alive { ping if idle >= 5 { reset idle; } } }
    }
}

fn main() {}
