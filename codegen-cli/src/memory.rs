//! How much the command keeps, and how it ends when the system has no more to give.

#![allow(unsafe_code, reason = "only an allocator can turn Rust's abort into an error with exit status 2")]

use enforce_compiler::Plan;
use enforce_runtime::store::Stats;
use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

/// With its margin it is just under a power of two, so that no vector of instances doubles near the end.
const MOST_INSTANCES: usize = 1_024_000;
/// What the instances of one property may take, of 300 MB in all.
const BUDGET: usize = 256_000_000;

// Measured bytes for each instance, beside its own heap: its entry with one key and its place in the last reports,
// each key if it has several, its timer, and a corrector's lane with one row held.
const ENTRY: usize = 130;
const KEY: usize = 50;
const TIMER: usize = 35;
const LANE: usize = 500;

/// The most live instances of a property that does not say. It is halved until they fit the budget.
pub fn most_instances(plan: &Plan, is_enforced: bool) -> usize {
    let keys = plan.slicing.keys.len();
    let extras = [(keys > 1, keys * KEY), (plan.has_deadlines(), TIMER), (is_enforced && plan.rules.is_some(), LANE)];
    let extra: usize = extras.into_iter().filter_map(|(has, bytes)| has.then_some(bytes)).sum();
    let bytes = ENTRY + extra + plan.interpreted_heap_bytes();
    MOST_INSTANCES / bytes.div_ceil(BUDGET / MOST_INSTANCES).next_power_of_two()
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

/// The bytes of addresses that `ulimit -v` allows, if it is set.
pub fn addresses() -> Option<usize> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: `limit` is valid to write.
        if unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) } == 0 && limit.rlim_cur != libc::RLIM_INFINITY {
            return limit.rlim_cur.try_into().ok();
        }
    }
    None
}

/// glibc reserves 64 MiB of addresses for each thread, and OxiDD 1 GiB of stack for a worker that we never use. Under
/// `ulimit -v` the monitors and searches would then lack them. It must be called before any thread starts.
pub fn spare_addresses() {
    if addresses().is_some() {
        // SAFETY: no other thread has started.
        unsafe {
            std::env::set_var("OXIDD_STACK_SIZE", (1 << 20).to_string());
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}
