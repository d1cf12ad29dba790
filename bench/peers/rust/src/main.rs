//! Usage: sample NAME COUNT. Prints nanoseconds for each task.

use futures::{stream, Future, StreamExt};
use std::time::Instant;
use tokio::sync::Semaphore;

const LIMIT: usize = 64;

async fn never_suspends(id: u32) -> u32 {
    id
}

async fn suspends_once(id: u32) -> u32 {
    tokio::task::yield_now().await;
    id
}

async fn spawn_each<F>(work: impl Fn(u32) -> F, count: u32) -> Vec<u32>
where
    F: Future<Output = u32> + Send + 'static,
{
    // As a static would be, so that tasks count no references to it.
    let slots: &Semaphore = Box::leak(Box::new(Semaphore::new(LIMIT)));
    let spawn = |task: F| {
        tokio::spawn(async move {
            let _permit = slots.acquire().await.unwrap();
            task.await
        })
    };
    let handles: Vec<_> = (0..count).map(work).map(spawn).collect();
    let mut results = Vec::with_capacity(handles.len());
    for handle in handles {
        results.push(handle.await.unwrap());
    }
    results
}

async fn permit_first<F>(work: impl Fn(u32) -> F, count: u32) -> Vec<u32>
where
    F: Future<Output = u32> + Send + 'static,
{
    let slots: &Semaphore = Box::leak(Box::new(Semaphore::new(LIMIT)));
    let mut handles = Vec::with_capacity(count as usize);
    for task in (0..count).map(work) {
        let permit = slots.acquire().await.unwrap();
        handles.push(tokio::spawn(async move {
            let _permit = permit;
            task.await
        }));
    }
    let mut results = Vec::with_capacity(handles.len());
    for handle in handles {
        results.push(handle.await.unwrap());
    }
    results
}

async fn buffered<F: Future<Output = u32>>(work: impl Fn(u32) -> F, count: u32) -> Vec<u32> {
    stream::iter(0..count).map(work).buffered(LIMIT).collect().await
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let count: u32 = arguments[2].parse().unwrap();

    let began = Instant::now();
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let results = match arguments[1].as_str() {
        "tokio/never" => runtime.block_on(spawn_each(never_suspends, count)),
        "tokio/once" => runtime.block_on(spawn_each(suspends_once, count)),
        "first/never" => runtime.block_on(permit_first(never_suspends, count)),
        "first/once" => runtime.block_on(permit_first(suspends_once, count)),
        "buffered/never" => runtime.block_on(buffered(never_suspends, count)),
        "buffered/once" => runtime.block_on(buffered(suspends_once, count)),
        other => panic!("no contender is called {other}"),
    };
    assert!(results.into_iter().eq(0..count), "a result is wrong");
    println!("{}", began.elapsed().as_nanos() as f64 / f64::from(count));
}
