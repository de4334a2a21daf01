enforce::spec! {
    property Few {
        event ask, answer;
        require always (count[..1s](eventually answer) <= 3);
    }
}

fn main() {}
