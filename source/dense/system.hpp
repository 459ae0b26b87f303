// What the dense solvers are asked for.
#pragma once

#include "core/place.hpp"

#include <graft/error.hpp>
#include <graft/view.hpp>

#include <cstddef>

namespace graft {

using std::size_t;

// a x = b, with one right-hand side per column. Without a b, x is the inverse.
struct System {
  ConstMatrix a, b;
  Matrix x;

  GRAFT_HOST_DEVICE size_t size() const { return a.rows; }
  GRAFT_HOST_DEVICE bool is_inverse() const { return b.data == nullptr; }
};

// Inverses, or systems with one right-hand side each.
struct Batch {
  size_t count = 0;
  System first;                  // members of one size follow it in memory
  const System *table = nullptr; // or else, all members

  GRAFT_HOST_DEVICE System operator[](size_t k) const {
    if (table != nullptr)
      return table[k];
    System member = first;
    member.a.data += k * first.a.rows * first.a.stride;
    member.b.data += k * first.b.rows * first.b.stride;
    member.x.data += k * first.x.rows * first.x.stride;
    return member;
  }
};

// The status of a member that is yet to be solved, or that a fast path has passed on.
constexpr graft_status undecided = GRAFT_INCOMPLETE;

GRAFT_HOST_DEVICE inline bool has_result(graft_status status) {
  return status == GRAFT_SUCCESS || status == GRAFT_RELATIVE_RESIDUAL ||
         status == GRAFT_ABSOLUTE_RESIDUAL || status == GRAFT_INACCURATE;
}

// Returns what is wrong with the member itself. Any other failure ends the batch.
template <class Solve>
graft_status status_of_member(Solve solve) {
  try {
    solve();
    return GRAFT_SUCCESS;
  } catch (const Error &error) {
    const graft_status status = error.status();
    if (!has_result(status) && status != GRAFT_SINGULAR && status != GRAFT_NOT_FINITE)
      throw;
    return status;
  }
}

constexpr size_t round_up(size_t size, size_t multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

// Whole cache lines, and an odd number of them, so that a column spreads over the cache's sets.
constexpr size_t padded_stride(size_t columns) { return round_up(columns, 8) | 8; }

} // namespace graft
