// The part of a session that touches the GPU.
#include <heddle/benchmark/compare.hpp>

#include "peers/cublaslt.hpp"
#include "session.hpp"

namespace heddle::detail::bench {

Report greet() {
  const cudaDeviceProp& card = shared_gpu().properties();
  return {{{"sms", card.multiProcessorCount}},
          text({card.name, ", CUDA ", CUDART_VERSION / 1000, ".", CUDART_VERSION % 1000 / 10, ", ",
                start_cublaslt()})};
}

Report measure_case(const Case& chosen, bool explain) {
  std::vector<Contender> contenders{chosen.kernel->make(chosen.problem)};
  for (const std::string& name : chosen.peers) {
    Contender peer;
    try {
      peer = catalogue().peers.at(name)(contenders[0].signature, chosen.problem);
    } catch (const std::runtime_error& error) {
      // It is reported like any other failure of a peer.
      peer.signature = contenders[0].signature;
      peer.variants = {{"", [error](const Call&) { throw std::runtime_error(error); }}};
    }
    peer.name = name;
    peer.plan = nullptr;
    contenders.push_back(peer);
  }
  return compare(shared_gpu(), contenders, chosen.problem, chosen.options, explain);
}

}  // namespace heddle::detail::bench
