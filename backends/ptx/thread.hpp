/// @file
/// Who a thread is, and how it waits for others.
#pragma once

#include <heddle/core/utility.hpp>

/// Thin wrappers of everything that only a GPU can do. Nothing outside them names an intrinsic.
namespace heddle::backends::ptx {

/// @addtogroup ptx
/// @{

/// This thread's number in its block.
HEDDLE_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }

/// @p value, which the compiler no longer recognises. What follows from it is then worked out anew,
/// and not kept in registers from the first time.
HEDDLE_DEVICE Index afresh(Index value) {
  asm volatile("" : "+l"(value));
  return value;
}

/// This thread's number in its warp.
HEDDLE_DEVICE int lane_index() { return static_cast<int>(threadIdx.x % 32); }

/// This warp's number in its block. All lanes must ask together: the shuffle tells the compiler
/// that they agree, so what follows from it stays in uniform registers.
HEDDLE_DEVICE int warp_index() { return static_cast<int>(__shfl_sync(~0U, threadIdx.x / 32, 0)); }

/// This block's number in the grid.
HEDDLE_DEVICE int block_index() { return static_cast<int>(blockIdx.x); }

/// The number of blocks in the grid.
HEDDLE_DEVICE int block_count() { return static_cast<int>(gridDim.x); }

/// Waits for all threads of the block, and orders their memory accesses.
HEDDLE_DEVICE void sync_block() { __syncthreads(); }

/// Waits for all lanes of the warp, and orders their memory accesses.
HEDDLE_DEVICE void sync_warp() { __syncwarp(); }

/// Waits until the stream's earlier kernels are done. From Hopper on, programmatic launch starts a
/// kernel before that, so every kernel calls this before it touches global memory.
HEDDLE_DEVICE void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Lets the stream's next kernel set itself up while this one runs, if it asked to.
///
/// It comes after wait_for_earlier_kernels. Before that, a whole queue of kernels could start, and
/// hold SMs while they wait.
HEDDLE_DEVICE void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Adds one to a counter in global memory, and returns what it held before.
HEDDLE_DEVICE unsigned take_ticket(unsigned* counter) { return atomicAdd(counter, 1U); }

/// Waits until another block has passed turn number @p turn on, and sees what it wrote before.
HEDDLE_DEVICE void wait_for_turn(const unsigned* flag, unsigned turn) {
  unsigned seen = 0;
  do {  // NOLINT(bugprone-infinite-loop): the load sets `seen`.
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(flag) : "memory");
  } while (seen != turn);
}

/// Sets the flag to @p turn, after everything that this thread wrote or synchronised with.
HEDDLE_DEVICE void pass_turn(unsigned* flag, unsigned turn) {
  asm volatile("st.release.gpu.global.u32 [%0], %1;" ::"l"(flag), "r"(turn) : "memory");
}

/// @}

}  // namespace heddle::backends::ptx
