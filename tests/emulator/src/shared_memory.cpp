#include "shared_memory.hpp"

#include "fault.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace heddle::emulator {
namespace {

constexpr std::uint32_t agents = 2048;
constexpr Agent several_warps = agents - 2;
constexpr std::uint32_t in_flight = ~0U;  // Later than every barrier, and by no thread.

constexpr Agent agent_of(std::uint32_t stamp) { return static_cast<Agent>(stamp % agents); }
constexpr bool is_thread(Agent agent) { return agent < whole_warp(0); }
constexpr int warp_of(Agent agent) { return is_thread(agent) ? agent / 32 : agent - whole_warp(0); }

std::string describe(Agent agent) {
  if (agent == several_warps) return "several warps";
  return is_thread(agent) ? join("thread ", agent) : join("lanes of warp ", warp_of(agent));
}

/// The usual size is inlined: AddressSanitizer's memcpy takes longer to check it than to move it.
void move_bytes(void* to, const void* from, int bytes) {
  if (bytes == 16) {
    std::memcpy(to, from, 16);
  } else {
    std::memmove(to, from, bytes);
  }
}

/// How many of the @p count stamps from @p first on can be treated as one.
int alike(const std::uint32_t* first, int count) {
  std::uint32_t differences = 0;
  for (int i = 0; i < count; ++i) differences |= first[i] ^ *first;
  return differences == 0 ? count : 1;
}

}  // namespace

void SharedMemory::reset(int bytes) {
  data_.assign(bytes, poison);
  // To a new block, the stamps of earlier ones are just old. Only a fault leaves any in flight.
  if (writes_.size() != data_.size() || now_ > in_flight / 2) {
    writes_.assign(bytes, 0);
    reads_.assign(bytes, 0);
    warp_synced_ = {};
    now_ = 0;
  }
  sync_block();
}

char* SharedMemory::window() {
  static void* const pages = mmap(nullptr, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return static_cast<char*>(pages) + 1024;  // As aligned as is promised, and no more.
}

int SharedMemory::locate(const char* address, int bytes, int alignment) const {
  const std::ptrdiff_t offset = address - window();
  if (offset < 0 || offset + bytes > std::ssize(data_)) {
    fail("out of bounds: ", bytes, " bytes at ", offset, " in shared memory of ", data_.size());
  }
  if ((offset & (alignment - 1)) != 0) {
    fail("misaligned: shared address ", offset, " is no multiple of ", alignment);
  }
  return static_cast<int>(offset);
}

void SharedMemory::read(Agent agent, int offset, void* value, int bytes) {
  check(writes_, agent, offset, bytes);
  for (int at = offset, run = 0; at < offset + bytes; at += run) {
    run = alike(&reads_[at], offset + bytes - at);
    // Readers that are not ordered with each other are remembered by what they have in common.
    Agent readers = agent;
    if (!precedes(reads_[at], agent)) {
      const bool one_warp = warp_of(agent_of(reads_[at])) == warp_of(agent);
      readers = one_warp ? whole_warp(warp_of(agent)) : several_warps;
    }
    std::fill_n(&reads_[at], run, now_ + readers);
  }
  move_bytes(value, &data_[offset], bytes);
}

void SharedMemory::write(Agent agent, int offset, const void* value, int bytes) {
  check(writes_, agent, offset, bytes);
  check(reads_, agent, offset, bytes);
  land(agent, offset, value, bytes);
}

void SharedMemory::reserve(Agent agent, int offset, int bytes) {
  std::array<unsigned char, 16> garbage;
  garbage.fill(poison);
  write(agent, offset, garbage.data(), bytes);
  std::fill_n(&writes_[offset], bytes, in_flight);
}

void SharedMemory::land(Agent agent, int offset, const void* value, int bytes) {
  std::fill_n(&writes_[offset], bytes, now_ + agent);
  move_bytes(&data_[offset], value, bytes);
}

SharedMemory::Stamp SharedMemory::tick() {
  if (now_ > in_flight - 3 * agents) fail("a block passed more barriers than the clock can count");
  return now_ += agents;
}

bool SharedMemory::precedes(Stamp earlier, Agent agent) const {
  if (earlier < block_synced_) return true;
  const Agent other = agent_of(earlier);
  if (other == agent && is_thread(agent)) return true;
  return warp_of(other) == warp_of(agent) && earlier < warp_synced_[warp_of(agent)];
}

void SharedMemory::check(const std::vector<Stamp>& stamps, Agent agent, int offset,
                         int bytes) const {
  for (int at = offset; at < offset + bytes; at += alike(&stamps[at], offset + bytes - at)) {
    if (precedes(stamps[at], agent)) continue;
    if (stamps[at] == in_flight)
      fail("race: a cp.async to shared byte ", at, " is still in flight");
    fail("race: shared byte ", at, " was ", &stamps == &reads_ ? "read" : "written", " by ",
         describe(agent_of(stamps[at])), " with no barrier since");
  }
}

}  // namespace heddle::emulator
