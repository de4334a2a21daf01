enforce::spec! {
    property Idle {
        signal busy: bool;
        require always busy > 3;
    }
}

fn main() {}
