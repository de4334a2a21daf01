enforce::spec! {
    property Prompt {
        event ask, answer;
        require always (ask -> eventually[3s..1s] answer);
    }
}

fn main() {}
