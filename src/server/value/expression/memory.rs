//! The limit on an expression's memory.
//!
//! QuickJS has a limit of its own, but does not tell that it was reached: with no room for an
//! error it throws null, as an expression may too.

use std::cell::Cell;
use std::ptr::null_mut;
use std::rc::Rc;

use rquickjs::allocator::{Allocator, RustAllocator};

use super::failure::MEMORY_LIMIT;

#[derive(Default)]
pub(super) struct LimitedMemory {
    used: usize,
    pub has_run_out: Rc<Cell<bool>>,
}

impl LimitedMemory {
    /// Allocates `size` bytes in place of `replaced`, if there is room.
    fn grant(&mut self, size: usize, replaced: usize, allocate: impl Fn() -> *mut u8) -> *mut u8 {
        let others = self.used - replaced;
        let has_room = others.saturating_add(size) <= MEMORY_LIMIT;
        let block = if has_room { allocate() } else { null_mut() };
        if !block.is_null() {
            // SAFETY: the block has just come from that allocator.
            self.used = others + unsafe { RustAllocator::usable_size(block) };
        } else if size > 0 {
            self.has_run_out.set(true);
        }
        block
    }
}

// SAFETY: every block is `RustAllocator`'s, whose demands on callers are the same as ours.
unsafe impl Allocator for LimitedMemory {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        self.grant(size, 0, || RustAllocator.alloc(size))
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        self.grant(count.saturating_mul(size), 0, || RustAllocator.calloc(count, size))
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        unsafe {
            self.used -= Self::usable_size(block);
            RustAllocator.dealloc(block);
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        unsafe { self.grant(size, Self::usable_size(block), || RustAllocator.realloc(block, size)) }
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        unsafe { RustAllocator::usable_size(block) }
    }
}
