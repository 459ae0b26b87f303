#include "distributions/marginal.hpp"

#include <algorithm>
#include <tuple>

namespace graft {
namespace {

struct FamilyRow {
  graft_family family;
  const char *title;
  bool has_normal_shape;
  Distribution (*make)(const Statement &given);
};

template <class... F>
constexpr std::array<FamilyRow, sizeof...(F)> rows_of(FamilyList<F...> /*table*/) {
  return {{{{F::name, F::keys.size(), F::keys.data(), F::needs_bound, F::is_logarithmic},
            F::title,
            std::is_base_of_v<NormalShape, F>,
            F::make}...}};
}

constexpr auto rows = rows_of(FamilyTable{});

size_t row_of(const std::string &family) {
  for (size_t row = 0; row < rows.size(); ++row)
    if (family == rows[row].family.name)
      return row;
  std::string names;
  for (const FamilyRow &row : rows)
    names += detail::join(names.empty() ? "" : ", ", row.family.name);
  throw Error(GRAFT_INVALID_ARGUMENT, "family is \"", family, "\", expected one of ", names);
}

void add_defaults(const graft_family &family, Statement &given) {
  const size_t count = given.values.size();
  for (size_t k = count; k < family.key_count && !std::isnan(family.keys[k].default_value); ++k)
    given.values.push_back(family.keys[k].default_value);
  if (given.values.size() == family.key_count)
    return;
  std::string keys;
  for (size_t k = 0; k < family.key_count; ++k)
    keys += detail::join(k > 0 ? ", " : "", family.keys[k].name,
                         std::isnan(family.keys[k].default_value) ? "" : " (optional)");
  throw Error(GRAFT_INVALID_ARGUMENT, given.subject, " takes the values ", keys, ", but was given ",
              count);
}

} // namespace

const graft_family *family_at(size_t row) {
  return row < rows.size() ? &rows[row].family : nullptr;
}

Marginal Marginal::named(const char *noun, const std::string &family, std::vector<double> values,
                         Interval bounds) {
  const size_t index = row_of(family);
  const FamilyRow &found = rows[index];
  Statement given{std::string(found.title) + ' ' + noun, found.family.keys, std::move(values),
                  bounds};
  add_defaults(found.family, given);
  return {found.make(given), found.has_normal_shape ? normal_shape : static_cast<int>(index)};
}

Marginal Marginal::normal(double mean, double sd) {
  return named("prior", NormalFamily::name, {mean, sd});
}

Marginal Marginal::uniform(double low, double high) {
  return named("prior", UniformFamily::name, {low, high});
}

Marginal Marginal::truncated_normal(double mean, double sd, double low, double high) {
  return named("prior", TruncatedNormalFamily::name, {mean, sd}, {low, high});
}

Marginal Marginal::flat(double mean, double sd, Interval bounds) {
  return {Statement{"a bounded prior", nullptr, {}, bounds}.bound({mean, sd, 0})};
}

TailProbabilities Marginal::probabilities(double t) const {
  if (t <= low || t >= high)
    return t <= low ? TailProbabilities{0, 1} : TailProbabilities{1, 0};
  const auto of = [&](Interval tail) {
    return std::exp(log_height + with_family([=](auto f, auto &d) { return f.log_mass(d, tail); }));
  };
  const double below = of({low, t});
  const double above = below < 0.5 ? 1 - below : of({t, high});
  return {below < 0.5 ? below : 1 - above, above};
}

double Marginal::quantile(TailProbabilities p) const {
  return with_family([=](auto f, auto &d) { return quantile_of<decltype(f)>(d, p); });
}

// A transform's range stops at the last finite or positive double.
Interval Marginal::support() const {
  const auto limit = [](double x) {
    if (std::abs(x) == -lowest_finite)
      return std::copysign(infinity, x);
    return x == Transform::positive().range.low ? 0 : x;
  };
  return {limit(transform.range.low), limit(transform.range.high)};
}

bool Marginal::operator==(const Marginal &other) const {
  const auto numbers = [](const Marginal &m) {
    return std::tie(m.row, m.mean, m.inverse_width, m.low, m.high, m.shape, m.transform.kind,
                    m.transform.location, m.transform.scale);
  };
  return numbers(*this) == numbers(other);
}

} // namespace graft
