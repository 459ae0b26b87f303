// A square sparse matrix whose rows are split over ranks, for the scalar types of
// <graft/sparse.hpp>. Vectors are split in the same way. All members of an ensemble travel in one
// message.
#pragma once

#include <graft/detail/exact.hpp>

GRAFT_REQUIRE_EXACT
GRAFT_BEGIN_EXACT

#include <graft/detail/krylov/rank_sums.hpp>
#include <graft/detail/sparse/halo_product.hpp>
#include <graft/krylov_system.hpp>

namespace graft {

// For a kernel to capture. values[k] is the entry in columns[k], as the constructor was given them.
template <class Scalar>
class DistributedValues {
public:
  DistributedValues(const int *places, Scalar *local, Scalar *remote)
      : places_(places), local_(local), remote_(remote) {}

  GRAFT_HOST_DEVICE Scalar &operator[](std::size_t k) const {
    return places_[k] >= 0 ? local_[places_[k]] : remote_[~places_[k]];
  }

private:
  const int *places_;
  Scalar *local_, *remote_;
};

// The executor must outlive it. All ranks make it, multiply, solve and tune together.
template <class Exec, class Scalar>
class DistributedMatrix {
public:
  // The ranks hold consecutive runs of rows in their order, and may have none. A rank's row i has
  // entries in columns[k], for starts[i] <= k < starts[i + 1]. Those count over the whole matrix,
  // and must ascend. The values start as zeros.
  DistributedMatrix(Exec &exec, const Ranks &ranks, const std::vector<int> &starts,
                    const std::vector<std::int64_t> &columns)
      : ranks_(ranks) {
    ranks.together([&] {
      detail::require_rows(starts, columns);
      const detail::Halo halo(ranks, starts.size() - 1, starts.data(), columns.data());
      parts_ = std::make_unique<Parts>(exec, ranks, halo);
    });
  }

  std::size_t rows() const { return parts_->product.rows; }
  std::int64_t first_row() const { return parts_->product.first_row; }

  // It stays valid as long as the matrix, even if that is moved.
  DistributedValues<Scalar> values() {
    return {parts_->places.data(), local().view().values, parts_->product.values.data()};
  }
  // The square block of the rank's own rows and columns, for a preconditioner on each rank.
  SparseMatrix<Exec, Scalar> &local() { return parts_->local; }

  // The rest of its rows, for Multigrid.
  detail::RemotePart<Scalar> remote() const {
    return {ranks_, &parts_->remote, parts_->product.values.data()};
  }

  // y = A x, for the rank's parts in the executor's memory. It is complete on return.
  void multiply(const Scalar *x, Scalar *y) { parts_->multiply(x, y); }

  // For Cg or Gmres of size rows(), with the same limits on all ranks. Either all ranks or none
  // must add a preconditioner, and it must not throw.
  KrylovSystem<Scalar> system(const Scalar *b, Scalar *x) {
    Parts *parts = parts_.get();
    return {[parts](const Scalar *from, Scalar *to) { parts->multiply(from, to); },
            b,
            x,
            {},
            [parts, ranks = ranks_](Scalar *sums, std::size_t count) {
              parts->sums.complete(parts->product.exec, ranks, sums, count);
            }};
  }

  // Over the product's schedules. The matrix must outlive it.
  tune::Search search() {
    return parts_->product.search(
        [&local = local()](const Scalar *x, Scalar *y) { local.multiply(x, y); });
  }
  void use(const tune::Schedule &schedule) { parts_->product.runner.use(schedule); }

private:
  struct Parts {
    Parts(Exec &exec, const Ranks &ranks, const detail::Halo &halo)
        : local(exec, halo.local.columns, halo.local.starts, halo.local.indices),
          product(exec, ranks, halo), remote(halo.remote) {
      detail::upload(exec, halo.places, places);
    }

    void multiply(const Scalar *x, Scalar *y) {
      product.multiply(
          {x, y, 1, [this] { local.multiply(product.operands.x, product.operands.y); }});
    }

    SparseMatrix<Exec, Scalar> local;
    detail::HaloProduct<Exec, Scalar> product;
    detail::RemoteRows remote;
    detail::RankSums<Exec, Scalar> sums;
    Buffer<Exec, int> places;
  };

  Ranks ranks_;
  std::unique_ptr<Parts> parts_;
};

} // namespace graft

GRAFT_END_EXACT
