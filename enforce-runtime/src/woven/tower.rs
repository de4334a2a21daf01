//! A tower layer that makes each request an event of a named property.

use super::hook::Site;
use super::{Current, Passage, Refused, Share, StaticProperty, Tag, Wait, check_weavable};
use core::fmt;
use core::future::poll_fn;
use core::marker::PhantomData;
use core::panic::Location;
use core::pin::Pin;
use core::task::{Context, Poll, ready};
use std::boxed::Box;
use std::sync::Arc;
use tower_layer::Layer;
use tower_service::Service;

/// Puts the static instance of the property `P` in front of a service. `F` gives each request's event.
pub struct EnforceLayer<P, F> {
    event_of: Arc<F>,
    place: Site,
    property: PhantomData<P>,
}

impl<P: StaticProperty, F> EnforceLayer<P, F> {
    /// A layer that calls `event_of` once for each request. Violations name the place of this call.
    #[track_caller]
    pub fn new<R>(_property: P, event_of: F) -> Self
    where
        F: for<'r> Fn(&'r R) -> P::Event<'r>,
    {
        const { check_weavable::<P>() };
        EnforceLayer { event_of: Arc::new(event_of), place: Location::caller(), property: PhantomData }
    }

    /// Takes the event's step, refuses it, or leaves it to wait.
    fn enter(&self, event: P::Event<'_>) -> Wait<'static, true> {
        let is_refusable = P::LOGIC.mechanism().is_some() && P::LOGIC.event(event).controllable;
        let target = Current::<P>(PhantomData);
        let share = Share { number: 0, target, event: Some(event), outcomes: [], place: self.place, is_alone: false };
        let passage = match is_refusable {
            true => Passage::begin().enter(Tag::<P, true>::NEW, share),
            false => Passage::begin().enter(Tag::<P, false>::NEW, share),
        };
        passage.end(None)
    }
}

impl<S, P, F> Layer<S> for EnforceLayer<P, F> {
    type Service = Enforce<S, P, F>;

    fn layer(&self, inner: S) -> Self::Service {
        Enforce { inner, layer: self.clone() }
    }
}

/// The service `S` behind an [`EnforceLayer`].
pub struct Enforce<S, P, F> {
    inner: S,
    layer: EnforceLayer<P, F>,
}

impl<S, P, F, R> Service<R> for Enforce<S, P, F>
where
    S: Service<R, Error: From<Refused>, Future: Send> + Clone + Send + 'static,
    P: StaticProperty,
    F: for<'r> Fn(&'r R) -> P::Event<'r> + Send + Sync + 'static,
    R: Send + 'static,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = Pin<Box<dyn Future<Output = Result<S::Response, S::Error>> + Send>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: R) -> Self::Future {
        // A clone is not ready, so the request takes the original.
        let (unready, layer) = (self.inner.clone(), self.layer.clone());
        let mut inner = core::mem::replace(&mut self.inner, unready);
        Box::pin(async move {
            let wait = layer.enter((layer.event_of)(&request));
            pass(wait, &mut inner).await?;
            inner.call(request).await
        })
    }
}

/// Waits until the gate is open while `inner`, which starts ready, is ready too. The step and the call are then not
/// parted by a wait for capacity, which would let requests bunch up behind a rate limit.
async fn pass<S, R>(mut wait: Wait<'static, true>, inner: &mut S) -> Result<(), S::Error>
where
    S: Service<R, Error: From<Refused>> + Clone,
{
    let mut is_ready = true;
    poll_fn(|context| {
        if !is_ready {
            ready!(inner.poll_ready(context))?;
        }
        let Poll::Ready(refuser) = Pin::new(&mut wait).poll(context) else {
            // The request that opens the gate may need the capacity that this one has reserved.
            (*inner, is_ready) = (inner.clone(), false);
            return Poll::Pending;
        };
        Poll::Ready(if refuser.is_some() { Err(Refused.into()) } else { Ok(()) })
    })
    .await
}

impl<P, F> Clone for EnforceLayer<P, F> {
    fn clone(&self) -> Self {
        EnforceLayer { event_of: self.event_of.clone(), place: self.place, property: PhantomData }
    }
}

impl<S: Clone, P, F> Clone for Enforce<S, P, F> {
    fn clone(&self) -> Self {
        self.layer.layer(self.inner.clone())
    }
}

impl<P: StaticProperty, F> fmt::Debug for EnforceLayer<P, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EnforceLayer({})", P::LOGIC.name())
    }
}

impl<S: fmt::Debug, P: StaticProperty, F> fmt::Debug for Enforce<S, P, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Enforce").field("inner", &self.inner).field("layer", &self.layer).finish()
    }
}
