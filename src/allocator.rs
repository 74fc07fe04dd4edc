//! The system's allocator, with two changes. Large arrays go on 2 MiB pages: where Linux gives those
//! only on request, faulting in small ones takes about half of the time of loading a mesh. And a
//! shortage that no estimate foresaw ends the program with a message and status 1.
#![allow(unsafe_code, reason = "an allocator is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};

const LARGE: usize = 4 << 20;
const PAGE: usize = 4096;

struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        let message = "error: not enough memory. A window's edits are offered at the next start\n";
        // SAFETY: the bytes are valid, and neither call allocates or unwinds.
        unsafe {
            libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
            libc::_exit(1);
        }
    }
    if size >= LARGE {
        let lead = block.addr() % PAGE;
        // SAFETY: this advice changes no contents, and a failure only leaves the pages small.
        unsafe { libc::madvise(block.wrapping_sub(lead).cast(), size + lead, libc::MADV_HUGEPAGE) };
    }
    block
}

// SAFETY: every block comes from `System`, and goes back to it.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
