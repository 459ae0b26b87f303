// The symbolic part of multigrid, on the host: which unknowns merge into one of the next level, and
// the pattern of the interpolation between them.
#pragma once

#include <graft/detail/sparse/pattern.hpp>

namespace graft::detail {

// Of a square matrix. Unknowns of different fields, such as the components of a displacement, never
// merge.
struct Couplings {
  const Pattern &a;
  const std::vector<int> &fields;
  std::vector<float> strengths; // of each entry off the diagonal, from 0 to 1
  double threshold;

  bool is_strong(int i, int k) const { return a.indices[k] != i && strengths[k] >= threshold; }
};

class Aggregates {
public:
  static constexpr int none = -1; // the smoother alone deals with such an unknown

  explicit Aggregates(const Couplings &couplings) : of_(couplings.a.rows(), none) {
    // Couplings that are strong both ways come first, so that a jump in a coefficient is a border.
    for (const bool must_be_mutual : {true, false}) {
      const Pattern links = find_links(couplings, must_be_mutual);
      plant(links, couplings.fields);
      grow(links, couplings);
    }
  }

  int of(std::size_t unknown) const { return of_[unknown]; }
  const std::vector<int> &fields() const { return fields_; }
  std::size_t count() const { return fields_.size(); }

private:
  // The entries by which each free unknown may merge. One that depends on no other, such as a
  // boundary value, joins no aggregate.
  Pattern find_links(const Couplings &couplings, bool must_be_mutual) const {
    const PatternView a = couplings.a.view();
    const auto is_link = [&](int i, int k) {
      const int j = a.indices[k];
      if (must_be_mutual) {
        const int back = a.find(j, i);
        return back >= 0 && couplings.is_strong(j, back);
      }
      for (int m = a.starts[j]; m < a.starts[j + 1]; ++m)
        if (couplings.is_strong(j, m))
          return true;
      return false;
    };
    Pattern links{a.columns};
    for (int i = 0; i < static_cast<int>(a.rows); ++i) {
      for (int k = a.starts[i]; k < a.starts[i + 1] && of_[i] == none; ++k)
        if (couplings.is_strong(i, k) && is_link(i, k))
          links.indices.push_back(a.indices[k]);
      links.starts.push_back(static_cast<int>(links.indices.size()));
    }
    return links;
  }

  // An unknown starts an aggregate with its neighbours if all of them are free.
  void plant(const Pattern &links, const std::vector<int> &fields) {
    for (std::size_t i = 0; i < links.rows(); ++i) {
      const auto first = links.indices.begin() + links.starts[i],
                 last = links.indices.begin() + links.starts[i + 1];
      if (first == last || of_[i] != none ||
          std::any_of(first, last, [&](int j) { return of_[j] != none; }))
        continue;
      of_[i] = static_cast<int>(count());
      std::for_each(first, last, [&](int j) { of_[j] = of_[i]; });
      fields_.push_back(fields[i]);
    }
  }

  // The others join their strongest neighbour among those.
  void grow(const Pattern &links, const Couplings &couplings) {
    const std::vector<int> planted = of_;
    for (std::size_t i = 0; i < links.rows(); ++i) {
      float strongest = 0;
      for (int k = links.starts[i]; k < links.starts[i + 1] && planted[i] == none; ++k) {
        const int j = links.indices[k];
        const float strength = couplings.strengths[couplings.a.view().find(i, j)];
        if (planted[j] != none && strength > strongest) {
          strongest = strength;
          of_[i] = planted[j];
        }
      }
    }
  }

  std::vector<int> of_, fields_;
};

// P = (I - omega D^-1 F) T, where T is 1 from each unknown to its aggregate, and the filtered
// matrix F is A with its weak entries added to the diagonal. The restriction R is the transpose of
// the same for A^T, which keeps the coarse levels stable under advection.
struct Interpolation {
  enum Target { lumped = -1, outside_aggregates = -2, ignored = -3 };

  // Of an entry of A
  struct Role {
    int target; // the number of the entry of P that it adds to, or a Target
    int mirror; // the entry that stands for it in A^T
  };

  Interpolation(const Couplings &couplings, const Aggregates &aggregates)
      : p{aggregates.count()}, roles(couplings.a.indices.size(), {ignored, 0}) {
    for (std::size_t i = 0; i < couplings.a.rows(); ++i)
      if (aggregates.of(i) != Aggregates::none)
        add_row(static_cast<int>(i), couplings, aggregates);
      else
        p.end_row();
  }

  Pattern p;
  std::vector<Role> roles;

private:
  void add_row(int i, const Couplings &couplings, const Aggregates &aggregates) {
    const PatternView a = couplings.a.view();
    const auto is_kept = [&](int k) { return a.indices[k] == i || couplings.is_strong(i, k); };
    const auto is_inside = [&](int j) { return aggregates.of(j) != Aggregates::none; };
    for (int k = a.starts[i]; k < a.starts[i + 1]; ++k)
      if (is_kept(k) && is_inside(a.indices[k]))
        p.indices.push_back(aggregates.of(a.indices[k]));
    p.end_row();
    for (int k = a.starts[i]; k < a.starts[i + 1]; ++k) {
      // A boundary value may have lost its row and kept its column.
      const int j = a.indices[k], mirror = is_inside(j) ? a.find(j, i) : -1;
      roles[k].mirror = mirror >= 0 ? mirror : k;
      if (is_kept(k))
        roles[k].target = is_inside(j) ? p.view().find(i, aggregates.of(j)) : outside_aggregates;
      else if (couplings.fields[j] == couplings.fields[i])
        roles[k].target = lumped;
    }
  }
};

} // namespace graft::detail
