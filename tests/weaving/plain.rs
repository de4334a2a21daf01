//! Monitors and enforcers as plain values.

use enforce::{Cause, Decision, Property, StaticProperty, Time, Verdict};

enforce::spec! {
    property Reply(id: u32) {
        event ask(id), answer(id);
        clock waited;
        automaton {
            accepting state Idle { ask -> Waiting { reset waited; } }
            state Waiting { answer if waited <= 5s -> Idle; }
        }
    }

    property Spaced {
        event send(size: u32);
        uncontrollable event stop;
        require always (send -> size < 10 && !once stop);
        enforce suppress;
    }

    property Cool {
        signal heat: f64, fan: bool;
        require always (heat > 80.0 -> next fan);
    }
}

#[test]
fn a_checker_reports_to_its_caller_and_leaves_the_static_alone() {
    let mut checker = Spaced::checker();
    assert!(checker.step(Spaced::send(9)).is_ok());
    let report = checker.step(Spaced::send(10)).unwrap_err();
    assert_eq!(Vec::from_iter(report.iter().map(|one| one.event())), [Some("send")]);
    assert_eq!((checker.verdict(), Spaced::verdict()), (Verdict::Violated, Verdict::Holding));
}

#[test]
fn a_checker_says_when_its_next_deadline_is_and_reports_it_when_polled() {
    let mut checker = Reply::checker();
    checker.push(Reply::ask(1), Time::from_secs(1)).unwrap();
    checker.push(Reply::ask(2), Time::from_secs(2)).unwrap();
    checker.push(Reply::answer(1), Time::from_secs(3)).unwrap();
    assert_eq!(checker.deadline(), Some(Time::from_secs(7)));
    assert!(checker.poll(Time::from_secs(7)).is_ok());
    let report = checker.poll(Time::from_secs(9)).unwrap_err();
    let missed = Vec::from_iter(report.iter().map(|one| (one.cause(), one.time())));
    assert_eq!(missed, [(Cause::Deadline, Some(Time::from_secs(7)))]);
}

#[test]
fn finishing_reports_what_is_pending() {
    let mut checker = Cool::checker();
    checker.step(Cool::tick(90.0, false)).unwrap();
    assert!(checker.clone().finish().unwrap_err().to_string().contains("it ended while still pending"));
    checker.step(Cool::tick(70.0, true)).unwrap();
    assert!(checker.finish().is_ok());
}

#[test]
fn an_enforcer_hands_each_payload_back_with_its_decision() {
    let mut enforcer = Spaced::enforcer();
    let input = [(Spaced::send(1), 'a'), (Spaced::send(10), 'b'), (Spaced::stop(), 'c')];
    let output = input.into_iter().filter_map(|(event, payload)| enforcer.push(event, payload, Time::ZERO).output());
    assert_eq!(String::from_iter(output), "ac");
    let Decision::Refused('d', why) = enforcer.push(Spaced::send(1), 'd', Time::ZERO) else { panic!("not refused") };
    assert!(why.to_string().starts_with("property `Spaced` refused an event"));
    assert_eq!(enforcer.verdict(), Verdict::Holding);
}
