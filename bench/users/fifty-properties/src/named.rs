//! Thirty named properties: formulas, regexes and automata, with signals, keys, time and enforcement.

enforce::spec! {
    property Granted { event request, grant; require always (request -> eventually grant); }
    property Requested { event request, grant; require always (grant -> previously (!grant since request)); }
    property Authorised { event log_in, log_out, access; require always (access -> (!log_out since log_in)); }
    property NoUseAfterFree { event touch, free; require always (free -> weak_next always (!touch && !free)); }
    property Acknowledged { event send, ack; require always (send -> next (!send until ack)); }
    property Booted { event boot, work, halt; require boot; require eventually halt; }
    property Maintenance {
        event write, erase;
        uncontrollable event begin, end;
        require always !erase;
        require always (write -> !(!end since begin));
        enforce suppress;
    }

    property Interlock { signal door_open: bool, heating: bool; require always !(door_open && heating); }
    property SpeedLimit { signal speed: f64, docking: bool; require always (docking -> speed < 1.5); }
    property Lights {
        signal red: bool, amber: bool, green: bool;
        require always (green -> (!red unless amber));
        require always (red || amber || green);
    }
    property Cooled { signal heat: i32, fan: bool; require always (heat > 90 -> (fan until heat < 70)); }
    property Latched { signal fault: bool, alarm: bool, ack: bool; require always ((!ack since fault) -> alarm); }

    property Handshake { event syn, syn_ack, ack, data, fin; match (syn syn_ack ack data* fin)*; }
    property Retries { event attempt, fail, succeed; never (attempt fail){5}; }
    property Batches { event open, item, seal; match (open item{1,8} seal)*; }
    property Pipeline { event fetch, decode, run, stall, retire; match (fetch stall* decode stall* run retire)*; }
    property NoLeak { event read_secret, sanitise, send; never read_secret (!sanitise)* send; enforce halt; }
    property Bursts { event packet(bytes: u32); never [bytes > 1400]{4}; }

    property Orders(order: u64) {
        event place(order), pay(order), ship(order), cancel(order);
        match place (cancel | pay ship);
    }
    property Sessions(user: str) { event open(user), close(user); match (open close)*; enforce suppress; }
    property Guessing(pid: u32) { event fail(pid); never fail{4}; }
    property Jobs(job: u32) { event submit(job), finish(job); require always (submit -> eventually finish); }
    property Revoked(token: str) { event revoke(token), present(token); require always (present -> !once revoke); }

    property Door {
        event open, close, lock, unlock;
        automaton {
            accepting state Closed { open -> Open; lock -> Locked; }
            state Open { close -> Closed; }
            accepting state Locked { unlock -> Closed; }
        }
    }
    property Debounced {
        event press;
        clock x;
        automaton {
            accepting state First { press -> Later { reset x; } }
            accepting state Later { press if x >= 20ms { reset x; } }
        }
    }
    property Watchdog {
        event start, feed, stop;
        clock x;
        automaton {
            accepting state Idle { start -> Running { reset x; } }
            state Running { feed if x <= 1s { reset x; } stop if x <= 1s -> Idle; }
        }
    }

    property Timely { event ask, answer; require always (ask -> eventually[..=2s] answer); }
    property Settled { event restart, measure; require always (measure -> !once[..5s] restart); }
    property RateLimit { event call; require always (count[..1s](call) <= 10); }
    property Delivered(message: u64) {
        event publish(message), deliver(message);
        require always (publish -> eventually[..=30s] deliver);
    }
}
