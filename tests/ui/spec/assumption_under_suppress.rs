enforce::spec! {
    property Guarded {
        event a, b;
        assume never a a;
        never b;
        enforce suppress;
    }
}

fn main() {}
