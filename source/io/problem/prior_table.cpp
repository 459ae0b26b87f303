#include "io/problem/prior_table.hpp"

#include "core/digest.hpp"
#include "io/handle.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace graft::io {
namespace {

struct Family {
  const char *type;
  TomlTable::Keys keys;
  bool may_be_bounded;
  // Takes the values of the keys, then the bounds.
  graft_status (*add)(graft_prior *prior, size_t count, const std::vector<double> &v);
};

template <auto add>
graft_status with_two(graft_prior *prior, size_t count, const std::vector<double> &v) {
  return add(prior, count, v[0], v[1]);
}

template <auto add>
graft_status with_four(graft_prior *prior, size_t count, const std::vector<double> &v) {
  return add(prior, count, v[0], v[1], v[2], v[3]);
}

const std::vector<Family> &families() {
  static const std::vector<Family> all{
      {"normal", {"mean", "sd"}, false, with_two<graft_prior_add_normal>},
      {"uniform", {"low", "high"}, false, with_two<graft_prior_add_uniform>},
      {"truncated_normal", {"mean", "sd"}, true, with_four<graft_prior_add_truncated_normal>},
      {"lognormal", {"location", "scale"}, true, with_four<graft_prior_add_lognormal>},
      {"log_uniform", {"low", "high"}, false, with_two<graft_prior_add_log_uniform>},
      {"laplace", {"location", "scale"}, true, with_four<graft_prior_add_laplace>},
      {"cauchy", {"location", "scale"}, true, with_four<graft_prior_add_cauchy>},
      {"multivariate_normal", {"mean"}, true, nullptr},
      {"model", {}, true, with_two<graft_prior_add_from_model>},
  };
  return all;
}

const Family &family_of(const TomlTable &table) {
  TomlTable::Keys types;
  for (const Family &family : families())
    types.emplace_back(family.type);
  const std::string type = table.choice("type", types);
  const Family &family = families()[std::find(types.begin(), types.end(), type) - types.begin()];

  TomlTable::Keys keys{"type"};
  keys.insert(keys.end(), family.keys.begin(), family.keys.end());
  if (family.add == nullptr)
    keys.emplace_back("covariance");
  if (family.may_be_bounded)
    keys.insert(keys.end(), {"low", "high"});
  table.allow(keys);
  if (type == "truncated_normal" && !table.has("low") && !table.has("high"))
    throw input_error(table.place(), R"(a truncated normal prior needs "low", "high" or both)");
  return family;
}

void add_independent(const TomlTable &table, const Family &family,
                     const std::vector<ArraySource> &sources, graft_prior *prior) {
  const size_t count = sources[0].array.values.size();
  std::vector<double> values(sources.size());
  for (size_t i = 0; i < count; ++i) {
    for (size_t k = 0; k < sources.size(); ++k)
      values[k] = sources[k].array.values[i];
    if (family.add(prior, 1, values) != GRAFT_SUCCESS)
      throw input_error(table.place(), graft_last_error(),
                        i > 0 ? detail::join(", at entry ", i, " counting from 0") : "");
  }
}

// The sources are the mean, the bounds and the covariance.
void add_multivariate(const TomlTable &table, const std::vector<ArraySource> &sources,
                      graft_prior *prior) {
  const gsl_vector mean = sources[0].vector();
  const gsl_vector low = sources[1].vector();
  const gsl_vector high = sources[2].vector();
  const gsl_matrix covariance = sources[3].matrix();
  const graft_status status =
      graft_prior_add_multivariate_normal(prior, &mean, &covariance, &low, &high);
  if (status == GRAFT_NOT_POSITIVE_DEFINITE || status == GRAFT_NOT_FINITE)
    throw sources[3].error(graft_last_error());
  if (status == GRAFT_INVALID_ARGUMENT)
    throw input_error(table.place(), graft_last_error());
  check(status);
}

// The sources are those of the keys, then any optional bounds, then any covariance.
std::vector<double> tabulate(const Family &family, const std::vector<ArraySource> &sources) {
  const size_t count = sources[0].array.values.size();
  std::vector<double> numbers;
  for (size_t i = 0; i < count; ++i) {
    const auto value = [&](size_t source) { return sources[source].array.values[i]; };
    if (std::string_view(family.type) == "normal")
      numbers.insert(numbers.end(), {value(0), value(1), -HUGE_VAL, HUGE_VAL});
    else if (sources.size() == 2) // only bounds
      numbers.insert(numbers.end(), {NAN, NAN, value(0), value(1)});
    else if (family.add == nullptr)
      numbers.insert(numbers.end(), {value(0), std::sqrt(sources[3].array.values[i * count + i]),
                                     value(1), value(2)});
    else
      numbers.insert(numbers.end(), {value(0), value(1), value(2), value(3)});
  }
  return numbers;
}

} // namespace

PriorFacts add_prior(const TomlTable &table, size_t count, SourceReader &reader,
                     graft_prior *prior) {
  const std::string why = ", as count is " + std::to_string(count);
  const Family &family = family_of(table);
  std::vector<ArraySource> sources;
  for (const std::string &key : family.keys)
    sources.push_back(reader.vector(table, key, count, why));
  if (family.may_be_bounded) {
    sources.push_back(reader.bounds(table, "low", count, why, -HUGE_VAL));
    sources.push_back(reader.bounds(table, "high", count, why, HUGE_VAL));
  }
  if (family.add != nullptr) {
    add_independent(table, family, sources, prior);
  } else {
    sources.push_back(reader.matrix(table, "covariance", count, count, why));
    add_multivariate(table, sources, prior);
  }

  Digest digest;
  for (const char letter : std::string_view(family.type))
    digest.add(static_cast<unsigned char>(letter));
  for (const ArraySource &source : sources)
    digest.add_numbers(source.array.values);
  return {family.type, digest.value(), tabulate(family, sources)};
}

} // namespace graft::io
