/// @file
/// Hopper's tensor cores, which read their factors straight from shared memory.
#pragma once

#include <heddle/backends/pipeline/block_layout.hpp>
#include <heddle/backends/ptx/mma_form.hpp>
#include <heddle/backends/ptx/wgmma.hpp>
#include <heddle/backends/tile/split.hpp>
#include <heddle/backends/tile/view.hpp>

namespace heddle::backends::pipeline {

/// Tells wgmma where a factor's panel lies. Either way, rows that are 64 apart are 8 KiB apart.
/// @tparam AlongK  whether its lines run along k. If not, it is made of squares of 64 x 64
/// @ingroup pipeline
template <bool AlongK>
struct PanelDescriptor {
  /// What the descriptor grows by, from one instruction's 32 bytes of k to the next's.
  static constexpr int step = (AlongK ? 32 : 16 * line_bytes) / 16;

  /// The descriptor of the panel at the shared @p address, from so many @p steps on. Added to the
  /// whole of it, those would cost each wgmma the instructions for a carry that never comes.
  HEDDLE_DEVICE static std::uint64_t at(std::uint32_t address, int steps = 0) {
    // Its fields count 16 bytes: the address, at bit 16 the distance between squares, at bit 32
    // that between groups of eight lines, and at bit 62 the swizzle.
    constexpr std::uint32_t square = AlongK ? 16 : 64 * line_bytes;
    constexpr std::uint32_t eight_lines = 8 * line_bytes;
    constexpr std::uint32_t swizzle_128 = 1U << 30;
    return std::uint64_t{swizzle_128 | eight_lines >> 4} << 32 |
           ((address >> 4) + (square >> 4 << 16) + steps * step);
  }
};

/// Where a thread's rows start in each tile.
struct FirstRows {
  int group;  ///< Those of its warpgroup.
  int warp;   ///< Those of its warp.
};

/// A warpgroup's product of 64 rows with up to 256 columns, one panel deep. Models AsyncMma.
///
/// It takes the place of an Mma policy: it has no fragments, and its steps are asynchronous. `m`
/// and `n` are one warp's share, and the step in which widths come.
/// @tparam P     the Product
/// @tparam Part  what floats are split into, in the workspace: f16, `float` for tf32, or void
/// @ingroup pipeline
template <class P, class Part = void>
struct WarpgroupMma {
  static constexpr bool splits = !std::is_void_v<Part>;  ///< Whether it multiplies split floats.
  static constexpr bool widens = false;                  ///< Whether it is a WideningMma.
  static constexpr bool scales = false;                  ///< Whether it is a BlockScalingMma.
  using Decoded = float;        ///< What the entries of any ScaleTable are for.
  using Sum = typename P::Sum;  ///< The sums' type.
  using A = std::conditional_t<splits, Part, typename P::A>;  ///< What it reads of the left factor.
  using B = std::conditional_t<splits, Part, typename P::B>;  ///< What it reads of the right one.
  /// Whether the left factor's lines must run along k. Only 16-bit values can be transposed.
  static constexpr bool a_along_k = P::Left::along_k || !Float16<A>;
  /// The same for the right factor.
  static constexpr bool b_along_k = P::Right::along_k || !Float16<B>;

  using Exchanged = WarpgroupMma<typename P::Exchanged, Part>;  ///< The same for the transpose.

  static constexpr int m = 16;                           ///< A warp's rows.
  static constexpr int n = 16;                           ///< Widths are multiples of this.
  static constexpr int k = line_bytes / int{sizeof(A)};  ///< The depth of a panel.
  static constexpr int k_steps = ptx::wgmma_chain;       ///< Instructions along a panel.
  static constexpr int products = splits ? split_products<P> : 1;  ///< Passes over k.
  static constexpr int rate =
      32768 / bits_of<A> / products;  ///< Multiply-adds of an SM in a clock.

  /// Tensor cores keep only about 14 bits of an fp8 sum, and cut the bits that float accuracy
  /// needs. Such sums are added to a second set of registers after this many of k. Otherwise it is
  /// 0.
  static constexpr int run_length = splits ? 64 : (Float8<A> ? 128 : 0);
  /// What the products with a low part are multiplied by.
  static constexpr float low_scale = 1 / Split<A, 1>::scale;
  /// The registers of a warp's 16 x 16 sums.
  static constexpr int sum_registers = bits_of<Sum> / 4 * (run_length > 0 ? 2 : 1);

  /// The instruction of width @p N.
  template <int N>
  struct Form {
    static constexpr int words = bytes_of<Sum>(N) / 8;  ///< The registers of its accumulator.
    static constexpr int a_step = PanelDescriptor<a_along_k>::step;  ///< From one to the next.
    static constexpr int b_step = PanelDescriptor<b_along_k>::step;  ///< The same in b.
    /// As PTX spells it.
    static constexpr Spelling opcode = Spelling{} + "wgmma.mma_async.sync.aligned.m64n" + N + "k" +
                                       k / k_steps + "." + name_of<Sum> + "." + ptx_name_of<A> +
                                       "." + ptx_name_of<B>;
    /// The factors' signs, and whether each is transposed, for the types that have them.
    static constexpr Spelling options = Spelling{} + (Int8<A> ? "" : ", 1, 1") +
                                        (!Float16<A> ? "" : (a_along_k ? ", 0" : ", 1")) +
                                        (!Float16<B> ? "" : (b_along_k ? ", 0" : ", 1"));
  };

  /// For `explain`.
  static constexpr Spelling instruction =
      Spelling{} + "wgmma.m64nNk" + k / k_steps + "." + name_of<Sum> + "." + ptx_name_of<A> + "." +
      ptx_name_of<B> +
      (splits ? (products == 2 ? ", 2 on split floats" : ", 3 on split floats") : "") +
      (run_length > 0 ? ", promoted to f32 in runs" : "");

  /// Starts @p sums = @p a * @p b, plus @p sums if @p add is set, on the panels at those shared
  /// addresses. The sums are those of @p N columns, from column @p First on.
  template <int N, int First = 0, int Words>
  HEDDLE_DEVICE static void multiply(Array<std::uint32_t, Words>& sums, std::uint32_t a,
                                     std::uint32_t b, bool add) {
    ptx::wgmma<Form<N>, bytes_of<Sum>(First) / 8>(sums, PanelDescriptor<a_along_k>::at(a),
                                                  PanelDescriptor<b_along_k>::at(b), add);
  }

  /// This lane's sums in columns 8 @p block + 2 (lane % 4) and the next, of its warp's row
  /// 8 @p half + lane / 4.
  template <int Words>
  HEDDLE_DEVICE static Array<Sum, 2> pair(const Array<std::uint32_t, Words>& sums, int block,
                                          int half) {
    if constexpr (sizeof(Sum) == 2) {
      return detail::bit_cast<Array<Sum, 2>>(sums[2 * block + half]);
    } else {
      return {detail::bit_cast<Sum>(sums[4 * block + 2 * half]),
              detail::bit_cast<Sum>(sums[4 * block + 2 * half + 1])};
    }
  }
};

}  // namespace heddle::backends::pipeline
