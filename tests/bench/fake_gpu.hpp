// A CUDA runtime whose memory is the CPU's and whose clock moves only when it is told to.
#pragma once

namespace fake_gpu {

inline constexpr int cache_bytes = 1 << 16;

/// Enqueues work that takes this long. A graph that captures it takes as long at each replay.
void spend(double microseconds);

/// Makes every later wait fail, as a kernel that reads out of bounds does.
void fault();

}  // namespace fake_gpu
