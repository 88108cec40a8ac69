//! The time and the memory that a job takes.

use cpu_time::ProcessTime;
use rapidmix_tests::on_threads;

/// The CPU seconds of a job on one thread, and its result.
pub(super) fn timed<T: Send>(job: impl FnOnce() -> T + Send) -> (f64, T) {
    on_threads(1, || {
        let start = ProcessTime::now();
        let result = job();
        (start.elapsed().as_secs_f64(), result)
    })
}

/// On Linux.
pub(super) fn peak_megabytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024 / 1_000_000)
}
