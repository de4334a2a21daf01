//! The tower layer, in front of a mock service under tokio's paused time.

use enforce::tower::EnforceLayer;
use enforce::{Refused, Scope, clock};
use futures_util::FutureExt;
use futures_util::future::{join, join_all};
use std::future::{Ready, poll_fn, ready};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::Duration;
use tokio::sync::{AcquireError, OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep, timeout};
use tower_layer::Layer;
use tower_service::Service;

enforce::spec! {
    property Quota(user: str) {
        event get(user, size: usize);
        require always size <= 5;
        require always count[..1s](get) <= 1;
        enforce delay;
    }
    property Door { event open, enter; require always (enter -> once open); enforce delay; }
    property Short { event get(size: usize); require always size <= 5; enforce suppress; }
    property Strict { event get(size: usize); uncontrollable event ping; require always !(size > 5); enforce halt; }
    property Watched { event get(size: usize); require always size <= 5; }
}

type Reservation = Pin<Box<dyn Future<Output = Result<OwnedSemaphorePermit, AcquireError>> + Send>>;

/// Has room for one request, which `poll_ready` reserves. It answers with the millisecond of the call.
struct Mock {
    start: Instant,
    room: Arc<Semaphore>,
    reservation: Option<Reservation>,
    permit: Option<OwnedSemaphorePermit>,
}

impl Clone for Mock {
    fn clone(&self) -> Self {
        Mock { start: self.start, room: self.room.clone(), reservation: None, permit: None }
    }
}

impl Service<String> for Mock {
    type Response = u128;
    type Error = String;
    type Future = Ready<Result<u128, String>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), String>> {
        if self.permit.is_none() {
            let reservation = self.reservation.get_or_insert_with(|| Box::pin(self.room.clone().acquire_owned()));
            self.permit = Some(std::task::ready!(reservation.as_mut().poll(context)).map_err(|_| "closed")?);
            self.reservation = None;
        }
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: String) -> Self::Future {
        drop(self.permit.take().expect("`poll_ready` comes first"));
        ready(Ok(self.start.elapsed().as_millis()))
    }
}

fn mock() -> Mock {
    Mock { start: Instant::now(), room: Arc::new(Semaphore::new(1)), reservation: None, permit: None }
}

fn scope() -> Scope {
    Scope::builder().clock(clock::Tokio::new()).enter()
}

trait Client: Service<String, Response = u128, Error = String, Future: Send> + Clone {
    async fn send(&self, request: &str) -> Result<u128, String> {
        let mut service = self.clone();
        poll_fn(|context| service.poll_ready(context)).await?;
        service.call(request.into()).await
    }
}

impl<S: Service<String, Response = u128, Error = String, Future: Send> + Clone> Client for S {}

fn limited(inner: Mock) -> impl Client {
    EnforceLayer::new(Quota, |user: &String| Quota::get(user, user.len())).layer(inner)
}

#[tokio::test(start_paused = true)]
async fn requests_wait_in_order_for_their_own_key_and_the_hopeless_are_refused() {
    let (_scope, service) = (scope(), limited(mock()));
    let answers = join_all(["ann", "ann", "bob", "too long", "ann"].map(|user| service.send(user))).await;
    assert_eq!(answers, [Ok(0), Ok(1000), Ok(0), Err(Refused.into()), Ok(2000)]);
}

#[tokio::test(start_paused = true)]
async fn a_waiting_request_leaves_room_for_the_one_that_releases_it() {
    let _scope = scope();
    let event_of = |request: &String| if request == "open" { Door::open() } else { Door::enter() };
    let service = EnforceLayer::new(Door, event_of).layer(mock());
    let open = sleep(Duration::from_secs(3)).then(|()| service.send("open"));
    assert_eq!(join(service.send("enter"), open).await, (Ok(3000), Ok(3000)));
}

#[tokio::test(start_paused = true)]
async fn requests_do_not_bunch_up_while_the_service_is_busy() {
    let (_scope, inner) = (scope(), mock());
    let service = limited(inner.clone());
    let busy = async {
        let _permit = inner.room.acquire().await;
        sleep(Duration::from_secs(5)).await;
    };
    let (answers, ()) = join(join_all(["ann"; 3].map(|user| service.send(user))), busy).await;
    assert_eq!(answers, [Ok(0), Ok(5000), Ok(6000)]);
}

#[tokio::test(start_paused = true)]
async fn a_request_that_is_cancelled_or_finds_the_service_closed_takes_no_step() {
    let (_scope, inner) = (scope(), mock());
    let service = limited(inner.clone());
    assert_eq!(service.send("ann").await, Ok(0));
    assert!(timeout(Duration::from_millis(500), service.send("ann")).await.is_err());
    assert_eq!(join(service.send("ann"), async { inner.room.close() }).await.0, Err("closed".into()));
    assert_eq!(limited(mock()).send("ann").await, Ok(0));
}

#[tokio::test(start_paused = true)]
async fn suppress_refuses_one_request_and_halt_every_later_controllable_one() {
    let _scope = scope();
    let short = EnforceLayer::new(Short, |request: &String| Short::get(request.len())).layer(mock());
    assert_eq!([short.send("too long").await, short.send("fine").await], [Err(Refused.into()), Ok(0)]);

    let event_of = |request: &String| if request == "ping" { Strict::ping() } else { Strict::get(request.len()) };
    let strict = EnforceLayer::new(Strict, event_of).layer(mock());
    let answers = join_all(["fine", "too long", "fine", "ping"].map(|request| strict.send(request))).await;
    assert_eq!(answers, [Ok(0), Err(Refused.into()), Err(Refused.into()), Ok(0)]);
}

#[tokio::test(start_paused = true)]
async fn without_a_mechanism_a_violation_is_reported_at_the_layer() {
    let reports = Arc::new(Mutex::new(String::new()));
    let kept = reports.clone();
    let _scope = Scope::builder().handler(move |violation| *kept.lock().unwrap() += &violation.to_string()).enter();
    let service = EnforceLayer::new(Watched, |request: &String| Watched::get(request.len())).layer(mock());
    assert_eq!(service.send("too long").await, Ok(0));
    assert!(reports.lock().unwrap().contains(file!()));
}
