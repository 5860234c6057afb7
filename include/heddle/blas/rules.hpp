/// @file
/// The rules on the types of a call's arguments, as they are written for cuBLAS.
#pragma once

#include <heddle/core/hide_macros.hpp>

#include <heddle/blas/call.hpp>
#include <heddle/blas/errors.hpp>
#include <heddle/blas/signature.hpp>

#include <tuple>

namespace heddle::detail {

/// A call of @p Function with a @p Handle and then @p Arguments, by their types.
template <class Function, class Handle, class... Arguments>
struct CallSite {
  /// Where each argument is.
  static constexpr BlasPlaces at = BlasPlaces::with<Function>(sizeof...(Arguments));
  /// Whether the matrices are tables of pointers.
  static constexpr bool tables = std::is_same_v<Function, BatchedGemm>;

  /// The argument at @p Place, as it was passed.
  template <int Place>
  using Passed = std::tuple_element_t<static_cast<std::size_t>(Place + 1),
                                      std::tuple<NoArgument, Arguments...>>;
  /// The same without reference or `const`.
  template <int Place>
  using Given = std::decay_t<Passed<Place>>;
  /// What the matrix at @p Place is declared to hold.
  template <int Place>
  using Declared = std::conditional_t<tables && !std::is_null_pointer_v<Given<Place>>,
                                      Pointee<Pointee<Passed<Place>>>, Pointee<Passed<Place>>>;
  /// Its element type, given its `cudaDataType` at @p Type. `nullptr` stands for @p Otherwise.
  template <int Place, int Type, class Otherwise = void>
  using Held = std::conditional_t<std::is_null_pointer_v<Given<Place>>, Otherwise,
                                  typename ElementOf<Declared<Place>, Given<Type>>::type>;

  /// What `c` is declared to hold.
  using DeclaredOutput = Declared<at.c.pointer>;
  /// What `alpha` is declared to be.
  using DeclaredScalar = std::remove_const_t<Pointee<Passed<at.alpha>>>;
};

/// The element types of a @p Site.
template <class Site>
struct SiteTypes {
  static constexpr BlasPlaces at = Site::at;  ///< Where each argument is.
  /// The output's.
  using C = typename Site::template Held<at.c.pointer, at.c.type>;
  /// The left factor's.
  using A = typename Site::template Held<at.a.pointer, at.a.type,
                                         typename Site::template Held<at.b.pointer, at.b.type, C>>;
  /// The right factor's.
  using B = typename Site::template Held<at.b.pointer, at.b.type, A>;

