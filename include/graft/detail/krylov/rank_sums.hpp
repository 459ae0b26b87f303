// Completes inner products across ranks, with one message for all of them and all their lanes.
#pragma once

#include <graft/buffer.hpp>
#include <graft/detail/sparse/host_lanes.hpp>
#include <graft/ranks.hpp>

namespace graft::detail {

template <class Exec, class Scalar>
class RankSums {
public:
  void complete(Exec &exec, const Ranks &ranks, Scalar *sums, std::size_t count) {
    if (ranks.size() == 1)
      return;
    using Real = typename LanesOf<Scalar>::Real;
    const auto there = as_row(lanes_of(sums).data, count * LanesOf<Scalar>::count),
               here = pinned_.matrix(1, there.columns);
    exec.copy(there, here);
    exec.synchronize();
    totals_.assign(here.data, here.data + here.columns);
    ranks.sum(totals_.data(), totals_.size());
    std::transform(totals_.begin(), totals_.end(), here.data,
                   [](double total) { return static_cast<Real>(total); });
    exec.copy(here, there);
  }

private:
  Buffer<typename Exec::Pinned, typename LanesOf<Scalar>::Real> pinned_;
  std::vector<double> totals_;
};

} // namespace graft::detail
