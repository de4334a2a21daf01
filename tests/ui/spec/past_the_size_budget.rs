enforce::spec! {
    property Long {
        event a, b;
        match (a{1000} b){1000};
    }
}

fn main() {}
