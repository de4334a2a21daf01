enforce::spec! {
    property Small {
        event send(size: usize = { bytes.len() });
        require always size < 512;
    }
}

fn main() {}
