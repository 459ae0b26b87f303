// Linear operators and their solvers, with the executor hidden.
#pragma once

#include "dense/products/products.hpp"
#include "sparse/matrix/value_order.hpp"
#include "sparse/preconditioners/factors.hpp"

#include <graft/detail/sparse/halo.hpp>
#include <graft/krylov.h>
#include <graft/krylov_system.hpp>
#include <graft/multigrid_options.hpp>
#include <graft/operator.hpp>

#include <functional>
#include <memory>
#include <optional>

namespace graft {

template <class T>
class Operator {
public:
  virtual ~Operator() = default;

  // One on a GPU takes vectors in either place, and one on the CPU only host vectors.
  virtual void multiply(const VectorProduct<T> &product, Where where) = 0;
};

template <class T>
struct MultigridInput {
  SharedBsr<T> a;               // with blocks of 1
  detail::RemotePart<T> remote; // whose values are on the host
  MultigridOptions options;
};

// Its product is a V-cycle. The members after the first are for one process.
template <class T>
class MultigridOperator : public Operator<T> {
public:
  virtual bool is_near_inverse() const = 0;
  virtual bool fits_values() const = 0;
  virtual void multiply_by_matrix(const VectorProduct<T> &product, Where where) = 0;
  // Both keep the aggregates. The first follows a change to the values of the input.
  virtual graft_status update() = 0;
  // On a GPU, from its memory. It does nothing if a value is not finite.
  virtual std::optional<graft_status> update_from_device(const double *values,
                                                         const ValueOrder &order, void *stream) = 0;
  virtual void copy_values_to(T *host) = 0;
};

template <class T>
struct RankRows {
  const Ranks &ranks;
  const detail::Halo &halo;
  std::shared_ptr<const Bsr<T>> local;
  const std::vector<T> &remote;
};

// A product that throws has still played its part in the messages.
template <class T>
class DistributedOperator : public Operator<T> {
public:
  // Plays that part in place of a product, and sends NaN.
  virtual void abstain() = 0;
  virtual void with_graph(const GraphUser &user) = 0;
};

template <class T>
struct SolveRequest {
  using Apply = std::function<void(const VectorProduct<T> &, Where)>;

  Apply a, preconditioner;
  KrylovLimits limits;
  MatrixView<const T> b;
  MatrixView<T> x;
  Ranks ranks;
  bool has_same_matrix = false, is_preconditioner_near = false; // as in KrylovSystem
};

template <class T>
class KrylovSolver {
public:
  virtual ~KrylovSolver() = default;

  virtual KrylovReport solve(const SolveRequest<T> &request, Where where) = 0;
};

struct Placement {
  std::vector<int> gpus; // none for the CPU
  int threads;
  Launches launches;

  int first_gpu() const { return gpus.empty() ? -1 : gpus.front(); }
};

template <class T>
using Callback = std::function<void(const T *x, T *y, void *stream)>;

// Makes them for one executor. They have executors of their own.
template <class T>
struct OperatorMakers {
  using Made = std::shared_ptr<Operator<T>>;

  Made (*sparse)(const Placement &, std::shared_ptr<const Bsr<T>>);
  Made (*dense)(const Placement &, MatrixView<const T>, Stored);
  Made (*incomplete_lu)(const Placement &, IncompleteLu<T>);
  std::shared_ptr<MultigridOperator<T>> (*multigrid)(const Placement &, const MultigridInput<T> &);
  Made (*callback)(const Placement &, Callback<T>);
  std::unique_ptr<KrylovSolver<T>> (*solver)(const Placement &, graft_krylov_method, size_t size,
                                             int restart);
  std::shared_ptr<DistributedOperator<T>> (*distributed)(const Placement &, const RankRows<T> &);
};

template <class T>
const OperatorMakers<T> &cpu_operators();

} // namespace graft
