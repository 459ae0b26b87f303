#include "io/problem/prior_table.hpp"

#include "core/digest.hpp"
#include "io/handle.hpp"

#include <algorithm>
#include <cmath>

namespace graft::io {
namespace {

using Column = std::vector<double>; // a number for each parameter of the block

bool contains(const TomlTable::Keys &keys, const std::string &key) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

// Null if the library has no such family.
const graft_family *family_named(const std::string &name) {
  size_t index = 0;
  while (graft_family_at(index) != nullptr && graft_family_at(index)->name != name)
    ++index;
  return graft_family_at(index);
}

TomlTable::Keys all_types() {
  TomlTable::Keys types;
  for (size_t index = 0; graft_family_at(index) != nullptr; ++index)
    types.emplace_back(graft_family_at(index)->name);
  types.insert(types.end(), {multivariate_normal_type, model_type});
  return types;
}

// Reads the keys of one prior. Results store the digest of its type and of the numbers in the order
// of reading, so that order must not change.
class PriorReader {
public:
  PriorReader(const TomlTable &table, const std::string &type, size_t count, SourceReader &reader)
      : table(table), count(count), reader_(reader),
        why_(", as count is " + std::to_string(count)) {
    for (const char letter : type)
      digest_.add(static_cast<unsigned char>(letter));
  }

  ArraySource vector(const std::string &key) {
    return noted(reader_.vector(table, key, count, why_));
  }
  ArraySource bound(const std::string &key, double open) {
    return noted(reader_.bounds(table, key, count, why_, open));
  }
  ArraySource matrix(const std::string &key) {
    return noted(reader_.matrix(table, key, count, count, why_));
  }
  Column values(const graft_family_key &key) {
    if (table.has(key.name) || std::isnan(key.default_value))
      return vector(key.name).array.values;
    Column defaults(count, key.default_value);
    digest_.add_numbers(defaults);
    return defaults;
  }

  std::int64_t digest() const { return digest_.value(); }

  // Calls add(i) for each parameter, and turns the library's refusal into an error with a place.
  template <class Add>
  void add_each(Add add) const {
    for (size_t i = 0; i < count; ++i)
      if (add(i) != GRAFT_SUCCESS)
        throw input_error(table.place(), graft_last_error(),
                          i > 0 ? detail::join(", at entry ", i, " counting from 0") : "");
  }

  const TomlTable &table;
  const size_t count;

private:
  ArraySource noted(ArraySource source) {
    digest_.add_numbers(source.array.values);
    return source;
  }

