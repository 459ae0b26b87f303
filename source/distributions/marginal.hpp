// A distribution that knows its family: the prior of one parameter, or one input of forward UQ.
// What couples parameters is a Part of the Inversion.
#pragma once

#include "distributions/quantile.hpp"
#include "distributions/table.hpp"

#include <type_traits>

namespace graft {

// Null past the last row of the table.
const graft_family *family_at(size_t row);

// Its functions take and give the coordinate t.
struct Marginal : Distribution {
  int row = 0; // of the table
  bool has_normal_shape = true;

  // As <graft/distribution.h> states one. Messages call it by the noun, such as "prior".
  static Marginal named(const char *noun, const std::string &family, std::vector<double> values,
                        Interval bounds = {-infinity, infinity});
  static Marginal normal(double mean, double sd);
  static Marginal uniform(double low, double high);
  static Marginal truncated_normal(double mean, double sd, double low, double high);
  // Only bounds, for a parameter whose density and draws come from a Part.
  static Marginal flat(double mean, double sd, Interval bounds);

  // Whether the value itself is normal or uniform.
  bool is_gaussian() const { return has_normal_shape && transform.kind == Transform::none; }

  GRAFT_HOST_DEVICE double log_density(double t) const {
    const double inside = log_height - with_family([&](auto f) { return f.energy(*this, t); });
    return (t >= low) & (t <= high) ? inside : -infinity; // no branch, so loads can overlap
  }

  // Of the energy.
  GRAFT_HOST_DEVICE double slope(double t) const {
    return with_family([&](auto f) { return f.slope(*this, t); });
  }

  GRAFT_HOST_DEVICE double draw(RandomStream random, size_t sample, size_t parameter) const {
    return clamp(with_family([&](auto f) { return f.draw(*this, {random, sample, parameter}); }));
  }

  TailProbabilities probabilities(double t) const;
  double quantile(TailProbabilities p) const;
  // Of the value x.
  Interval support() const;

  bool operator==(const Marginal &other) const;

private:
  // A device has no use for the host's function pointers, so the table becomes a chain of tests.
  // The normal shape, which the moves meet most, takes one test however long the table is.
  template <class Use>
  GRAFT_HOST_DEVICE double with_family(Use use) const {
    return has_normal_shape ? use(NormalShape{}) : with_row(FamilyTable{}, row, use);
  }

  template <class Use, class First, class... Rest>
  GRAFT_HOST_DEVICE static double with_row(FamilyList<First, Rest...> /*rows*/, int row, Use use) {
    if constexpr (!std::is_base_of_v<NormalShape, First>)
      if (row == 0)
        return use(First{});
    return with_row(FamilyList<Rest...>{}, row - 1, use);
  }

  template <class Use>
  GRAFT_HOST_DEVICE static double with_row(FamilyList<> /*rows*/, int /*row*/, Use /*use*/) {
    return not_a_number;
  }
};

using Prior = std::vector<Marginal>;

} // namespace graft
