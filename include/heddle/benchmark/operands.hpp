/// @file
/// A contender's operands on the GPU, in enough copies that none is still in L2 at its next use.
#pragma once

#include <heddle/benchmark/contender.hpp>
#include <heddle/benchmark/for_each.hpp>
#include <heddle/benchmark/gpu.hpp>
#include <heddle/benchmark/values.hpp>

#include <algorithm>

namespace heddle::detail::bench {

/// Random operands and a workspace for one contender.
class Operands {
 public:
  /// Fills the memory that @p gpu keeps under the name @p slot.
  Operands(Gpu& gpu, const std::string& slot, const Contender& contender, const Problem& problem,
           Data data)
      : signature_(contender.signature),
        problem_(problem),
        data_(data),
        stream_(gpu.stream()),
        workspace_bytes_(static_cast<Index>(contender.workspace_bytes)) {
    const std::vector<Tensor> tensors = tensors_of(signature_, problem);
    Index copy_bytes = 0;
    for (const Tensor& tensor : tensors) copy_bytes += pitch(tensor);
    const Index cache = gpu.properties().l2CacheSize;
    copies_.assign(least(cache_multiple * cache / copy_bytes + 1, most_copies), tensors);

    const Index workspace = round_up(workspace_bytes_, alignment);
    workspace_ = gpu.memory(slot, workspace + copies() * copy_bytes);
    char* next = static_cast<char*>(workspace_) + workspace;
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      for (std::vector<Tensor>& copy : copies_) {
        copy[i].data = next;
        next += pitch(copy[i]);
      }
      fill(i, copies());
      if (signature_.parameters[i].by_table) list(i, gpu, slot);
    }
  }

  /// How many copies of the operands there are.
  [[nodiscard]] Index copies() const { return static_cast<Index>(copies_.size()); }

  /// The arguments of launch number @p launch. Launch 0 is the one that is checked.
  [[nodiscard]] Call call(Index launch) const {
    return {copies_[launch % copies()], workspace_, stream_, signature_.products};
  }

  /// Whether an output is an input too.
  [[nodiscard]] bool in_place() const {
    return std::ranges::any_of(signature_.outputs, [this](const Output& output) {
      return signature_.parameters[output.operand].element_wise;
    });
  }

  /// Wipes out all that launch 0 wrote. A byte of 0xff makes every floating-point type NaN.
  void poison() const {
    require(cudaMemsetAsync(workspace_, 0xff, workspace_bytes_, stream_), "poison the workspace");
    for (const Output& output : signature_.outputs) {
      const Tensor& tensor = copies_[0][output.operand];
      require(cudaMemsetAsync(tensor.data, 0xff, tensor.bytes(), stream_), "poison an output");
      if (signature_.parameters[output.operand].element_wise) fill(output.operand, 1);
    }
  }

 private:
  static constexpr Index alignment = 512;     // As cudaMalloc gives.
  static constexpr Index cache_multiple = 3;  // L2 does not evict in strict order of age.
  static constexpr Index most_copies = 256;

  static Index pitch(const Tensor& tensor) { return round_up(tensor.bytes(), alignment); }

  void fill(std::size_t operand, Index count) const {
    const Parameter& parameter = signature_.parameters[operand];
    const Tensor& tensor = copies_[0][operand];
    const std::uint64_t seed = std::hash<std::string>{}(parameter.name);
    if (parameter.picks_rows) return upload(operand, permutation(problem_.m, seed));
    if (parameter.holds_ends) return upload(operand, groups_of(problem_, signature_.groups).ends());
    const Index indices =
        most(parameter.holds_rows * problem_.m, parameter.holds_columns * problem_.n);
    Fill words{tensor.data, tensor.type, parameter.holds_halves, data_, seed, indices};
    for (const Product& product : signature_.products) {
      for (const Side& side : {product.a, product.b}) {
        if (side.operand == operand || !side.uses(operand)) continue;
        const bool scales = std::cmp_equal(side.scales.operand, operand);
        words.purpose = scales ? Purpose::scales : Purpose::zeros;
        words.factor = signature_.element(side);
      }
    }
    require(bench::for_each(count * pitch(tensor) / words.word_bytes(), words, stream_),
            "fill the operands");
  }

  // Gives each copy of an operand the same values.
  void upload(std::size_t operand, const std::vector<std::int32_t>& values) const {
    for (const std::vector<Tensor>& copy : copies_) {
      require(cudaMemcpyAsync(copy[operand].data, values.data(), copy[operand].bytes(),
                              cudaMemcpyHostToDevice, stream_),
              "fill an index or the ends of groups");
    }
    require(cudaStreamSynchronize(stream_), "fill an index or the ends of groups");
  }

  // Gives each copy of an operand its table of pointers.
  void list(std::size_t operand, Gpu& gpu, const std::string& slot) {
    const Index batch = copies_[0][operand].batch;
    const Index bytes = copies() * batch * Index{sizeof(void*)};
    auto* const tables = static_cast<void**>(gpu.memory(text({slot, " table ", operand}), bytes));
    std::vector<void*> pointers;
    for (std::vector<Tensor>& copy : copies_) {
      Tensor& tensor = copy[operand];
      tensor.table = tables + pointers.size();
      for (Index i = 0; i < batch; ++i)
        pointers.push_back(static_cast<char*>(tensor.data) + i * (tensor.bytes() / batch));
    }
    require(cudaMemcpyAsync(static_cast<void*>(tables), static_cast<void*>(pointers.data()), bytes,
                            cudaMemcpyDefault, stream_),
            "fill a table of pointers");
    gpu.wait();
  }

  Signature signature_;
  Problem problem_;
  Data data_;
  cudaStream_t stream_;
  Index workspace_bytes_;
  void* workspace_ = nullptr;
  std::vector<std::vector<Tensor>> copies_;
};

}  // namespace heddle::detail::bench
