enforce::spec! {
    property Either {
        event open, close;
        require always (open || close);
    }
}

fn main() {}
