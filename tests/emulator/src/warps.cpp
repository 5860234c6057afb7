// What a warp's lanes do together without touching memory: shuffles, elections and setmaxnreg.

#include "cluster.hpp"

#include <emulator/hopper.hpp>

#include <cstring>

namespace heddle::emulator {

int warp_index() {
  Block::running().meet_warp("warp_index");  // On a GPU it is a shuffle.
  return Block::warp_index();
}

// The manual promises the same lane each time, but not which.
bool elect_one() {
  Block::running_on_hopper("elect.sync").meet_warp("elect.sync");
  return static_cast<unsigned>(lane_index()) == settings().seed * 7 % 32;
}

int uniform(int value) {
  const LaneOperands* lanes = Block::running().meet_warp("uniform", &value);
  for (int lane = 0; lanes != nullptr && lane < 32; ++lane) {
    const int other = *static_cast<const int*>((*lanes)[lane]);
    if (other != value) fail("divergence: a uniform value is ", value, " here and ", other);
  }
  return value;
}

void shuffle(void* value, int bytes, int lane) {
  struct Operands {
    void* value;
    std::uint64_t offered;
    int source;
  };
  if (bytes != 2 && bytes != 4 && bytes != 8) fail("no shuffle moves ", bytes, " bytes");
  const auto move = [bytes](void* to, const void* from) {
    bytes == 4 ? std::memcpy(to, from, 4) : std::memmove(to, from, bytes);
  };
  Operands mine{value, 0, lane & 31};
  move(&mine.offered, value);
  const LaneOperands* lanes = Block::running().meet_warp("shfl.sync.idx", &mine);
  if (lanes == nullptr) return;
  const auto of = [lanes](int i) { return static_cast<const Operands*>((*lanes)[i]); };
  for (int i = 0; i < 32; ++i) move(of(i)->value, &of(of(i)->source)->offered);
}

void setmaxnreg(int from, int to) {
  constexpr int in_an_sm = 64 * 1024;
  Block& block = Block::running_on_hopper("setmaxnreg");
  Cluster& cluster = block.cluster;
  if (block.meet_warp("setmaxnreg") != nullptr) {
    block.keep_step("setmaxnreg", to);
    if (to < 24 || to > 256 || to % 8 != 0) fail("setmaxnreg cannot leave ", to, " registers");
    int& held = block.warp().registers;
    if (held == 0 && from * cluster.grid.threads > in_an_sm) {
      fail("an SM has too few registers for ", cluster.grid.threads, " threads of ", from);
    }
    if (held != 0 && held != from) fail("setmaxnreg starts from ", held, " registers, not ", from);
    while (block.spare_registers < to - from) {
      block.short_of_registers.push_back(&block.thread());
      cluster.suspend("setmaxnreg.inc, short of registers");
    }
    block.spare_registers -= to - from;
    held = to;
    for (Thread* waiter : block.short_of_registers) cluster.wake(*waiter);
    block.short_of_registers.clear();
  }
  block.meet_warp("the end of setmaxnreg");
}

}  // namespace heddle::emulator
