//! Lets readers share their waves. These poll whatever is unfinished, as a `Link` wakes nobody.
//!
//! Thousands of readers are alive at once, so none is kept twice, as an `async fn` would keep it.

use std::future::poll_fn;
use std::task::Poll;

pub use futures_util::future::join as both;
use futures_util::future::{FutureExt, OptionFuture};

pub async fn all<F: Future>(readers: impl IntoIterator<Item = F>) -> Vec<F::Output> {
    let mut unfinished: Vec<_> = readers.into_iter().map(Box::pin).enumerate().collect();
    let mut outputs: Vec<_> = unfinished.iter().map(|_| None).collect();
    poll_fn(|context| {
        unfinished.retain_mut(|(at, reader)| {
            reader.as_mut().poll(context).map(|done| outputs[*at] = Some(done)).is_pending()
        });
        if unfinished.is_empty() { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
    outputs.into_iter().flatten().collect()
}

/// Asks now if the answer is `wanted`.
pub fn when<T, F: Future<Output = Option<T>>>(
    wanted: bool,
    ask: impl FnOnce() -> F,
) -> impl Future<Output = Option<T>> {
    OptionFuture::from(wanted.then(ask)).map(Option::flatten)
}
