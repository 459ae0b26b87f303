// A distribution that knows its family: the prior of one parameter, or one input of forward UQ.
// What couples parameters is a Part of the Inversion.
#pragma once

#include "distributions/quantile.hpp"
#include "distributions/table.hpp"

#include <type_traits>

// Pure, so that a loop need not reload anything after the call.
#ifdef __CUDA_ARCH__
#define GRAFT_HOST_NOINLINE
#else
#define GRAFT_HOST_NOINLINE __attribute__((noinline, pure))
#endif

namespace graft {

// Null past the last row of the table.
const graft_family *family_at(size_t row);

// Its functions take and give the coordinate t.
struct Marginal : Distribution {
  static constexpr int normal_shape = -1;

  int row = normal_shape; // of the table, for a family of any other shape

  // As <graft/distribution.h> states one. Messages call it by the noun, such as "prior".
  static Marginal named(const char *noun, const std::string &family, std::vector<double> values,
                        Interval bounds = {-infinity, infinity});
  static Marginal normal(double mean, double sd);
  static Marginal uniform(double low, double high);
  static Marginal truncated_normal(double mean, double sd, double low, double high);
  // Only bounds, for a parameter whose density and draws come from a Part.
  static Marginal flat(double mean, double sd, Interval bounds);

  bool has_normal_shape() const { return row == normal_shape; }
  // Whether the value itself is normal or uniform.
  bool is_gaussian() const { return has_normal_shape() && transform.kind == Transform::none; }

  GRAFT_HOST_DEVICE double log_density(double t) const {
    const double inside = log_height - in_hot_loop([=](auto f, auto &d) { return f.energy(d, t); });
    return ((t >= low) & (t <= high)) ? inside : -infinity; // no branch, so loads can overlap
  }

  // Of the energy.
  GRAFT_HOST_DEVICE double slope(double t) const {
    return in_hot_loop([=](auto f, auto &d) { return f.slope(d, t); });
  }

  GRAFT_HOST_DEVICE double draw(RandomStream random, size_t sample, size_t parameter) const {
    const DrawSource source{random, sample, parameter};
    return clamp(with_family([=](auto f, auto &d) { return f.draw(d, source); }));
  }

  TailProbabilities probabilities(double t) const;
  double quantile(TailProbabilities p) const;
  // Of the value x.
  Interval support() const;

  bool operator==(const Marginal &other) const;

private:
  // Gives use(family, distribution). A device has no use for the host's function pointers, so the
  // table becomes a chain of tests. The normal shape, which the moves meet most, takes only one.
  template <class Use>
  GRAFT_HOST_DEVICE double with_family(Use use) const {
    return row == normal_shape ? use(NormalShape{}, *this) : search<false>(FamilyTable{}, 0, use);
  }

  // The same, but on the host only the families that vectorise are inlined. A loop over samples
  // then stays small enough, however long the table is, for the compiler to make a copy for each of
  // them.
  template <class Use>
  GRAFT_HOST_DEVICE double in_hot_loop(Use use) const {
    return row == normal_shape ? use(NormalShape{}, *this) : search<true>(FamilyTable{}, 0, use);
  }

  template <class Use>
  GRAFT_HOST_NOINLINE GRAFT_HOST_DEVICE double out_of_line(Use use) const {
    return search<false>(FamilyTable{}, 0, use);
  }

  template <bool is_hot, class Use, class First, class... Rest>
  GRAFT_HOST_DEVICE double search(FamilyList<First, Rest...> /*rows*/, int first_row,
                                  Use use) const {
    if constexpr (!std::is_base_of_v<NormalShape, First> && (!is_hot || First::vectorises))
      if (row == first_row)
        return use(First{}, *this);
    return search<is_hot>(FamilyList<Rest...>{}, first_row + 1, use);
  }

  template <bool is_hot, class Use>
  GRAFT_HOST_DEVICE double search(FamilyList<> /*rows*/, int /*first_row*/, Use use) const {
    if constexpr (is_hot)
      return out_of_line(use);
    return not_a_number;
  }
};

using Prior = std::vector<Marginal>;

} // namespace graft
