//! Named properties: `spec!`, `include_spec!` and the events that feed them.

use crate::support::violations;
use enforce::{Property, event};

mod specs {
    enforce::include_spec!("tests/specs/sessions.enf");
}

#[event(specs::Session::log_in(user), on = ok)]
fn log_in(user: &str, password: &str) -> Result<(), ()> {
    if password == "secret" { Ok(()) } else { Err(()) }
}

struct Request {
    user: String,
    body: Vec<u8>,
}

#[event(specs::Session::send(user = request.user))]
#[event(crate::named::specs::Small::packet(bytes = request.body.len() as u32))]
fn send(request: Request) {}

#[event(specs::Session::restart)]
fn restart() {}

fn send_as(user: &str, bytes: usize) {
    send(Request { user: user.into(), body: vec![0; bytes] });
}

#[test]
fn one_function_feeds_several_properties_of_a_file() {
    let steps = violations(|| {
        assert_eq!((log_in("ann", "secret"), log_in("bob", "guess")), (Ok(()), Err(())));
        send_as("ann", 512);
        send_as("bob", 513);
    });
    assert_eq!(steps, ["send user=\"bob\"", "packet bytes=513"]);
}

#[test]
fn an_event_without_the_key_reaches_every_binding() {
    let steps = violations(|| {
        log_in("ann", "secret").unwrap();
        restart();
        send_as("ann", 0);
    });
    assert_eq!(steps, ["send user=\"ann\""]);
}

#[test]
fn a_path_may_also_be_relative_to_the_calling_file() {
    enforce::include_spec!("../specs/sessions.enf");
    assert!(Small::checker().step(Small::packet(513)).is_err());
    assert!(Session::checker().step(Session::log_out("ann")).is_ok());
}

#[test]
fn a_binding_is_judged_from_its_creation_event() {
    enforce::spec! {
        property Tracked(fd: i32) {
            creation event open(fd);
            event close(fd);
            match (open close)*;
        }
    }
    #[event(Tracked::open(fd = ret), on = done)]
    fn open(fd: i32) -> i32 {
        fd
    }
    #[event(Tracked::close(fd))]
    fn close(fd: i32) {}
    let steps = violations(|| {
        close(0);
        close(open(3));
        close(3);
        open(4);
    });
    assert_eq!(steps, ["close fd=3", "Unfinished fd=4"]);
}
