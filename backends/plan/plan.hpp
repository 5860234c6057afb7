/// @file
/// Plain values that describe the compiled kernels, a call, and how the two are matched.
#pragma once

#include <heddle/backends/schedule/tiling.hpp>
#include <heddle/core/device.hpp>
#include <heddle/core/spelling.hpp>

namespace heddle::backends {

/// What a kernel asks of a factor. Each asks more than the one before, and a copy in the workspace
/// meets them all.
enum class OperandRequirement : std::uint8_t {
  nothing,     ///< It reads the factor wherever it is.
  alignment,   ///< Lines must start on 16 bytes.
  tensor_map,  ///< TMA must be able to address them, too.
  copy         ///< It reads only a copy: turned, or split.
};

/// How a kernel reads one factor.
struct FactorPlan {
  const char* loader;              ///< The Loader's name.
  const char* layout;              ///< The StageLayout's name, or null if there is no stage.
  OperandRequirement requirement;  ///< What it asks of the factor.
  int bits;                        ///< The width of the elements that it reads.
  bool along_k;                    ///< Whether their lines run along k.
  int interleave;                  ///< The length of the lines' pieces, or 0.
  int parts;                       ///< The matrices that a copy makes of each: 2 if it is split.
  bool by_element = false;         ///< Whether it is copied by element, and not 16 bytes at a time.
  bool held = false;               ///< Whether it passes through registers.
};

/// What a description's clauses ask of each call. Zeros leave it to the cost model.
struct Request {
  int slices = 0;        ///< Slices of k.
  bool serial = false;   ///< Whether they are added in turn.
  int band = 0;          ///< Rows of tiles that are taken together.
  Shape cluster{};       ///< Blocks that share their loads.
  bool aligned = false;  ///< Whether all operands are promised to be aligned.
  bool splits = false;   ///< Whether floats may be split for tensor cores.
  /// Whether every choice must add k in the same order, with no slices but those of `slices`.
  bool invariant = false;

  /// The slices of k that every call has, or 0 if each call chooses.
  [[nodiscard]] constexpr int fixed_slices() const { return invariant ? most(slices, 1) : slices; }

  /// Whether all are the same.
  friend bool operator==(const Request&, const Request&) = default;
};

/// How one factor of a call lies in memory.
struct FactorState {
  OperandRequirement meets;  ///< The highest OperandRequirement that it meets as it is.
  int bits;                  ///< The width of its elements.
  Index matrices;            ///< How many different matrices it has.
  /// Whether it is aligned if the pointers in its table are, which only the GPU can see.
  bool hopeful = false;

  /// Whether its copy for @p plan leaves out the matrices that turn out to be aligned.
  [[nodiscard]] bool spares(const FactorPlan& plan) const {
    return hopeful && plan.requirement != OperandRequirement::copy;
  }

  /// Whether all are the same.
  friend bool operator==(const FactorState&, const FactorState&) = default;
};

/// All that the choice of a kernel depends on.
struct CallProfile {
  Extents size;     ///< The problem.
  Request request;  ///< The clauses.
  FactorState a;    ///< The left factor.
  FactorState b;    ///< The right factor.
  int output_bits;  ///< The width of the output's elements.
  int inputs;       ///< The matrices that the expression reads.
  /// The highest requirement that all of those meet, if they and the output have plain rows of one
  /// width. Otherwise it is `nothing`.
  OperandRequirement inputs_meet;
  OperandRequirement output_meets;  ///< The highest requirement that the output meets.
  int effort;              ///< About how many instructions the expression takes for an element.
  Index workspace_bytes;   ///< The size of the workspace.
  int sms;                 ///< The multiprocessors that may be used.
  bool limited;            ///< Whether those are not all, so that each gets only one block.
  int shared_bytes;        ///< The most shared memory that a block may have.
  ClusterCounts clusters;  ///< The GPU's room for clusters.
  int l2_bytes;            ///< The size of its L2.
  Rates rates;             ///< Its speeds.

  /// Whether a factor is unaligned in spite of a promise. Only a vector whose `ld` is 1 may be.
  [[nodiscard]] bool has_unaligned_vector() const {
    return request.aligned && least(a.meets, b.meets) == OperandRequirement::nothing;
  }

  /// How many clusters of @p blocks run at once.
  [[nodiscard]] int room_for(int blocks) const {
    return least(sms / blocks, blocks == 1 ? sms : clusters.of_size[blocks]);
  }

  /// Whether all are the same.
  friend bool operator==(const CallProfile&, const CallProfile&) = default;
};

/// How one call is run.
/// @ingroup plan
struct Choice : Tiling {
  int plan = -1;         ///< The kernel's number, or -1 if none can run.
  int stages = 0;        ///< K-tiles in shared memory.
  int shared_bytes = 0;  ///< Shared memory for a block.
  bool copy_a = false;   ///< Whether the left factor is first copied to the workspace.
  bool copy_b = false;   ///< Whether the right one is.
  bool early = true;     ///< Whether its blocks may start while the last kernel ends.
};

/// Takes the choices that a kernel offers for a call.
struct Offers {
  /// Takes a @p choice that would run for about so many @p clocks.
  virtual void take(const Choice& choice, double clocks) = 0;

 protected:
  ~Offers() = default;
};

/// One compiled kernel. `explain` prints it, and the cost model compares it with the others.
/// @ingroup plan
struct Plan {
  const char* backend;   ///< The backend's name.
  Family family;         ///< The instruction's family.
  Spelling instruction;  ///< The instruction.
  Shape tile;            ///< The block's tile, or the largest that it can be.
  Shape warps;           ///< The warps that multiply.
  int stages;            ///< Tiles in shared memory, or 0 for as many as fit.
  int shared_bytes;      ///< Shared memory for a block, or the least that it needs.
  int blocks_per_sm;     ///< Blocks that an SM's registers hold.
  int rate;              ///< Multiply-adds of an SM in a clock, at best.
  int sum_bytes;         ///< The size of a sum.
  FactorPlan a;          ///< How it reads the left factor.
  FactorPlan b;          ///< How it reads the right factor.
  bool fitted;           ///< Whether each call may take a narrower tile, to fill the GPU.
  bool exchanged;     ///< Whether it exchanges the factors. Its tile and warps are then as it sees
                      ///< them.
  Index count_limit;  ///< It counts sizes and items below this.
  /// Its Kernel's `offer`.
  void (*offer)(const Plan&, Choice, const CallProfile&, Offers&);
  bool alternates = false;  ///< Whether two groups of its warps take whole tiles in turn.
  bool doubles = false;     ///< Whether it multiplies doubles.

  /// Whether it is the thin kernel, which has no stages.
  [[nodiscard]] constexpr bool thin() const { return family == Family::simt && stages == 0; }
};

/// The kernels among which a call chooses.
struct Plans {
  const Plan* first;  ///< The first.
  int count;          ///< How many there are.

  /// The start of the range.
  [[nodiscard]] const Plan* begin() const { return first; }
  /// The end of the range.
  [[nodiscard]] const Plan* end() const { return first + count; }
};

}  // namespace heddle::backends
