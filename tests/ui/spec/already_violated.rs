enforce::spec! {
    property Both {
        event open, close;
        require always (open && close);
    }
}

fn main() {}
