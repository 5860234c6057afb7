/// @file
/// Plans and choices in words, for `explain`.
#pragma once

#include <heddle/backends/runtime/choose.hpp>

namespace heddle::backends {

/// The name of an instruction family.
constexpr const char* family_name(Family family) {
  constexpr const char* names[] = {"any", "simt", "wmma", "mma", "wgmma"};
  return names[static_cast<int>(family)];
}

/// Puts kernels into words, with rows and columns as the user sees them.
struct Narrator {
  const char* names[most_factors];  ///< The operand that is each of the kernel's factors.
  bool transposed;                  ///< Whether the kernel computes the output's transpose.
  bool promised;  ///< Whether unaligned operands are refused, whatever a kernel could read.

  /// The lines that describe @p plan as it was compiled.
  [[nodiscard]] std::string compiled(const Plan& plan) const {
    if (plan.thin())
      return text({plan.backend, " simt: the thin kernel, for a short side or tiny matrices\n"});
    return heading(plan, plan.tile, plan.stages, plan.shared_bytes) +
           (plan.fitted ? "  the tile narrows to fit each problem\n" : "") + factors(plan);
  }

  /// The lines that describe @p choice, which was made among @p plans in @p call.
  [[nodiscard]] std::string chosen(Plans plans, const Choice& choice,
                                   const CallProfile& call) const {
    const Plan& plan = plans.first[choice.plan];
    if (call.size.m == 0 || call.size.n == 0) return "only reductions over nothing are written\n";
    std::string lines =
        heading(plan, choice.tile, choice.stages, choice.shared_bytes) + factors(plan);
    const Shape cluster = choice.cluster.transposed(transposed != plan.exchanged);
    lines += text({"  raster ", choice.band, ", cluster ", cluster.m, "x", cluster.n, ", ",
                   choice.slices, choice.slices == 1 ? " slice of k" : " slices of k, added ",
                   choice.slices == 1
                       ? ""
                       : (cluster.k > 1 ? "in the cluster"
                                        : (call.request.serial ? "in turn" : "by a second pass")),
                   ", ", WorkspaceLayout::of(plan, choice, call).bytes(), " bytes of workspace\n"});
    if (choice.narrow > 0) {
      const Shape narrow{choice.tile.m, choice.tile.n - choice.narrow_by, choice.tile.k};
      lines += text({"  the last tiles are ", shape(plan, narrow), ", to fill the last wave\n"});
    }
    if (choice.doubled) lines += "  two blocks share each SM\n";
    if (call.request.groups != Grouping::none) {
      lines += text({"  ", call.size.batch, " groups of ",
                     call.request.groups == Grouping::rows ? "rows" : "k",
                     ", whose ends each block reads\n"});
    }
    if (call.request.folds.any())
      lines += "  each tile leaves partial results, which a last pass merges\n";
    for (int i = 0; i < most_factors && !plan.thin(); ++i) {
      if (call.reads(i))
        lines += placing(names[i], plan.factor(i), call.factor(i), choice.copies[i]);
    }
    CallProfile roomy = call;
    roomy.workspace_bytes = ample_workspace(plans, call.size, call.second_k, call.request);
    const Index wanted = [&] {
      const Choice faster = choose(plans, roomy);
      return faster.plan < 0 ? 0
                             : WorkspaceLayout::of(plans.first[faster.plan], faster, roomy).bytes();
    }();
    if (wanted > call.workspace_bytes) {
      lines += text({"note: a workspace of ", wanted, " bytes would allow a faster way\n"});
    }
    return lines;
  }

 private:
  [[nodiscard]] std::string shape(const Plan& plan, Shape numbers) const {
    numbers = numbers.transposed(transposed != plan.exchanged);
    return text({numbers.m, "x", numbers.n, "x", numbers.k});
  }

  [[nodiscard]] std::string heading(const Plan& plan, Shape tile, int stages,
                                    int shared_bytes) const {
    const std::string memory = text({shared_bytes, " bytes of shared memory"});
    const std::string ring = stages == 0
                                 ? "as many stages as fit"
                                 : text({stages, stages == 1 ? " stage, " : " stages, ", memory});
    return text({plan.backend, " ", family_name(plan.family), ": tile ", shape(plan, tile),
                 plan.thin() ? ", thin kernel, " + memory
                             : text({", warps ", shape(plan, plan.warps), ", ", ring}),
                 "\n  instruction: ", plan.instruction.letters, "\n"});
  }

  [[nodiscard]] std::string factors(const Plan& plan) const {
    const auto line = [this](const char* name, const FactorPlan& factor) {
      return text({"  `", name, factor.indexed ? "`, gathered: " : "`: ", factor.loader,
                   factor.layout == nullptr ? "" : text({", into ", factor.layout, " stages"}),
                   factor.requirement == OperandRequirement::nothing && !promised
                       ? ", from any alignment\n"
                       : "\n"});
    };
    std::string lines;
    for (int place = 0; place < most_factors; ++place) {
      const int i = place ^ (transposed ? 1 : 0);
      if (plan.factor(i).bits != 0) lines += line(names[i], plan.factor(i));
    }
    if (plan.a2.bits + plan.b2.bits == 0) return lines;
    const char* accumulators = plan.planes == 1 ? "one accumulator\n" : "two accumulators\n";
    return lines + (plan.lefts() == plan.rights()
                        ? text({"  two products in turn, into ", accumulators})
                        : text({"  two products that load `", names[plan.lefts() - 1],
                                "` once, into ", accumulators}));
  }

  static std::string placing(const char* name, const FactorPlan& plan, const FactorState& state,
                             bool copied) {
    if (copied && plan.requirement == OperandRequirement::copy) {
      return text({"note: `", name, "` is first ",
                   plan.parts == 2 ? "split" : "rearranged for the instruction",
                   " in the workspace\n"});
    }
    if (copied && state.spares(plan)) {
      return text({"note: those matrices of `", name,
                   "` that are not aligned to 16 bytes are first copied to the workspace\n"});
    }
    if (state.meets == OperandRequirement::nothing) {
      return text({"note: `", name, "` is not aligned to 16 bytes, so it is ",
                   copied ? "first copied to the workspace\n" : "read by a slower loader\n"});
    }
    return copied ? text({"note: TMA cannot address `", name,
                          "`, so it is first copied to the workspace\n"})
                  : "";
  }
};

}  // namespace heddle::backends
