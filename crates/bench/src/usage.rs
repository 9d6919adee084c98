//! What a process has used, as the Linux kernel counts it.

use std::fs;

/// The most memory that it has had resident.
pub fn peak_mebibytes(pid: u32) -> f64 {
    mebibytes(pid, "VmHWM:")
}

/// The same without the pages of its program and libraries, which all its copies share.
pub fn own_peak_mebibytes(pid: u32) -> f64 {
    peak_mebibytes(pid) - mebibytes(pid, "RssFile:")
}

fn mebibytes(pid: u32, key: &str) -> f64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).expect("a running process");
    first_number(status.split_once(key).expect("a size").1) / 1024.0
}

/// The CPU time that its threads used while `work` ran.
pub fn cpu_milliseconds_during(pid: u32, work: impl FnOnce()) -> f64 {
    let nanoseconds = || {
        let threads = fs::read_dir(format!("/proc/{pid}/task")).expect("a running process");
        let files = threads.flatten().map(|thread| thread.path().join("schedstat"));
        let used =
            files.filter_map(|file| Some((first_number(&fs::read_to_string(&file).ok()?), file)));
        used.collect::<Vec<_>>()
    };
    let before = nanoseconds();
    work();
    // Thread by thread, since one that ends takes its time out of the sum.
    let earlier =
        |thread| before.iter().find(|(_, it)| *it == thread).map_or(0.0, |(used, _)| *used);
    nanoseconds().into_iter().map(|(used, thread)| used - earlier(thread)).sum::<f64>() / 1e6
}

fn first_number(text: &str) -> f64 {
    text.split_whitespace().next().and_then(|word| word.parse().ok()).expect("a number")
}
