#include <emulator/emulator.hpp>
#include <support/machine.hpp>

#include <cstring>
#include <new>

namespace conformance::machine {

namespace emulator = heddle::emulator;

constexpr std::align_val_t alignment{256};

bool is_gpu() { return false; }
int architecture() { return emulator::settings().gpu.architecture; }
bool runs(Backend) { return true; }
bool alive() { return true; }

void become(Backend backend) {
  emulator::settings().gpu = backend == Backend::sm70   ? emulator::volta
                             : backend == Backend::sm75 ? emulator::turing
                             : backend == Backend::sm90 ? emulator::hopper
                                                        : emulator::ampere;
}

void reshuffle(unsigned seed) { emulator::settings().seed = seed; }
void wait() {}
void copy(void* to, const void* from, Index bytes) { std::memcpy(to, from, bytes); }

void Release::operator()(std::uint8_t* memory) const { operator delete(memory, alignment); }

Buffer allocate(Index bytes) {
  return Buffer(
      static_cast<std::uint8_t*>(std::memset(operator new(bytes, alignment), 0xff, bytes)));
}

}  // namespace conformance::machine
