enforce::spec! {
    property Window {
        event ask, answer;
        require always (answer -> once[1s..2s] ask);
        enforce delay;
    }

    property Reply {
        event ask, answer;
        require always (ask -> eventually[..2s] answer);
        enforce insert anwser;
    }
}

fn main() {}
