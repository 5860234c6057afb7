// Every description of heddle_bench is legal, which building it would take minutes to show.
#include <gtest/gtest.h>

#include <set>

#include "kernels.hpp"
#include "layers.hpp"
#include "shapes.hpp"

namespace {

namespace bench = heddle::detail::bench;

TEST(Kernels, AreLegalAndNameKnownShapesAndPeers) {
  std::set<std::string> known{"cublaslt",         "sgemm",          "unfused",
                              "cublaslt-add",     "cublaslt-gelu",  "cublaslt-no-workspace",
                              "cutlass-sm80",     "cutlass-sm75",   "cutlass-wmma",
                              "cublaslt-or-gemv", "cublas-batched", "cublaslt-gelu-aux",
                              "cublaslt+swiglu",  "cublaslt+gelu",  "cublaslt+cross-entropy",
                              "cublaslt+argmin",  "sm80+swiglu",    "sm80+argmin"};
  std::set<std::string> wanted, workloads;
  const auto add = [&](const std::string& name, auto g, const char* shapes, const char* peers,
                       heddle::BenchmarkOptions = {}, kernels::Calling = {}) {
    EXPECT_TRUE(heddle::supported(g)) << name;
    EXPECT_TRUE(known.insert(name).second) << name << " is there twice";
    for (const bench::Shape& shape : bench::parse_shapes(shapes)) workloads.insert(shape.set);
    for (const std::string& peer : bench::split(peers, ',')) wanted.insert(peer);
  };
#include "every_group.inc"
  for (const std::string& peer : wanted) EXPECT_TRUE(known.contains(peer)) << peer;
  for (const std::string& name : bench::split(bench::workload_names(), ',')) {
    EXPECT_TRUE(workloads.contains(name.substr(name[0] == ' '))) << "no kernel runs" << name;
  }
}

}  // namespace
