// The half of a machine that is the same with and without the emulator.
#include <support/machine.hpp>

#include <cstring>
#include <new>

namespace conformance::machine {

constexpr std::align_val_t alignment{256};

bool is_gpu() { return false; }
bool alive() { return true; }
void wait() {}
void copy(void* to, const void* from, Index bytes) { std::memcpy(to, from, bytes); }

void Release::operator()(std::uint8_t* memory) const { operator delete(memory, alignment); }

Buffer allocate(Index bytes) {
  return Buffer(
      static_cast<std::uint8_t*>(std::memset(operator new(bytes, alignment), 0xff, bytes)));
}

}  // namespace conformance::machine
