// How the matrix of a sparse solver takes new values.
#include "api/sparse/placed_backend.hpp"

namespace graft {

const Bsr<double> &PlacedBackend::matrix() {
  if (is_host_behind_)
    multigrid_->multigrid->copy_values_to(a_->values.data());
  is_host_behind_ = false;
  return *a_;
}

void PlacedBackend::store_values(const double *values) {
  const ValueSources sum = order_.view();
  Bsr<double> &a = *a_;
  share_steps(thread_share(), a.rows, a.indices.size(), [&](size_t first, size_t last) {
    for (std::int64_t k = a.starts[first], end = a.starts[last]; k < end; ++k)
      if (const double value = sum(values, k); !std::isfinite(value)) {
        const size_t row =
            std::upper_bound(a.starts.begin(), a.starts.end(), k) - a.starts.begin() - 1;
        throw not_finite("the matrix", value, row * a.columns + a.indices[k], a.columns);
      }
  });
  share_steps(thread_share(), a.indices.size(), a.indices.size(), [&](size_t first, size_t last) {
    for (size_t k = first; k < last; ++k)
      a.values.data()[k] = sum(values, k);
  });
  is_host_behind_ = false;
}

void PlacedBackend::take_values(const double *values, Where where) {
  std::optional<graft_status> status; // of multigrid's update
  sparse::on_root(options_.ranks.communicator(), [&] {
    if (find_order_)
      order_ = find_order_(*a_);
    find_order_ = nullptr;
    const size_t count = order_.is_kept() ? a_->indices.size() : order_.sources.size();
    if (count > 0)
      require("values", values);
    if (where.place == MemorySpace::host)
      return store_values(values);
    require_reachable(multigrid_ ? multigrid_->placement : Placement{}, where);
    if (multigrid_ && !multigrid_->placement.gpus.empty())
      status = multigrid_->multigrid->update_from_device(values, order_, where.stream);
    if (status) {
      is_host_behind_ = true;
      return;
    }
    HostArray<double> copy(count);
    gpu_platform()->copy(as_row(reinterpret_cast<const char *>(values), count * sizeof(double)),
                         as_row(reinterpret_cast<char *>(copy.data()), count * sizeof(double)),
                         where.stream);
    store_values(copy.data());
  });
  placed_.reset();
  if (renumbered_ && multigrid_)
    renumbered_->take_values(*a_, thread_share());
  if (multigrid_ && !status && !have_aggregates_aged_)
    status = multigrid_->multigrid->update();
  if (status != GRAFT_SUCCESS || have_aggregates_aged_ || !multigrid_->multigrid->fits_values())
    forget_set_up();
  else if (krylov_)
    krylov_->has_same_matrix = false;
}

} // namespace graft
