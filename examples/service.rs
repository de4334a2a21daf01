//! A tokio service that must answer each request within two seconds, and lets each user make three in ten.
//!
//! A request that hangs is reported when its deadline passes, though nothing calls the service again. The tests run
//! under paused time, so they take no time at all.
//!
//! `cargo run --example service --features tokio`

use enforce::{Refused, event};
use std::time::Duration;

enforce::spec! {
    /// Every request is answered within two seconds.
    property Timely(request: u64) {
        event received(request), answered(request);
        require always (received -> eventually[..=2s] answered);
    }

    /// A user makes at most three requests in any ten seconds.
    property Quota(user: str) {
        event request(user);
        require always (count[..10s](request) <= 3);
        enforce suppress;
    }
}

#[event(Quota::request(user))]
#[event(Timely::received(request))]
#[event(Timely::answered(request), on = done)]
async fn serve(request: u64, user: &str, backend_takes: Duration) -> Result<String, Refused> {
    tokio::time::sleep(backend_takes).await;
    Ok(format!("reply {request} for {user}"))
}

#[tokio::main]
async fn main() {
    static CLOCK: enforce::clock::Tokio = enforce::clock::Tokio::new();
    enforce::clock::set_clock(&CLOCK).expect("no monitor has read the time yet");
    enforce::set_handler(enforce::handler::log);

    for (request, backend_millis) in (1..).zip([10, 2500, 10, 10]) {
        println!("{:?}", serve(request, "ann", Duration::from_millis(backend_millis)).await);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use enforce::{Scope, Time, clock};
    use std::sync::mpsc;

    #[tokio::test(start_paused = true)]
    async fn a_hung_request_is_reported_while_it_hangs() {
        let (sender, reports) = mpsc::channel();
        let record =
            move |violation: &enforce::Violation<'_>| sender.send((clock::now(), violation.to_string())).unwrap();
        let _scope = Scope::builder().clock(clock::Tokio::new()).handler(record).enter();

        serve(1, "ann", Duration::from_secs(1)).await.unwrap();
        serve(2, "ann", Duration::from_secs(3600)).await.unwrap();

        let [(when, text)] = &Vec::from_iter(reports.try_iter())[..] else { panic!("one report is expected") };
        assert_eq!(*when, Time::from_millis(3001), "tokio's timers count whole milliseconds");
        assert!(text.contains("request = 2") && text.contains("started by: received at 1s"), "{text}");
    }

    #[tokio::test(start_paused = true)]
    async fn the_quota_is_a_sliding_window() {
        let _scope = Scope::builder().clock(clock::Tokio::new()).enter();
        for request in 0..3 {
            serve(request, "ann", Duration::from_secs(1)).await.unwrap();
        }
        assert_eq!(serve(3, "ann", Duration::ZERO).await, Err(Refused));
        serve(4, "bob", Duration::from_secs(2)).await.unwrap();

        tokio::time::sleep(Duration::from_secs(5)).await;
        serve(5, "ann", Duration::ZERO).await.unwrap();
        assert_eq!(serve(6, "ann", Duration::ZERO).await, Err(Refused));
    }
}