  /// That of the scalar at @p Place, or @p Otherwise if it is passed as a pointer to void.
  template <int Place, class Otherwise,
            class Own = typename ElementOf<Pointee<typename Site::template Passed<Place>>>::type>
  using ScalarAt = std::conditional_t<std::is_void_v<Own>, Otherwise, Own>;
  /// That of `beta`. If neither scalar tells, it is assumed, and the compute type is the check.
  using Beta =
      ScalarAt<at.beta,
               ScalarAt<at.alpha, std::conditional_t<(at.compute >= 0), Common<A, B, C>, void>>>;
  /// That of `alpha`.
  using Alpha = ScalarAt<at.alpha, Beta>;
  /// The call.
  using Call = BlasCall<A, B, C, Alpha>;
};

/// The rules on what kind of thing each argument of a @p Site is.
template <class Site, class Handle>
struct SiteFormRules {
  /// @cond
  static constexpr BlasPlaces at = Site::at;
  template <int Place, class T = typename Site::template Given<Place>>
  using Whole =
      Rule<Place == -1 ||
               (std::is_convertible_v<T, Index> && !std::is_floating_point_v<T> && !Float16<T>) ||
               std::is_same_v<T, Size>,
           errors::BlasSize<T>>;
  template <int Place>
  using Points = Rule<!std::is_same_v<Pointee<typename Site::template Passed<Place>>, NoPointee>,
                      errors::BlasNotAPointer<typename Site::template Given<Place>>>;
  template <int Place, class T = typename Site::template Given<Place>>
  using Table =
      Rule<std::is_null_pointer_v<T> ||
               std::is_pointer_v<Pointee<typename Site::template Passed<Place>>> == Site::tables,
           errors::BlasTables<T>>;
  template <int Place, bool Compute = false,
            class T = typename EnumOf<typename Site::template Given<Place>>::type>
  using Type =
      Rule<Place == -1 || std::is_same_v<T, ::cudaDataType> || (Compute && CublasComputeType<T>),
           errors::BlasTypeFlag<T>>;
  template <int Pointer, int TypeAt, int Ld, int Stride>
  using Matrix = All<Points<Pointer>, Table<Pointer>, Type<TypeAt>, Whole<Ld>, Whole<Stride>>;
  using Verdict =
      All<Rule<AnyHandle<Handle>, errors::BlasHandle<Handle>>, Whole<at.m>, Whole<at.n>,
          Whole<at.k>, Points<at.alpha>, Matrix<at.a.pointer, at.a.type, at.a.ld, at.a.stride>,
          Matrix<at.b.pointer, at.b.type, at.b.ld, at.b.stride>, Points<at.beta>,
          Matrix<at.c.pointer, at.c.type, at.c.ld, at.c.stride>, Whole<at.batch>,
          Type<at.compute, true>>;
  /// @endcond
};

/// The rules on the element types of a @p Site.
template <class Site>
struct SiteTypeRules {
  /// @cond
  static constexpr BlasPlaces at = Site::at;
  using Is = SiteTypes<Site>;
  template <class T, int Place, class Pointer = typename Site::template Given<Place>>
  using Known = All<Rule<!std::is_void_v<T>, errors::BlasUntyped<Pointer>>,
                    Rule<Element<T>, errors::BlasElement<T>>>;
  using Verdict = All<Known<typename Is::A, at.a.pointer>, Known<typename Is::B, at.b.pointer>,
                      Known<typename Is::C, at.c.pointer>, Known<typename Is::Alpha, at.alpha>,
                      Rule<std::is_same_v<typename Is::Alpha, typename Is::Beta>,
                           errors::BlasScalarsDiffer<typename Is::Alpha, typename Is::Beta>>,
                      Rule<!std::is_const_v<typename Site::DeclaredOutput>,
                           errors::OutputIsConst<typename Site::template Given<at.c.pointer>>>>;
  /// @endcond
};

/// The value of the flag @p T if it is `fixed`, and otherwise @p Plain.
template <class T, blas::Op Plain>
inline constexpr blas::Op op_or = Plain;
/// That of a `fixed` one.
template <FixedFlag T, blas::Op Plain>
inline constexpr blas::Op op_or<T, Plain> = static_cast<blas::Op>(T::value);

/// The language's verdict on a @p Call with the flags of @p Site, of which plain ones are @p OpA
/// and @p OpB.
template <class Site, class Handle, class Call, blas::Op OpA, blas::Op OpB>
using VerdictOnLayout = VerdictOn<
    typename BlasGemm<OwnHandle<Handle>, Call, op_or<typename Site::template Given<0>, OpA>,
                      op_or<typename Site::template Given<1>, OpB>>::Description>;

/// The same in each layout that the flags allow.
template <class Site, class Handle, class Call>
using VerdictOnFlags = All<VerdictOnLayout<Site, Handle, Call, blas::Op::n, blas::Op::n>,
                           VerdictOnLayout<Site, Handle, Call, blas::Op::n, blas::Op::t>,
                           VerdictOnLayout<Site, Handle, Call, blas::Op::t, blas::Op::n>,
                           VerdictOnLayout<Site, Handle, Call, blas::Op::t, blas::Op::t>>;

/// The language's rules on the descriptions of a @p Site.
template <class Site, class Handle>
struct SiteDescriptionRules
    : FirstError<VerdictOnFlags<Site, Handle, typename SiteTypes<Site>::Call>> {};

/// The first rule that a call of @p Function breaks, or Legal.
template <class Function, class Handle, class... Arguments>
using VerdictOnSite = typename InTurn<
    SiteFormRules<CallSite<Function, Handle, Arguments...>, Handle>,
    SiteTypeRules<CallSite<Function, Handle, Arguments...>>,
    SiteDescriptionRules<CallSite<Function, Handle, Arguments...>, Handle>>::Verdict;

/// A call that has two flags after its handle, and as many arguments as @p Function takes.
template <class Function, class Handle, class... Arguments>
concept BlasShaped =
    BlasPlaces::with<Function>(sizeof...(Arguments)).count == sizeof...(Arguments) &&
    OpFlag<typename CallSite<Function, Handle, Arguments...>::template Given<0>> &&
    OpFlag<typename CallSite<Function, Handle, Arguments...>::template Given<1>>;

/// What a parameter of type `const T*` takes. A number that is not a variable may be 0 or `NULL`.
template <class Argument, class T>
concept PassesFor = std::is_convertible_v<Argument, const T*> || OneOf<Argument, int, long>;

/// Whether the arguments of a @p Site at @p Places, where it has them, are taken by a `Size`.
template <class Site, int... Places>
inline constexpr bool sizes_at =
    ((Places < 0 || std::is_convertible_v<typename Site::template Passed<Places>, Size>) && ...);

/// A @p Site in Heddle's own terms, with @p T in each matrix.
template <class Site, class Handle, class T, class Scalar>
concept Uniform =
    HeddleHandle<Handle> && Site::at.a.type == -1 && Element<T> && Element<Scalar> &&
    std::is_pointer_v<typename Site::template Given<Site::at.alpha>> &&
    std::is_pointer_v<typename Site::template Given<Site::at.c.pointer>> &&
    blas::Flag<typename Site::template Given<0>, blas::Op> &&
    blas::Flag<typename Site::template Given<1>, blas::Op> &&
    PassesFor<typename Site::template Passed<Site::at.a.pointer>, T> &&
    PassesFor<typename Site::template Passed<Site::at.b.pointer>, T> &&
    PassesFor<typename Site::template Passed<Site::at.beta>, Scalar> &&
    sizes_at<Site, Site::at.m, Site::at.n, Site::at.k, Site::at.a.ld, Site::at.a.stride,
             Site::at.b.ld, Site::at.b.stride, Site::at.c.ld, Site::at.c.stride, Site::at.batch> &&
    legal<VerdictOnFlags<Site, Handle, BlasCall<T, T, T, Scalar>>>;

/// A call that is BlasShaped, unless the function that has a parameter for each argument takes it.
template <class Function, class Handle, class... Arguments>
concept TakenByPlace = BlasShaped<Function, Handle, Arguments...> &&
                       !Uniform<CallSite<Function, Handle, Arguments...>, Handle,
                                typename CallSite<Function, Handle, Arguments...>::DeclaredOutput,
                                typename CallSite<Function, Handle, Arguments...>::DeclaredScalar>;

}  // namespace heddle::detail

#include <heddle/core/restore_macros.hpp>
