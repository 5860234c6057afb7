/// @file
/// The rules on factors that have scales.
#pragma once

#include <heddle/dsl/anatomy.hpp>
#include <heddle/dsl/expression_rules.hpp>

namespace heddle::detail {

/// Whether the Side @p Zero, which may be void, can go with the Side @p Scale.
template <class Zero, class Scale>
constexpr bool zero_suits() {
  if constexpr (std::is_void_v<Zero>) {
    return true;
  } else if constexpr (BlockOperand<typename Zero::Matrix>) {
    return !Complex<typename Zero::Matrix::Element> && std::is_void_v<typename Zero::Picker> &&
           block_of<Zero, false>[0] == block_of<Scale, false>[0] &&
           block_of<Zero, false>[1] == block_of<Scale, false>[1];
  } else {
    return requires { requires std::is_arithmetic_v<decltype(Zero::Matrix::value)>; };
  }
}

/// The rules on the scales and the zeros of the Side @p S, on the left or on the @p Right.
template <class S, bool Right, class Scale = typename S::Scale>
struct BlockRules {
  /// @cond
  using Op = typename Scale::Matrix;
  using Zero = std::conditional_t<std::is_void_v<typename S::Zero>, Scale, typename S::Zero>;
  static constexpr int across = block_of<Scale, Right>[0];
  static constexpr int deep = block_of<Scale, Right>[1];
  /// @endcond

  /// The first that is broken.
  using Verdict =
      All<Rule<(across == 1 || across == 128) &&
                   (deep == 32 || deep == 64 || (deep > 0 && deep % 128 == 0)),
               errors::BlockShape<Named<Op>, deep, across>>,
          Rule<OneOf<typename Op::Element, float, f16, bf16, e8m0>,
               errors::ScaleType<Named<Op>, typename Op::Element>>,
          Rule<detail::zero_suits<typename S::Zero, Scale>(),
               errors::ZeroUnlikeScale<typename Shown<typename Zero::Matrix>::type, Named<Op>>>>;
};
/// A factor without scales has none.
template <class S, bool Right>
struct BlockRules<S, Right, void> : FirstError<> {};

/// What a main loop knows of a Scaling or of its matrices @p T: all but their layouts.
template <class T>
struct FormatOf : std::type_identity<T> {};
/// @cond
template <class T, class L>
struct FormatOf<backends::Factor<T, L>> : std::type_identity<Types<T>> {};
template <class Scales, class Zeros, int Across, int Deep, bool Grouped>
struct FormatOf<backends::Scaling<Scales, Zeros, Across, Deep, Grouped>>
    : std::type_identity<Types<typename FormatOf<Scales>::type, typename FormatOf<Zeros>::type,
                               Constant<Across>, Constant<Deep>>> {};
/// @endcond

/// The rules on how the scaled factors of @p G go with the rest of it.
template <class G>
struct ScaleRules {
  /// @cond
  using Is = Anatomy<G>;
  using A = typename Is::A::Element;
  using B = typename Is::B::Element;
  template <class T>
  static constexpr bool scalable = Narrow<T> || Float16<T> || std::is_same_v<T, float>;
  template <class S, bool Right>
  using Format = typename FormatOf<typename FactorOf<S, Right>::Blocks>::type;
  template <class S, class Other, bool Right>
  using Alike =
      Rule<std::is_same_v<Format<S, Right>, Format<Other, Right>>,
           errors::ScalesDiffer<Named<typename S::Matrix>, Named<typename Other::Matrix>>>;
  /// @endcond

  /// The first that is broken.
  using Verdict =
      All<Rule<!std::is_same_v<A, e8m0>, errors::TypeMisplaced<Named<typename Is::A>, A>>,
          Rule<!std::is_same_v<B, e8m0>, errors::TypeMisplaced<Named<typename Is::B>, B>>,
          Rule<!(Is::scaled || OneOf<e2m1, A, B>) ||
                   (scalable<A> && scalable<B> && std::is_same_v<typename Is::Sum, float>),
               errors::ScaledTypes<A, B, typename Is::Sum>>,
          Alike<typename Is::First::Left, typename Is::Last::Left, false>,
          Alike<typename Is::First::Right, typename Is::Last::Right, true>,
          Rule<!Is::scaled || Is::groups != Grouping::depth,
               errors::GroupsCutBlocks<typename Shown<typename Is::GroupEnds>::type>>>;
};

}  // namespace heddle::detail
