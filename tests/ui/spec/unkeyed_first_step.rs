enforce::spec! {
    property Opened(fd: i32) {
        event open(fd), flush_all;
        require always (flush_all -> once open);
    }
}

fn main() {}
