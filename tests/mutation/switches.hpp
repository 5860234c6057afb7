/// @file
/// What the mutated headers call. Include it before them.
#pragma once

#include <cstdint>

namespace mutation {

/// Whether switch @p number is thrown.
bool is(int number);

/// Waits at @p barrier for the other phase than @p parity.
void wait_flipped(std::uint32_t barrier, int parity);

}  // namespace mutation
