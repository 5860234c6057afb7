/// @file
/// From the arguments of a call, as they are written for cuBLAS, to a BlasCall or to one error.
#pragma once

#include <heddle/core/hide_macros.hpp>

#include <heddle/blas/rules.hpp>

#include <tuple>

namespace heddle::detail {

/// A call with cuBLAS's handle or flags, whose result is therefore read as cuBLAS's.
template <class Handle, class... Arguments>
concept SpeaksCublas = ((AnyHandle<Handle> && !HeddleHandle<Handle>) || ... ||
                        CublasOpFlag<std::decay_t<Arguments>>) &&
                       requires { typename CublasStatusType<Handle>; };

/// @cond
template <class Handle, class... Arguments>
struct SiteResult : std::type_identity<Status> {};
template <class Handle, class... Arguments>
  requires SpeaksCublas<Handle, Arguments...>
struct SiteResult<Handle, Arguments...>
    : std::type_identity<blas::CublasResult<CublasStatusType<Handle>>> {};
/// @endcond

/// What a call returns: a Status or a CublasResult, or the error of the first rule that it breaks.
template <class Function, class Handle, class... Arguments>
using BlasOutcome = std::conditional_t<legal<VerdictOnSite<Function, Handle, Arguments...>>,
                                       typename SiteResult<Handle, Arguments...>::type,
                                       Rejected<VerdictOnSite<Function, Handle, Arguments...>,
                                                typename SiteResult<Handle, Arguments...>::type>>;

/// Stands for the result of a call that is not BlasShaped, so that no other error follows.
struct AnyResult : Status {
  /// It passes for cuBLAS's result too.
  template <class T>
    requires std::is_scalar_v<T>
  operator T() const;  // NOLINT(google-explicit-constructor)
};

/// Reads the @p Arguments of a legal @p Site.
template <class Site, class... Arguments>
class SiteReader {
  static constexpr BlasPlaces at = Site::at;
  using Is = SiteTypes<Site>;

  template <int Place>
  [[nodiscard]] auto& given() const {
    return std::get<static_cast<std::size_t>(Place)>(arguments_);
  }

  template <int Place>
  [[nodiscard]] Index number([[maybe_unused]] Index otherwise = 0) const {
    if constexpr (Place < 0) {
      return otherwise;
    } else {
      return static_cast<Index>(given<Place>());
    }
  }

  template <class T, int Pointer, int Ld, int Stride>
  [[nodiscard]] BlasMatrix<T> matrix() const {
    if constexpr (Site::tables) {
      return {nullptr, number<Ld>(), 0, detail::pointer_to<T* const>(given<Pointer>())};
    } else {
      return {detail::pointer_to<T>(given<Pointer>()), number<Ld>(), number<Stride>()};
    }
  }

  // Whether the type flag at `Place`, if there is one, says `T`.
  template <class T, int Place>
  [[nodiscard]] bool says() const {
    if constexpr (Place < 0) {
      return true;
    } else {
      using Enum = typename EnumOf<typename Site::template Given<Place>>::type;
      return detail::reads_scalars_as<T>(static_cast<Enum>(given<Place>()));
    }
  }

  template <class T, int Place>
  [[nodiscard]] Status mistyped(const char* flag, const char* memory) const {
    return detail::refuse(StatusCode::invalid_problem,
                          {"`", flag, "` is ", number<Place>(), ", which does not fit ", memory,
                           " of ", name_of<T>, ": cast the pointer to the type that it holds"});
  }

  std::tuple<Arguments&...> arguments_;

 public:
  /// Refers to the @p arguments.
  explicit SiteReader(Arguments&... arguments) : arguments_(arguments...) {}

  /// Refuses a `cudaDataType` or a compute type that the pointers' types contradict.
  [[nodiscard]] Status check() const {
    if (!says<typename Is::A, at.a.type>())
      return mistyped<typename Is::A, at.a.type>("Atype", "an `a`");
    if (!says<typename Is::B, at.b.type>())
      return mistyped<typename Is::B, at.b.type>("Btype", "a `b`");
    if (!says<typename Is::C, at.c.type>())
      return mistyped<typename Is::C, at.c.type>("Ctype", "a `c`");
    if (!says<typename Is::Alpha, at.compute>())
      return mistyped<typename Is::Alpha, at.compute>("computeType", "an `alpha`");
    return {};
  }

  /// The call.
  [[nodiscard]] typename Is::Call call() const {
    return {{number<at.m>(), number<at.n>(), number<at.k>(), number<at.batch>(1)},
            detail::pointer_to<const typename Is::Alpha>(given<at.alpha>()),
            matrix<const typename Is::A, at.a.pointer, at.a.ld, at.a.stride>(),
            matrix<const typename Is::B, at.b.pointer, at.b.ld, at.b.stride>(),
            detail::pointer_to<const typename Is::Alpha>(given<at.beta>()),
            matrix<typename Is::C, at.c.pointer, at.c.ld, at.c.stride>()};
  }
};

/// Runs @p call with the kernels for its two flags.
template <class Handle, class FlagA, class FlagB, class Call>
static Status run_flagged(const Handle& handle, FlagA transa, FlagB transb, const Call& call) {
  using blas::Op;
  return detail::with_flag<Op::n, Op::t, Op::c>("transa", transa, [&](auto op_a) {
    return detail::with_flag<Op::n, Op::t, Op::c>("transb", transb, [&](auto op_b) {
      return detail::run_blas<decltype(op_a)::value, decltype(op_b)::value>(handle, call);
    });
  });
}

/// Runs a call of @p Function, or is the error that it gets.
template <class Function, class Handle, class... Arguments>
static BlasOutcome<Function, Handle, Arguments...> run_site(
    [[maybe_unused]] const Handle& handle, [[maybe_unused]] Arguments&&... arguments) {
  if constexpr (legal<VerdictOnSite<Function, Handle, Arguments...>>) {
    const SiteReader<CallSite<Function, Handle, Arguments...>, Arguments...> reader(arguments...);
    OwnHandle<Handle> own;
    Status status = reader.check();
    if constexpr (HeddleHandle<Handle>) {
      own = handle;
    } else if constexpr (std::is_convertible_v<const Handle&, ::cublasContext*>) {
      if (status.ok()) status = detail::read_handle(CublasHandle<>{handle}, own);
    } else {
      if (status.ok()) status = detail::read_handle(handle, own);
    }
    if (!status.ok()) return {status};
    const auto flagged = [&](auto transa, auto transb, const auto&... /*rest*/) {
      return detail::run_flagged(own, transa, transb, reader.call());
    };
    return {flagged(arguments...)};
  } else {
    return {};
  }
}

}  // namespace heddle::detail

#include <heddle/core/restore_macros.hpp>
