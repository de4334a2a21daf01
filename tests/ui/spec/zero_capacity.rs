enforce::spec! {
    property Reply {
        event ask, answer;
        require always (ask -> eventually[1s..=2s] answer);
        capacity 0;
    }
}

fn main() {}
