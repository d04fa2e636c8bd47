//! How time and memory grow with the input, and what refusing too much of it costs:
//! `cargo bench --bench growth [-- WORDS]`. It makes its own inputs, and prints Markdown.

#[path = "../../tests/common/allocations.rs"]
mod allocations;
mod crowds;
mod files;
mod models;
mod trees;
mod worlds;

use std::time::Duration;

/// What is measured, with its input already made.
type Work<T = ()> = Box<dyn Fn() -> T>;

/// What grows, its usual number, and the work for any number.
type Growth = (&'static str, usize, fn(usize) -> Work);

/// What is too much, and the work that gives the error.
type Refusal = (&'static str, fn() -> Work<String>);

fn work<T>(work: impl Fn() -> T + 'static) -> Work {
    Box::new(move || drop(std::hint::black_box(work())))
}

fn refusal<T, E: ToString>(work: impl Fn() -> Result<T, E> + 'static) -> Work<String> {
    Box::new(move || work().err().expect("it must be refused").to_string())
}

/// The text of each of some numbers, one after another.
fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

/// This thread's time on a core, which other programs hardly change.
#[cfg(unix)]
#[allow(unsafe_code, reason = "the standard library has no such clock")]
fn clock() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live `timespec`.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[cfg(not(unix))]
fn clock() -> Duration {
    static START: std::sync::OnceLock<std::time::Instant> = std::sync::OnceLock::new();
    START.get_or_init(std::time::Instant::now).elapsed()
}

/// The least milliseconds of three runs, and the most megabytes of heap in use at once.
fn measure(work: impl Fn()) -> [f64; 2] {
    let run = |_| {
        let start = clock();
        let bytes = allocations::peak_bytes(&work);
        (clock() - start, bytes)
    };
    let (time, bytes) = (0..3).map(run).min().expect("there are three");
    [time.as_secs_f64() * 1e3, bytes as f64 / 1e6]
}

/// Chooses whether freed pages serve the next run. Left to itself, glibc keeps those of a small run
/// and gives back those of a large one, which then seems to grow faster than it does.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "the standard library cannot tune the allocator")]
fn keep_pages(keep: bool) {
    // SAFETY: the calls take only numbers, and there is no other thread.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
        libc::mallopt(libc::M_MMAP_MAX, if keep { 0 } else { 65_536 });
        libc::mallopt(libc::M_TRIM_THRESHOLD, if keep { 2_000_000_000 } else { 128 << 10 });
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn keep_pages(_: bool) {}

fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let is_wanted = |name: &str| words.iter().all(|word| name.contains(word));

    keep_pages(false);
    println!("| What is refused | ms | MB | Cause |\n|---|--:|--:|---|");
    let refusals =
        [models::REFUSALS, files::REFUSALS, trees::REFUSALS, crowds::REFUSALS, worlds::REFUSALS]
            .concat();
    for (name, prepare) in refusals.into_iter().filter(|refusal| is_wanted(refusal.0)) {
        let work = prepare();
        let ([ms, mb], error) = (measure(|| drop(work())), work());
        println!("| {name} | {ms:.0} | {mb:.0} | {} |", error.lines().next().unwrap_or_default());
    }

    keep_pages(true);
    println!("\n| What grows | Usual | ms | MB | Time at 10x | Memory at 10x |");
    println!("|---|--:|--:|--:|--:|--:|");
    let growths =
        [models::GROWTHS, files::GROWTHS, trees::GROWTHS, crowds::GROWTHS, worlds::GROWTHS]
            .concat();
    for (name, usual, prepare) in growths.into_iter().filter(|growth| is_wanted(growth.0)) {
        let [[ms, mb], large] = [usual, 10 * usual].map(|size| measure(prepare(size)));
        let [time, memory] = [large[0] / ms, large[1] / mb];
        println!("| {name} | {usual} | {ms:.2} | {mb:.2} | {time:.1}x | {memory:.1}x |");
    }
}
