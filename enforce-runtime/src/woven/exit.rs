//! Helps the weaver see every way out of a function body.

use core::convert::Infallible;
use core::ops::ControlFlow::{self, Break, Continue};
use core::pin::Pin;
use core::task::Poll;

/// Runs a body that was put in a closure. Asking for `FnOnce` lets it return borrows of what it captures.
#[inline(always)]
pub fn call_once<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// `mem::forget`, of which Clippy would warn in the user's function.
#[inline(always)]
pub const fn forget<T>(value: T) {
    core::mem::forget(value);
}

/// Stands for a value in a branch that is never taken. Unlike `!`, it makes no code look unreachable.
pub const fn absurd<T>() -> T {
    panic!("a branch that is never taken was taken")
}

/// How a body ended without returning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abort {
    /// It panicked.
    Panic,
    /// Its future was dropped.
    Cancel,
}

/// Calls back if it is dropped before the body has returned.
pub struct Watch<F: FnOnce(Abort)> {
    on_abort: Option<F>,
    cause: Abort,
}

impl<F: FnOnce(Abort)> Watch<F> {
    /// Starts to watch a body that is about to run.
    #[inline(always)]
    pub fn new(on_abort: F) -> Self {
        Watch { on_abort: Some(on_abort), cause: Abort::Panic }
    }

    /// Awaits an async body. A drop while it is pending is a cancellation, and any other is a panic.
    pub fn over<B: Future>(&mut self, mut body: Pin<&mut B>) -> impl Future<Output = B::Output> {
        let cause = &mut self.cause;
        core::future::poll_fn(move |context| {
            *cause = Abort::Panic;
            let polled = body.as_mut().poll(context);
            *cause = if polled.is_pending() { Abort::Cancel } else { Abort::Panic };
            polled
        })
    }

    /// Says that the body has returned.
    #[inline(always)]
    pub fn returned(mut self) {
        self.on_abort = None;
    }
}

impl<F: FnOnce(Abort)> Drop for Watch<F> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(on_abort) = self.on_abort.take() {
            on_abort(self.cause);
        }
    }
}

/// A panic that was caught.
#[cfg(feature = "std")]
pub struct Caught(std::boxed::Box<dyn core::any::Any + Send>);

#[cfg(feature = "std")]
impl Caught {
    /// Lets it go on.
    pub fn resume(self) -> ! {
        std::panic::resume_unwind(self.0)
    }
}

/// Runs a body, and stops its panic so that the parameters can be read.
#[cfg(feature = "std")]
pub fn catch<R>(body: impl FnOnce() -> R) -> Result<R, Caught> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(body)).map_err(Caught)
}

/// Like [`catch`], for an async body.
#[cfg(feature = "std")]
pub fn catch_future<B: Future>(mut body: Pin<&mut B>) -> impl Future<Output = Result<B::Output, Caught>> {
    core::future::poll_fn(move |context| match catch(|| body.as_mut().poll(context)) {
        Ok(polled) => polled.map(Ok),
        Err(panic) => Poll::Ready(Err(panic)),
    })
}

/// Guards a body that cannot go in a closure, where a macro could hide a `return`. Forgotten at each exit that is seen.
pub struct Unseen(pub &'static str);

impl Drop for Unseen {
    fn drop(&mut self) {
        #[cfg(feature = "std")]
        if std::thread::panicking() {
            return;
        }
        panic!("`{}` returned from inside a macro, which cannot be checked in a `#[track_caller]` function", self.0);
    }
}

/// The first half of `?`, whose own traits are not stable.
#[diagnostic::on_unimplemented(message = "the `?` operator cannot be applied to `{Self}`")]
pub trait Branch {
    /// What `?` yields.
    type Output;
    /// What `?` leaves with.
    type Residual;

    /// Decides between the two.
    fn branch(self) -> ControlFlow<Self::Residual, Self::Output>;
}

/// The second half of `?`.
#[diagnostic::on_unimplemented(message = "`?` cannot turn `{R}` into this function's `{Self}`")]
pub trait FromResidual<R> {
    /// What the function returns.
    fn from_residual(residual: R) -> Self;
}

macro_rules! question_mark {
    ($(
        <$($generic:ident),*> $type:ty => $output:ty, $residual:ty { $($branch:tt)* }
        $(<$source:ident into $error:ident>)? |$left:pat_param| $returned:expr;
    )*) => {$(
        impl<$($generic),*> Branch for $type {
            type Output = $output;
            type Residual = $residual;

            #[inline(always)]
            fn branch(self) -> ControlFlow<$residual, $output> {
                match self { $($branch)* }
            }
        }

        question_mark!(@from <$($generic),*> $type, $residual, $(<$source into $error>)? |$left| $returned);
    )*};
    (@from <$($generic:ident),*> $type:ty, $residual:ty, |$left:pat_param| $returned:expr) => {
        impl<$($generic),*> FromResidual<$residual> for $type {
            #[inline(always)]
            fn from_residual($left: $residual) -> Self {
                $returned
            }
        }
    };
    (@from <$($generic:ident),*> $type:ty, $_:ty, <$source:ident into $error:ident> |$left:pat_param| $returned:expr) => {
        impl<$($generic,)* $source> FromResidual<Result<Infallible, $source>> for $type
        where
            $error: From<$source>,
        {
            #[inline(always)]
            #[track_caller]
            fn from_residual($left: Result<Infallible, $source>) -> Self {
                $returned
            }
        }
    };
}

question_mark! {
    <T> Option<T> => T, Option<Infallible> { Some(value) => Continue(value), None => Break(None) }
    |_| None;

    <B, C> ControlFlow<B, C> => C, ControlFlow<B, Infallible> {
        Continue(value) => Continue(value),
        Break(value) => Break(Break(value)),
    }
    |Break(value)| Break(value);

    <T, E> Result<T, E> => T, Result<Infallible, E> { Ok(value) => Continue(value), Err(error) => Break(Err(error)) }
    <S into E> |Err(error)| Err(E::from(error));

    <T, E> Poll<Result<T, E>> => Poll<T>, Result<Infallible, E> {
        Poll::Ready(Ok(value)) => Continue(Poll::Ready(value)),
        Poll::Ready(Err(error)) => Break(Err(error)),
        Poll::Pending => Continue(Poll::Pending),
    }
    <S into E> |Err(error)| Poll::Ready(Err(E::from(error)));

    <T, E> Poll<Option<Result<T, E>>> => Poll<Option<T>>, Result<Infallible, E> {
        Poll::Ready(Some(Ok(value))) => Continue(Poll::Ready(Some(value))),
        Poll::Ready(Some(Err(error))) => Break(Err(error)),
        Poll::Ready(None) => Continue(Poll::Ready(None)),
        Poll::Pending => Continue(Poll::Pending),
    }
    <S into E> |Err(error)| Poll::Ready(Some(Err(E::from(error))));
}
