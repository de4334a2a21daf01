enforce::spec! {
    property Armed {
        event arm;
        uncontrollable event fire;
        require always (fire -> once arm);
        enforce suppress;
    }
}

fn main() {}
