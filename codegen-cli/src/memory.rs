//! How much the command keeps, and how it ends when the system has no more to give.

#![allow(unsafe_code, reason = "only an allocator can turn Rust's abort into an error with exit status 2")]

use enforce_compiler::Plan;
use enforce_runtime::store::Stats;
use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

/// The most live instances of a property that does not say. With its margin it is just under a power of two, so that
/// no vector of them doubles near the end. A corrector has a queue for each as well.
pub fn most_instances(plan: &Plan, is_enforced: bool) -> usize {
    if is_enforced && plan.rules.is_some() { 256_000 } else { 1_024_000 }
}

/// Whether more deadlines may pass at once than it is wise to hold reports of.
pub fn may_swamp(plan: &Plan, instances: Stats) -> bool {
    instances.live > 1 << 16 || !plan.starts_at_first_event()
}

struct Refusing;

#[global_allocator]
static ALLOCATOR: Refusing = Refusing;

// SAFETY: each method is the system allocator's, with the caller's own arguments, and none unwinds.
unsafe impl GlobalAlloc for Refusing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline(always)]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        let message = "error: out of memory: this needs more than the system's limit, so the output is incomplete\n";
        _ = std::io::stderr().write_all(message.as_bytes());
        std::process::exit(2);
    }
    block
}

/// glibc reserves 64 MiB of addresses for each thread, which under `ulimit -v` the monitors would then lack.
pub fn spare_addresses() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `limit` is valid to write, and no other thread has started.
    unsafe {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        if libc::getrlimit(libc::RLIMIT_AS, &mut limit) == 0 && limit.rlim_cur != libc::RLIM_INFINITY {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}
