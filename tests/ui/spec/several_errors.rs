enforce::spec! {
    property Sloppy {
        event open, send(size: u31);
        signal busy: bool;
        require always (opne -> next send);
        require always busy > 3;
        never send open |;
        enforce supress;
    }
}

fn main() {}
