// What a sweep measures of one call, and how it stands in a file: a line for the call, one for each
// of its plans, and one for each choice that was timed.
#pragma once

#include <heddle/backends/plan/plan.hpp>

#include <iostream>
#include <string>
#include <vector>

namespace heddle::detail::bench {

struct TimedChoice {
  backends::Choice choice;
  double microseconds = 0;
};

struct Record {
  std::string kernel;            ///< Its name in kernels.hpp.
  double peer_microseconds = 0;  ///< The time of its first peer.
  backends::CallProfile call{};
  std::vector<backends::Plan> plans;
  std::vector<TimedChoice> choices;

  /// Whether its factors are narrow or scaled. Its plans and choices then have more fields.
  [[nodiscard]] bool is_quantised() const { return kernel.starts_with("quantised/"); }
};

/// Calls @p field on each number of @p record that a file holds, and @p end_line between lines.
template <class Field, class EndLine>
void for_each_field(Record& record, Field field, EndLine end_line) {
  const auto all = [&](auto&... numbers) { (field(numbers), ...); };
  const auto length = [&](auto& list) {
    std::size_t size = list.size();
    field(size);
    list.resize(size);
  };
  backends::CallProfile& call = record.call;
  all(record.peer_microseconds, call.size.m, call.size.n, call.size.k, call.size.batch,
      call.request.splits);
  for (backends::FactorState* factor : {&call.a, &call.b})
    all(factor->meets, factor->bits, factor->matrices, factor->hopeful);
  all(call.output_bits, call.inputs, call.inputs_meet, call.output_meets, call.effort, call.sms,
      call.shared_bytes, call.l2_bytes, call.rates.dram);
  for (std::int16_t& count : call.clusters.of_size) field(count);
  length(record.plans);
  length(record.choices);
  end_line();
  for (backends::Plan& plan : record.plans) {
    all(plan.family, plan.tile.m, plan.tile.n, plan.tile.k, plan.warps.m, plan.warps.n,
        plan.warps.k, plan.stages, plan.shared_bytes, plan.blocks_per_sm, plan.rate, plan.sum_bytes,
        plan.fitted, plan.exchanged, plan.alternates, plan.doubles);
    for (backends::FactorPlan* factor : {&plan.a, &plan.b}) {
      all(factor->requirement, factor->bits, factor->along_k, factor->parts, factor->by_element,
          factor->held);
    }
    if (record.is_quantised())
      all(plan.decodes, plan.table_bytes, plan.a.scaled_rows, plan.b.scaled_rows);
    end_line();
  }
  for (auto& [choice, microseconds] : record.choices) {
    all(choice.plan, choice.tile.m, choice.tile.n, choice.tile.k, choice.cluster.m,
        choice.cluster.n, choice.cluster.k, choice.narrow, choice.narrow_by, choice.slices,
        choice.band, choice.copies[0], choice.copies[1], choice.early, microseconds);
    if (record.is_quantised()) field(choice.doubled);
    const backends::Plan& plan = record.plans.at(choice.plan);
    choice.exchanged = plan.exchanged;
    if (plan.family != backends::Family::wgmma) {
      choice.stages = plan.stages;
      choice.shared_bytes = plan.shared_bytes;
    }
    end_line();
  }
}

inline std::ostream& operator<<(std::ostream& out, Record record) {
  out << record.kernel;
  const auto write = [&]<class T>(T value) {
    out << ' '
        << static_cast<std::conditional_t<std::is_floating_point_v<T>, double, Index>>(value);
  };
  for_each_field(record, write, [&] { out << '\n'; });
  return out;
}

inline std::istream& operator>>(std::istream& in, Record& record) {
  if (!(in >> record.kernel)) return in;
  const auto read = [&]<class T>(T& value) {
    std::conditional_t<std::is_floating_point_v<T>, double, Index> number = 0;
    if (!(in >> number)) throw std::runtime_error("a record of " + record.kernel + " is cut short");
    value = static_cast<T>(number);
  };
  for_each_field(record, read, [] {});
  return in;
}

}  // namespace heddle::detail::bench
