/// @file
/// Every form of `mma.sync` from Turing on, as one step of 16 x 16.
#pragma once

#include <heddle/backends/ptx/arithmetic.hpp>
#include <heddle/backends/ptx/mma.hpp>
#include <heddle/backends/tile/quad_readers.hpp>
#include <heddle/backends/tile/view.hpp>
#include <heddle/core/convert.hpp>

namespace heddle::backends {

/// Covers a 16 x 16 step with instructions of one form. Models Mma.
///
/// The step is what one `ldmatrix` of each factor feeds: two instructions of 16 rows, or four of 8.
/// @tparam Form   the MmaForm
/// @tparam P      the Product. If its factors are not the form's, its readers widen them, or a
///                wrapper converts the fragments
/// @tparam Depth  the instructions along k in a step
/// @ingroup tile
template <class Form, class P, int Depth = 1>
class QuadMma {
  using Element = typename Form::A;
  using Register = std::conditional_t<std::is_same_v<Element, double>, double, std::uint32_t>;
  static constexpr int run = ceil_div(32, bits_of<Element>);  // Elements in a register.
  static constexpr int form_halves = Form::m / 8;
  static constexpr int form_blocks = Form::k / (4 * run);
  // A wrapper that has work to do after each step wants it 16 deep.
  static constexpr int blocks = P::precision == Precision::split_f16 ? 2 : Depth * form_blocks;

  // Elements of less than 16 bits must lie along k. `ldmatrix` reads what fills a register exactly,
  // and can transpose only 16-bit values.
  template <class F>
  static constexpr bool along_k = F::along_k || 16 > bits_of<typename F::Element>;
  template <class F, bool Left, class T = typename F::Element>
  using PlainReader = std::conditional_t<run * bits_of<T> == 32 && (along_k<F> || bits_of<T> == 16),
                                         MatrixReader<T, Left, along_k<F>, blocks>,
                                         ElementReader<T, Left, along_k<F>, run, blocks>>;
  template <class F, bool Left>
  using ReaderOf =
      std::conditional_t<Float16<Element> && is_coded<F>, WideningReader<F, Element, Left, blocks>,
                         PlainReader<F, Left>>;

 public:
  using Sum = typename Form::Sum;             ///< The sums' type.
  using Factor = Element;                     ///< The type that the instruction multiplies.
  static constexpr int m = 16;                ///< Rows of a step.
  static constexpr int n = 16;                ///< Columns of a step.
  static constexpr int k = 4 * run * blocks;  ///< Depth of a step.
  static constexpr Spelling instruction = Form::opcode;  ///< For `explain`.
  /// Multiply-adds of an SM in a clock.
  static constexpr int rate =
      std::is_same_v<Element, double> ? 8 * Form::m : 10240 * form_blocks / bits_of<Element>;
  static constexpr int sum_registers = bits_of<Sum> / 4;  ///< The size of an accumulator.

  using ReaderA = ReaderOf<typename P::Left, true>;    ///< Reads the left factor.
  using ReaderB = ReaderOf<typename P::Right, false>;  ///< Reads the right factor.
  /// The sums of each instruction: across the step, and then down it.
  using Accumulator = Array<Array<Sum, 2 * form_halves>, 4 / form_halves>;
  using Registers = Array<Register, 2 * blocks>;  ///< A fragment as the instructions take it.

  /// Adds @p a * @p b to @p sums.
  HEDDLE_DEVICE static void multiply(Accumulator& sums, const Registers& a, const Registers& b) {
    HEDDLE_UNROLL
    for (int first = 0; first < blocks; first += form_blocks) {
      HEDDLE_UNROLL
      for (int part = 0; part < Accumulator::size; ++part) {
        Array<Register, form_halves * form_blocks> left;
        Array<Register, form_blocks> right;
        HEDDLE_UNROLL
        for (int i = 0; i < left.size; ++i) {
          const int block = i / form_halves;
          left[i] = a[register_of<true, blocks>(part / 2 + i % form_halves, first + block)];
          right[block] = b[register_of<false, blocks>(part % 2, first + block)];
        }
        ptx::mma<Form>(sums[part], left, right);
      }
    }
  }

  /// Adds @p a * @p b to @p sums, after rounding them to tf32.
  template <OneOf<float, f16> A, OneOf<float, f16> B>
  HEDDLE_DEVICE static void multiply(Accumulator& sums, const Array<A, 4>& a,
                                     const Array<B, 4>& b) {
    Registers left;
    Registers right;
    HEDDLE_UNROLL
    for (int i = 0; i < 4; ++i) {
      left[i] = ptx::nudge_to_tf32(detail::widen(a[i]));
      right[i] = ptx::nudge_to_tf32(detail::widen(b[i]));
    }
    multiply(sums, left, right);
  }

  /// Writes @p sums, or values of any type in their places, as rows that are @p stride bytes apart.
  template <class T, int Values, int Parts>
  HEDDLE_DEVICE static void store(const Array<Array<T, Values>, Parts>& sums, char* to,
                                  int stride) {
    const int lane = ptx::lane_index();
    HEDDLE_UNROLL
    for (int part = 0; part < Parts; ++part) {
      HEDDLE_UNROLL
      for (int v = 0; v < Values; v += 2) {
        const int row = (part / 2 + v / 2) * 8 + (lane >> 2);
        const int column = part % 2 * 8 + (lane & 3) * 2;
        ptx::store_shared(to + row * stride + bytes_of<T>(column),
                          Array<T, 2>{sums[part][v], sums[part][v + 1]});
      }
    }
  }
};

/// The Mma @p M with steps twice as deep, if it is a QuadMma that widens a factor. Each load then
/// brings a lane twice the narrow elements.
template <class M>
struct Deepened : std::type_identity<M> {};
/// @cond
template <class Form, class P>
  requires(Float16<typename Form::A> && (is_coded<typename P::Left> || is_coded<typename P::Right>))
struct Deepened<QuadMma<Form, P>> : std::type_identity<QuadMma<Form, P, 2>> {};
/// @endcond

/// The QuadMma of shape @p M x 8 x @p K on the product's own types.
template <int M, int K, class P>
using NativeMma =
    QuadMma<MmaForm<M, 8, K, typename P::A, typename P::B, typename P::Sum, P::xor_bits>, P>;

/// The QuadMma of shape @p M x 8 x @p K on factors of @p T, whatever the product's are.
template <int M, int K, class T, class P>
using MmaOn = QuadMma<MmaForm<M, 8, K, T, T, Common<T>>, P>;

}  // namespace heddle::backends
