/// @file
/// Plain values that describe the compiled kernels, a call, and how the two are matched.
#pragma once

#include <heddle/backends/epilogue/partial_folds.hpp>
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
  bool indexed = false;            ///< Whether an index picks its rows, so that it has no copy.
  bool scaled_rows = false;        ///< Whether each of its rows may have other scales.
};

/// What a description and its clauses ask of each call. Zeros leave it to the cost model.
struct Request {
  int slices = 0;        ///< Slices of k.
  bool serial = false;   ///< Whether they are added in turn.
  int band = 0;          ///< Rows of tiles that are taken together.
  Shape cluster{};       ///< Blocks that share their loads.
  bool aligned = false;  ///< Whether all operands are promised to be aligned.
  bool splits = false;   ///< Whether floats may be split for tensor cores.
  /// Whether every choice must add k in the same order, with no slices but those of `slices`.
  bool invariant = false;
  FoldBytes folds{};  ///< The States of its reductions.
  int reach = 1;  ///< For `partner`: so many columns, from each multiple of it, belong together.
  Grouping groups = Grouping::none;  ///< What the members of the batch differ in.

  /// Whether only a main kernel can finish its sums, so that any slices must take turns.
  [[nodiscard]] constexpr bool ends_in_kernel() const {
    return folds.any() || groups != Grouping::none;
  }

  /// Whether the lines of factor number @p i of a plan run along the groups, and so start anywhere.
  [[nodiscard]] constexpr bool cuts_lines(int i, const FactorPlan& factor) const {
    return groups == Grouping::depth ? factor.along_k
                                     : groups == Grouping::rows && i % 2 == 0 && !factor.along_k;
  }

  /// The slices of k that every call has, or 0 if each call chooses.
  [[nodiscard]] constexpr int fixed_slices() const {
    return invariant || ends_in_kernel() ? most(slices, 1) : slices;
  }

  /// The smallest @p tile of a kernel that leaves few enough States in the workspace.
  [[nodiscard]] constexpr Shape least_for_folds(Shape tile) const {
    constexpr int cells = 128;  // For each State.
    return {folds.per_column > 0 ? least(tile.m, cells) : 0,
            folds.per_row > 0 ? least(tile.n, cells) : 0, 0};
  }

  /// Whether all are the same.
  friend bool operator==(const Request&, const Request&) = default;
};

/// How one factor of a call lies in memory.
struct FactorState {
  OperandRequirement meets;  ///< The highest OperandRequirement that it meets as it is.
  int bits;                  ///< The width of its elements.
  Index matrices;            ///< How many different matrices it has, or 0 if it is not read.
  /// Whether it is aligned if the pointers in its table are, which only the GPU can see.
  bool hopeful = false;

  /// Whether its copy for @p plan leaves out the matrices that turn out to be aligned.
  [[nodiscard]] bool spares(const FactorPlan& plan) const {
    return hopeful && plan.requirement != OperandRequirement::copy;
  }

  /// Whether all are the same.
  friend bool operator==(const FactorState&, const FactorState&) = default;
};

/// The most factors that a call has. Each has a number: the first product's left and right ones,
/// and then those of the second.
inline constexpr int most_factors = 4;

/// All that the choice of a kernel depends on.
struct CallProfile {
  Extents size;     ///< The problem. Its k is that of both products, if they take turns.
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
  FactorState a2{};        ///< A second product's own left factor.
  FactorState b2{};        ///< Its own right factor.
  int outputs = 1;         ///< The matrix outputs. `output_bits` is the first one's.
  Index second_k = -1;     ///< The depth of a second product that takes turns, or else -1.

  /// Factor number @p i.
  [[nodiscard]] const FactorState& factor(int i) const {
    return i < 2 ? (i == 0 ? a : b) : (i == 2 ? a2 : b2);
  }
  /// Its rows or columns.
  [[nodiscard]] Index extent(int i) const { return i % 2 == 0 ? size.m : size.n; }
  /// Its depth.
  [[nodiscard]] Index depth(int i) const {
    return second_k < 0 ? size.k : (i < 2 ? size.k - second_k : second_k);
  }
  /// Whether it is read.
  [[nodiscard]] bool reads(int i) const { return depth(i) > 0 && factor(i).matrices > 0; }
  /// The sizes of the outputs together: row groups are one matrix.
  [[nodiscard]] Extents stored() const {
    return {size.m, size.n, size.k, request.groups == Grouping::rows ? 1 : size.batch};
  }
  /// A batch of equal matrices that takes about as long in @p tiling as the call's groups do.
  [[nodiscard]] Extents typical(const Tiling& tiling) const {
    if (request.groups == Grouping::depth)
      return {size.m, size.n, size.k / size.batch + tiling.tile.k / 2, size.batch};
    if (request.groups == Grouping::none) return size;
    // Each group ends, on average, in the middle of a row of tiles.
    const Index height = tiling.tile.transposed(tiling.exchanged).m;
    const Index pieces = most(size.m / height + size.batch / 2, least(size.batch, size.m));
    return {ceil_div(size.m, pieces), size.n, size.k, pieces};
  }
  /// How the products lie along k, in k-tiles of @p tile_k.
  [[nodiscard]] Turns turns(int tile_k) const {
    return {depth(0), second_k > 0 ? round_up(depth(0), tile_k) : depth(0), most(second_k, 0)};
  }

  /// Whether a factor is unaligned in spite of a promise. Only a vector whose `ld` is 1 may be.
  [[nodiscard, gnu::noinline]] bool has_unaligned_vector() const {
    bool found = false;
    for (int i = 0; i < most_factors; ++i)
      found |= factor(i).matrices > 0 && factor(i).meets == OperandRequirement::nothing;
    return request.aligned && found;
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
  int plan = -1;                   ///< The kernel's number, or -1 if none can run.
  int stages = 0;                  ///< K-tiles in shared memory.
  int shared_bytes = 0;            ///< Shared memory for a block.
  bool copies[most_factors] = {};  ///< Whether each factor is first copied to the workspace.
  bool early = true;               ///< Whether its blocks may start while the last kernel ends.
  bool doubled = false;            ///< Whether two blocks of the pipeline kernel share each SM.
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
  int sum_bytes;         ///< The size of a sum in each of its accumulators together.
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
  int planes = 1;           ///< Its accumulators.
  FactorPlan a2{};  ///< How it reads a second product's own left factor. Without one, `bits` is 0.
  FactorPlan b2{};  ///< The same for the right one.
  int fold_bytes = 0;    ///< The shared memory that its BlockFolds take.
  int table_bytes = 0;   ///< That of each stage's scales, if its stages leave them out.
  bool decodes = false;  ///< Whether it feeds tensor cores from narrow or scaled factors.

  /// How it reads factor number @p i.
  [[nodiscard]] constexpr const FactorPlan& factor(int i) const {
    return i < 2 ? (i == 0 ? a : b) : (i == 2 ? a2 : b2);
  }
  /// The left factors in a stage.
  [[nodiscard]] constexpr int lefts() const { return a2.bits != 0 && b2.bits == 0 ? 2 : 1; }
  /// The right factors in a stage.
  [[nodiscard]] constexpr int rights() const { return b2.bits != 0 && a2.bits == 0 ? 2 : 1; }
  /// Whether it multiplies two narrow factors as they are, and applies their scales to the sums.
  [[nodiscard]] constexpr bool scales_sums() const { return decodes && a.bits == b.bits; }
  /// The most that it asks of any factor.
  [[nodiscard]] constexpr OperandRequirement requirement() const {
    return most(most(a.requirement, b.requirement), most(a2.requirement, b2.requirement));
  }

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
