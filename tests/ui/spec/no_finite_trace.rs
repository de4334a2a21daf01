enforce::spec! {
    property Endless {
        event ask, answer;
        require always (ask -> next answer) && always (answer -> next ask);
        require eventually ask;
        enforce suppress;
    }
}

fn main() {}
