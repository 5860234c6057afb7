// The kernels and peers that are linked into the benchmark. Each file enters its own.
#pragma once

#include <heddle/benchmark/contender.hpp>
#include <heddle/benchmark/options.hpp>

#include <map>

namespace heddle::detail::bench {

/// Makes a contender for a problem, in answer to a description with this signature.
/// Throws std::runtime_error if it has no answer.
using MakePeer = std::function<Contender(const Signature&, const Problem&)>;

/// A description, and how it is measured unless the command line says otherwise.
struct Kernel {
  std::string name;
  std::string shapes;  ///< As `--shapes` takes them.
  std::string peers;   ///< As `--peers` takes them.
  BenchmarkOptions options;
  std::function<Contender(const Problem&)> make;
};

struct Catalogue {
  std::vector<Kernel> kernels;
  std::map<std::string, MakePeer> peers;  ///< Every kernel is here too.

  /// Returns true, so that a call can initialise a variable.
  bool add_peer(const std::string& name, MakePeer make) {
    peers[name] = std::move(make);
    return true;
  }

  void add_kernel(const Kernel& kernel) {
    kernels.push_back(kernel);
    add_peer(kernel.name, [make = kernel.make](const Signature&, const Problem& problem) {
      return make(problem);
    });
  }
};

inline Catalogue& catalogue() {
  static Catalogue linked;
  return linked;
}

}  // namespace heddle::detail::bench
