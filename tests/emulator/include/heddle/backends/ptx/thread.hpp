/// @file
/// The emulator's stand-in for the library's header of this name.
#pragma once

#include <emulator/instructions.hpp>
#include <heddle/core/utility.hpp>

namespace heddle::backends::ptx {

// NOLINTBEGIN(misc-unused-using-decls): they are this header's interface.
using emulator::block_count;
using emulator::block_index;
using emulator::lane_index;
using emulator::pass_turn;
using emulator::sync_block;
using emulator::sync_warp;
using emulator::take_ticket;
using emulator::thread_index;
using emulator::wait_for_earlier_kernels;
using emulator::wait_for_turn;
using emulator::warp_index;
// NOLINTEND(misc-unused-using-decls)

inline Index afresh(Index value) { return value; }

inline void let_next_kernel_start() {}

}  // namespace heddle::backends::ptx
