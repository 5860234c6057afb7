/// @file
/// Ampere's copy from global to shared memory, which passes no register and blocks no thread.
#pragma once

#include <heddle/backends/ptx/memory.hpp>

namespace heddle::backends::ptx {

/// @addtogroup ptx
/// @{

/// Starts a copy of @p Bytes (4, 8 or 16) between addresses aligned to that, if @p wanted.
///
/// Whole chunks bypass L1, as each is read once. L2 fetches the rest of the 128-byte line.
template <int Bytes>
HEDDLE_DEVICE void copy_async(char* to, const char* from, bool wanted) {
  if constexpr (Bytes == 16) {
    asm volatile(
        "{ .reg .pred p; setp.ne.b32 p, %2, 0;"
        " @p cp.async.cg.shared.global.L2::128B [%0], [%1], 16; }" ::"r"(shared_address(to)),
        "l"(from), "r"(static_cast<int>(wanted)));
  } else {
    asm volatile(
        "{ .reg .pred p; setp.ne.b32 p, %2, 0;"
        " @p cp.async.ca.shared.global.L2::128B [%0], [%1], %3; }" ::"r"(shared_address(to)),
        "l"(from), "r"(static_cast<int>(wanted)), "n"(Bytes));
  }
}

/// Starts a copy that reads only the first @p valid of its @p Bytes, and writes zeros for the rest.
template <int Bytes>
HEDDLE_DEVICE void copy_async_padded(char* to, const char* from, int valid) {
  if constexpr (Bytes == 16) {
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
                 "l"(from), "r"(valid));
  } else {
    asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %2, %3;" ::"r"(shared_address(to)),
                 "l"(from), "n"(Bytes), "r"(valid));
  }
}

/// Closes a group: the copies that this thread started since the last one.
HEDDLE_DEVICE void commit_copies() { asm volatile("cp.async.commit_group;"); }

/// Waits until at most the newest @p Pending of this thread's groups are still under way.
template <int Pending>
HEDDLE_DEVICE void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

/// @}

}  // namespace heddle::backends::ptx