  SourceReader &reader_;
  std::string why_;
  Digest digest_;
};

// Keeps only one if all are the same.
StatedMarginals marginals_of(const graft_family &family, std::vector<StatedMarginals::One> all) {
  const auto is_like_first = [&](const StatedMarginals::One &one) {
    return one.values == all[0].values && one.low == all[0].low && one.high == all[0].high;
  };
  if (std::all_of(all.begin(), all.end(), is_like_first))
    all = {all[0]};
  return {family.name, family.is_logarithmic != 0, std::move(all)};
}

// The columns of PriorFacts, which are filled by the keys' names.
std::array<double, PriorFacts::columns> columns_of(const TomlTable::Keys &keys,
                                                   const StatedMarginals::One &one) {
  std::array<double, PriorFacts::columns> row{NAN, NAN, one.low, one.high};
  for (size_t k = 0; k < keys.size(); ++k)
    if (keys[k] == "location" || keys[k] == "mean")
      row[PriorFacts::location] = one.values[k];
    else if (keys[k] == "scale" || keys[k] == "sd")
      row[PriorFacts::scale] = one.values[k];
    else if (keys[k] == "low" || keys[k] == "high")
      row[keys[k] == "low" ? PriorFacts::low : PriorFacts::high] = one.values[k];
  return row;
}

bool has_bound(const TomlTable &table) { return table.has("low") || table.has("high"); }

void require_a_bound(const TomlTable &table, std::string family) {
  std::replace(family.begin(), family.end(), '_', ' ');
  if (!has_bound(table))
    throw input_error(table.place(), "a ", family, R"( prior needs "low", "high" or both)");
}

// "low" and "high" are bounds, unless they are the family's own keys.
void add_family(PriorReader &in, const graft_family &family, graft_prior *prior,
                PriorFacts &facts) {
  TomlTable::Keys keys;
  for (size_t k = 0; k < family.key_count; ++k)
    keys.emplace_back(family.keys[k].name);
  TomlTable::Keys allowed{"type"};
  allowed.insert(allowed.end(), keys.begin(), keys.end());
  for (const char *bound : {"low", "high"})
    if (!contains(keys, bound))
      allowed.emplace_back(bound);
  in.table.allow(allowed);
  if (family.needs_bound != 0)
    require_a_bound(in.table, family.name);

  std::vector<StatedMarginals::One> all(in.count, {{}, -HUGE_VAL, HUGE_VAL});
  for (size_t k = 0; k < family.key_count; ++k) {
    const Column values = in.values(family.keys[k]);
    for (size_t i = 0; i < in.count; ++i)
      all[i].values.push_back(values[i]);
  }
  // The digests in stored results leave out the bounds of a normal prior that has none.
  const bool skips_bounds = facts.type == "normal" && !has_bound(in.table);
  const auto read_bound = [&](const char *key, double StatedMarginals::One::*side) {
    if (skips_bounds || contains(keys, key))
      return;
    const Column bounds = in.bound(key, all[0].*side).array.values;
    for (size_t i = 0; i < in.count; ++i)
      all[i].*side = bounds[i];
  };
  read_bound("low", &StatedMarginals::One::low);
  read_bound("high", &StatedMarginals::One::high);

  in.add_each([&](size_t i) {
    const auto &[values, low, high] = all[i];
    return graft_prior_add(prior, 1, family.name, values.data(), values.size(), low, high);
  });
  for (const StatedMarginals::One &one : all)
    for (const double number : columns_of(keys, one))
      facts.numbers.push_back(number);
  facts.marginals = marginals_of(family, std::move(all));
}

void add_multivariate_normal(PriorReader &in, graft_prior *prior, PriorFacts &facts) {
  in.table.allow({"type", "mean", "covariance", "low", "high"});
  const ArraySource mean = in.vector("mean");
  const ArraySource low = in.bound("low", -HUGE_VAL);
  const ArraySource high = in.bound("high", HUGE_VAL);
  const ArraySource covariance = in.matrix("covariance");
  const std::array vectors{mean.vector(), low.vector(), high.vector()};
  const gsl_matrix matrix = covariance.matrix();
  const graft_status status =
      graft_prior_add_multivariate_normal(prior, &vectors[0], &matrix, &vectors[1], &vectors[2]);
  if (status == GRAFT_NOT_POSITIVE_DEFINITE || status == GRAFT_NOT_FINITE)
    throw covariance.error(graft_last_error());
  if (status == GRAFT_INVALID_ARGUMENT)
    throw input_error(in.table.place(), graft_last_error());
  check(status);

  std::vector<StatedMarginals::One> normals;
  for (size_t i = 0; i < in.count; ++i) {
    const double centre = mean.array.values[i];
    const double sd = std::sqrt(covariance.array.values[i * in.count + i]);
    facts.numbers.insert(facts.numbers.end(),
                         {centre, sd, low.array.values[i], high.array.values[i]});
    normals.push_back({{centre, sd}, -HUGE_VAL, HUGE_VAL});
  }
  if (facts.has_closed_form())
    facts.marginals = marginals_of(*family_named("normal"), std::move(normals));
}

void add_from_model(PriorReader &in, graft_prior *prior, PriorFacts &facts) {
  in.table.allow({"type", "low", "high"});
  const Column low = in.bound("low", -HUGE_VAL).array.values;
  const Column high = in.bound("high", HUGE_VAL).array.values;
  in.add_each([&](size_t i) { return graft_prior_add_from_model(prior, 1, low[i], high[i]); });
  for (size_t i = 0; i < in.count; ++i)
    facts.numbers.insert(facts.numbers.end(), {NAN, NAN, low[i], high[i]});
}

} // namespace

PriorFacts add_prior(const TomlTable &table, size_t count, SourceReader &reader,
                     graft_prior *prior) {
  PriorFacts facts{table.choice("type", all_types())};
  PriorReader in(table, facts.type, count, reader);
  if (const graft_family *family = family_named(facts.type))
    add_family(in, *family, prior, facts);
  else if (facts.is_from_model())
    add_from_model(in, prior, facts);
  else
    add_multivariate_normal(in, prior, facts);
  facts.digest = in.digest();
  return facts;
}

} // namespace graft::io
