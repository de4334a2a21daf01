enforce::spec! {
    property Small {
        event send(size: u32, user: str);
        require always (send -> size <= user);
    }
}

fn main() {}
