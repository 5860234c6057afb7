// CUTLASS as a peer: the best of a few tiles of one family.
#include "../catalogue.hpp"
#include "../cutlass/kernels.hpp"
#include "product.hpp"

namespace heddle::detail::bench {
namespace {

constexpr Index workspace_bytes = Index{256} << 20;

void launch(const cutlass_peers::Kernel& kernel, int slices, const Call& call) {
  const Tensor &a = call.operands[0], &b = call.operands[1], &d = call.operands[2];
  const auto narrow = [](Index size) { return static_cast<int>(size); };
  const char* const refusal = kernel.launch({narrow(d.rows), narrow(d.columns), narrow(a.columns),
                                             a.data, narrow(a.ld), b.data, narrow(b.ld), d.data,
                                             narrow(d.ld), call.stream, slices, call.workspace});
  if (refusal != nullptr) throw std::runtime_error(refusal);
}

MakePeer family(const std::string& name) {
  return [name](const Signature& description, const Problem& problem) {
    using namespace cutlass_peers;
    Contender contender{name, product_of(description), workspace_bytes, {}};
    const std::vector<Parameter>& operands = contender.signature.parameters;
    if (problem.batch > 1 || operands[2].order.column_major) return contender;
    std::string types;
    for (const Parameter& operand : operands) {
      types += std::string(types.empty() ? "" : ",") + facts_of(operand.type).name;
    }
    for (const auto kernels : {sm80_f16_rc, sm80_f16_rr, sm80_f16_cr, sm80_f16_cc, sm80_s8,
                               sm80_tf32, sm80_f64, sm75_f16, wmma_f16}) {
      for (const cutlass_peers::Kernel& kernel : kernels()) {
        if (kernel.family != name || kernel.types != types) continue;
        if (kernel.a_column_major != operands[0].order.column_major) continue;
        if (kernel.b_column_major != operands[1].order.column_major) continue;
        for (const int slices : kernel.splits ? std::vector{2, 3, 4, 8, 16} : std::vector{1}) {
          const bool room = slices * problem.m * problem.n * 4 <= workspace_bytes;
          if (slices > 1 && (!room || problem.k < Index{slices} * 256)) continue;
          contender.variants.push_back(
              {slices == 1 ? kernel.tile : text({kernel.tile, " in ", slices, " slices"}),
               [kernel, slices](const bench::Call& call) { launch(kernel, slices, call); }});
        }
      }
    }
    return contender;
  };
}

const bool entered = catalogue().add_peer("cutlass-sm80", family("sm80")) &&
                     catalogue().add_peer("cutlass-sm75", family("sm75")) &&
                     catalogue().add_peer("cutlass-wmma", family("wmma"));

}  // namespace
}  // namespace heddle::detail::bench
