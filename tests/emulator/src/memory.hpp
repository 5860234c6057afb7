/// @file
/// The rules of global memory.
#pragma once

namespace heddle::emulator {

/// Fails unless the running thread has waited for the stream's earlier kernels.
void check_may_use_global();

/// Fails unless all @p bytes at @p address belong to an allocation.
void check_allocated(const char* address, int bytes);

}  // namespace heddle::emulator
