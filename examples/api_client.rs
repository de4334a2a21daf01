//! An API client that never goes over its rate limit, and backs off when the server says `Retry-After`.
//!
//! Callers just call: a request that would come too early waits, in order, for each token on its own. The limit is an
//! exact sliding window, so it is used in full and no burst passes it. The server is a stand-in with no network.
//!
//! `cargo run --example api_client --features tokio`

use enforce::{Monitor, Refused, clock, property};
use std::time::Duration;

#[derive(Debug, PartialEq)]
enum Reply {
    Page(u32),
    /// Status 429, with `Retry-After: 2`.
    TooManyRequests,
}

#[derive(Default)]
struct Client {
    monitor: Monitor<Polite>,
    /// The page at which the stand-in server is overloaded, once.
    overloaded_at: std::sync::Mutex<Option<u32>>,
}

#[property(Polite(token: str) {
    event request(token);
    uncontrollable event retry_after(token);
    /// A token makes at most three requests in any second.
    require always (count[..1s](request) <= 3);
    /// After `Retry-After`, it makes none for two seconds.
    require always (request -> !once[..2s] retry_after);
    enforce delay;
})]
impl Client {
    /// Gets a page, and tries again for as long as the server asks for that.
    async fn get(&self, token: &str, page: u32) -> Result<u32, Refused> {
        loop {
            match self.request(token, page).await? {
                Reply::Page(page) => return Ok(page),
                Reply::TooManyRequests => self.retry_after(token),
            }
        }
    }

    #[wait_at_most(Duration::from_secs(10))]
    async fn request(&self, token: &str, page: u32) -> Result<Reply, Refused> {
        let is_overloaded = self.overloaded_at.lock().unwrap().take_if(|at| *at == page).is_some();
        let reply = if is_overloaded { Reply::TooManyRequests } else { Reply::Page(page) };
        println!("{:5.2}s  {token}  {reply:?}", clock::now().as_nanos() as f64 / 1e9);
        Ok(reply)
    }

    fn retry_after(&self, token: &str) {}
}

#[tokio::main]
async fn main() {
    static CLOCK: clock::Tokio = clock::Tokio::new();
    clock::set_clock(&CLOCK).expect("no monitor has read the time yet");

    let client = Client { overloaded_at: Some(104).into(), ..Client::default() };
    let crawl = async |token, pages: std::ops::Range<u32>| {
        for page in pages {
            client.get(token, page).await.expect("no wait is as long as the limit");
        }
    };
    tokio::join!(crawl("ann", 100..107), crawl("bob", 200..207));
}

#[cfg(test)]
mod tests {
    use super::*;
    use enforce::Scope;
    use std::sync::Arc;

    fn millis() -> u64 {
        clock::now().as_nanos() / 1_000_000
    }

    #[tokio::test(start_paused = true)]
    async fn tasks_use_the_limit_in_full_and_in_order_until_they_would_wait_too_long() {
        let (scope, client) = (Scope::builder().clock(clock::Tokio::new()).enter(), Arc::new(Client::default()));
        let tasks = Vec::from_iter((0..36).map(|page| {
            let client = client.clone();
            tokio::spawn(scope.share().bind(async move { (client.get("ann", page).await, millis()) }))
        }));
        for (page, task) in (0..).zip(tasks) {
            let expected = if page < 33 { (Ok(page), u64::from(page / 3) * 1000) } else { (Err(Refused), 10_000) };
            assert_eq!(task.await.unwrap(), expected);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn retry_after_pauses_only_its_own_token() {
        let _scope = Scope::builder().clock(clock::Tokio::new()).enter();
        let client = Client { overloaded_at: Some(1).into(), ..Client::default() };
        let get = async |token, page| (client.get(token, page).await, millis());
        assert_eq!(tokio::join!(biased; get("ann", 1), get("bob", 2)), ((Ok(1), 2000), (Ok(2), 0)));
    }
}
