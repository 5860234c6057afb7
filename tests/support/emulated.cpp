// The emulator's card. cpu.cpp has its memory.
#include <emulator/emulator.hpp>
#include <support/machine.hpp>

namespace conformance::machine {

namespace emulator = heddle::emulator;

int architecture() { return emulator::settings().gpu.architecture; }
bool runs(Backend) { return true; }

void become(Backend backend) {
  emulator::settings().gpu = backend == Backend::sm70   ? emulator::volta
                             : backend == Backend::sm75 ? emulator::turing
                             : backend == Backend::sm90 ? emulator::hopper
                                                        : emulator::ampere;
}

void become_ada() { emulator::settings().gpu = emulator::ada; }

void reshuffle(unsigned seed) { emulator::settings().seed = seed; }

}  // namespace conformance::machine
