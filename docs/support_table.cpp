// Makes the table in support.md from the backends' catalogues.
// With --write it rewrites the table. Otherwise it fails if the table is stale.

#include <heddle/heddle.hpp>

#include <cuda/std/complex>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

namespace {

using namespace heddle;
using detail::c32;
using detail::c64;
using detail::name_of;

/// The families of the rows of @p Backend that accept the product @p P, in their order.
template <class Backend, class P>
std::string cell() {
  std::vector<std::string> families;
  const auto add = [&](bool accepts, backends::Family family) {
    const std::string name = backends::family_name(family);
    if (accepts && std::ranges::count(families, name) == 0) families.push_back(name);
  };
  [&]<class... Rows>(boost::hana::basic_tuple<boost::hana::basic_type<Rows>...> /*rows*/) {
    (add(Rows::accepts, Rows::family), ...);
  }(typename Backend::template Catalogue<P>{});

  std::string list;
  for (const std::string& family : families) list += (list.empty() ? "" : ", ") + family;
  return list.empty() ? "none" : list;
}

template <class A, class B = A, bool Xor = false, class Clauses = detail::Clauses<>,
          class Scale = detail::Absent>
std::string line(const std::string& clause = "", Clauses clauses = {}, Scale scale = {}) {
  const auto right = [&] {
    if constexpr (std::is_same_v<Scale, detail::Absent>) {
      return matrix<"b", B, col_major>;
    } else {
      return matrix<"b", B, col_major> * scale;
    }
  };
  using Left = std::remove_const_t<decltype(matrix<"a", A, row_major>)>;
  using Right = decltype(right());
  using G =
      decltype(gemm(matrix<"d", c64, row_major> = detail::Matmul<Left, Right, Xor>{}) | clauses);
  using P = typename detail::Anatomy<G>::Product;
  return detail::text({"| ", name_of<A>, " x ", name_of<B>,
                       clause.empty() ? "" : ", `" + clause + "`", " | ", name_of<typename P::Sum>,
                       " | ", cell<backends::Sm70, P>(), " | ", cell<backends::Sm75, P>(), " | ",
                       cell<backends::Sm80, P>(), " | ", cell<backends::Sm90, P>(), " |\n"});
}

std::string table() {
  return detail::text({
      "| Factors | Sums | sm70 | sm75 | sm80 | sm90 |\n|---|---|---|---|---|---|\n",
      line<f16>(),
      line<f16>("accumulate<f16>", accumulate<f16>),
      line<bf16>(),
      line<e4m3>(),
      line<e4m3, e5m2>(),
      line<e5m2>(),
      line<e4m3>("per_block", detail::Clauses<>{}, per_block<"s", float, 128, 128, col_major>),
      line<std::int8_t>("per_block", detail::Clauses<>{},
                        per_block<"s", float, 128, 128, col_major>),
      line<e4m3, e2m1>(),
      line<f16, u4>(),
      line<bf16, u4>(),
      line<float>(),
      line<float>("tf32", tf32),
      line<float>("split_f16", split_f16),
      line<float, f16>("split_f16", split_f16),
      line<float>("split_tf32", split_tf32),
      line<float, f16>("split_tf32", split_tf32),
      line<double>(),
      line<c32>(),
      line<c32>("tf32", tf32),
      line<c64>(),
      line<std::int8_t>(),
      line<std::uint8_t>(),
      line<std::uint8_t, std::int8_t>(),
      line<std::int32_t>(),
      line<s4>(),
      line<u4>(),
      line<u4, s4>(),
      line<b1>(),
      line<b1, b1, true>("xor_popcount"),
  });
}

}  // namespace

int main(int count, char** arguments) {
  std::ifstream file(PAGE);
  const std::string old(std::istreambuf_iterator<char>(file), {});
  const std::size_t start = old.find("| Factors |");
  const std::size_t last = old.find("\n\n", start);
  if (last == std::string::npos) {
    std::puts(PAGE " is missing, or has no table");
    return 1;
  }
  const std::string page = old.substr(0, start) + table() + old.substr(last + 1);
  if (count == 2 && arguments[1] == std::string("--write")) {
    return std::ofstream(PAGE) << page << std::flush ? 0 : 1;
  }
  if (page != old) std::printf(PAGE " is stale: run %s --write\n", arguments[0]);
  return page == old ? 0 : 1;
}
