// A machine that runs only `host`. cpu.cpp has its memory.
#include <support/machine.hpp>

namespace conformance::machine {

int architecture() { return 0; }
bool runs(Backend backend) { return backend == Backend::host; }
void become(Backend) {}
void become_ada() {}
void reshuffle(unsigned) {}

}  // namespace conformance::machine
