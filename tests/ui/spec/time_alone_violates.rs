enforce::spec! {
    property Prompt {
        event ask, answer;
        clock waited;
        automaton {
            accepting state Idle { ask -> Waiting { reset waited; } }
            state Waiting { answer if waited <= 5s -> Idle; }
        }
        enforce halt;
    }
}

fn main() {}
