enforce::spec! {
    property Guessing {
        event fail, succeed;
        never fail{4,2};
    }
}

fn main() {}
