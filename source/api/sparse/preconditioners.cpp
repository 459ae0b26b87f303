#include "api/sparse/preconditioners.hpp"

#include "api/sparse/factors_operator.hpp"

using namespace graft;

namespace {

// make(a's first GPU or none) gives the preconditioner.
template <class T, class Make>
SharedOperator<T> precondition(const PlacedOperator<T> &a, Make make) {
  if (!a.sparse)
    throw Error(GRAFT_INVALID_ARGUMENT, "a is not a sparse matrix");
  require_square("a", a.rows, a.columns);
  std::vector<int> gpus = a.placement.gpus;
  gpus.resize(gpus.empty() ? 0 : 1);
  return make(std::move(gpus));
}

// For one that sees only the rank's own rows and columns.
template <class T, class Make>
SharedOperator<T> precondition_locally(const PlacedOperator<T> &a, Make make) {
  return precondition(a, [&](const std::vector<int> &gpus) -> SharedOperator<T> {
    try {
      return a.rows > 0 ? make(gpus) : start_operator<T>(0, 0, {});
    } catch (const Error &error) {
      if (a.first_row == 0)
        throw;
      throw Error(error.status(), error.what(), " (this rank's row 0 is row ", a.first_row, ')');
    }
  });
}

template <class T>
SharedOperator<T> block_jacobi(const PlacedOperator<T> &a, const NearNull & /*near_null*/) {
  return precondition_locally(a, [&](std::vector<int> gpus) {
    return sparse_on<T>(std::move(gpus),
                        std::make_shared<Bsr<T>>(invert_diagonal(*a.sparse, thread_share())));
  });
}

// Those of a GPU's solve that follow one another: the levels, and a warp's along the longest row.
template <class T>
size_t serial_steps(const Bsr<T> &triangle, bool is_lower) {
  const std::vector<int> levels = levels_of(triangle, is_lower);
  std::int64_t longest = 0;
  for (size_t row = 0; row < levels.size(); ++row)
    longest = std::max(longest, triangle.starts[row + 1] - triangle.starts[row]);
  return *std::max_element(levels.begin(), levels.end()) * (triangle.block_area() / 128 + 1) +
         longest * triangle.block_area() / 128;
}

template <class T>
SharedOperator<T> incomplete_lu(const PlacedOperator<T> &a, const NearNull & /*near_null*/) {
  return precondition_locally(a, [&](std::vector<int> gpus) -> SharedOperator<T> {
    IncompleteLu<T> factors = factor_incompletely(*a.sparse, thread_share());
    if (!gpus.empty() && device_setting() == DeviceSetting::automatic &&
        !gpu_is_faster::to_sweep(serial_steps(factors.lower, true) +
                                     serial_steps(factors.upper, false),
                                 a.sparse->indices.size() * a.sparse->block_area(), a.rows))
      gpus.clear();
    const auto made = start_operator<T>(a.rows, a.columns, std::move(gpus));
    made->forward =
        makers_for<T>(made->placement).incomplete_lu(made->placement, std::move(factors));
    return made;
  });
}

template <class T>
SharedOperator<T> complete_lu(const PlacedOperator<T> &a, const NearNull & /*near_null*/) {
  return precondition_locally(
      a, [&](const std::vector<int> & /*gpus*/) { return factors_of(*a.sparse); });
}

template <class T>
SharedOperator<T> multigrid(const PlacedOperator<T> &a, const NearNull &near_null) {
  return precondition(a, [&](std::vector<int> gpus) {
    auto made = start_operator<T>(a.rows, a.columns, std::move(gpus));
    MultigridInput<T> input{a.sparse, {a.ranks, a.remote_rows.get(), a.remote_values.data()}, {}};
    if (a.sparse->block > 1)
      input.a = std::make_shared<Bsr<T>>(unblock<T>(*a.sparse, thread_share()));
    // Each rank has found its own size of blocks.
    const Communicator &ranks = a.ranks.communicator();
    const int own = near_null.fields > 0 ? near_null.fields : a.sparse->block;
    input.options.fields = static_cast<int>(ranks.max(own));
    if (near_null.count == 0 && ranks.max(a.rows > 0 && own != input.options.fields ? 1 : 0) != 0)
      input.options.fields = 1;
    const auto count = static_cast<size_t>(ranks.max(static_cast<double>(near_null.count)));
    if (a.rows > 0 && count != near_null.count)
      throw Error(GRAFT_SHAPE_MISMATCH, "it has ", near_null.count,
                  " near-null vectors, and another rank ", count);
    input.options.near_null = {near_null.vectors.data(),
                               count > 0 ? near_null.vectors.size() / count : 0, count};
    made->multigrid = makers_for<T>(made->placement).multigrid(made->placement, input);
    made->forward = made->multigrid;
    made->source = a.sparse;
    made->ranks = a.ranks;
    return made;
  });
}

// The first rows are in the order of sparse::Preconditioner.
constexpr PreconditionerRow table[] = {
    {"multigrid", multigrid<double>},
    {"ilu0", incomplete_lu<double>},
    {"jacobi", block_jacobi<double>},
    {"none", nullptr},
};

// make(a of either precision) gives the preconditioner.
template <class Make>
graft_status make_inverse(const graft_operator *a, graft_operator **inverse, Make make) {
  return guard([&] {
    hand_over_together(ranks_behind(a), "inverse", inverse, [&] {
      return std::visit([&](const auto &held) { return graft_operator{make(*held)}; },
                        require("a", a).held);
    });
  });
}

} // namespace

NearNull NearNull::given(size_t unknowns_per_node, const gsl_matrix *vectors) {
  Cpu cpu;
  const ConstMatrix view = finite_view("vectors", view_of("vectors", vectors));
  return {static_cast<int>(checked_count("the number of unknowns of a node", unknowns_per_node, 1,
                                         largest_block_size)),
          checked_count("the number of vectors", view.columns, 1, MultigridOptions::most_vectors),
          to_host(cpu, view)};
}

NearNull NearNull::of_rigid_body(const gsl_matrix *coordinates) {
  const ConstMatrix view = finite_view("coordinates", view_of("coordinates", coordinates));
  std::vector<double> modes = rigid_body_modes(view);
  return {static_cast<int>(view.columns), modes.size() / (view.rows * view.columns),
          std::move(modes)};
}

const PreconditionerRow *graft::preconditioner_row(size_t index) {
  return index < std::size(table) ? &table[index] : nullptr;
}

const PreconditionerRow &graft::row_of(sparse::Preconditioner kind) {
  return table[static_cast<size_t>(kind)];
}

graft_status graft_operator_block_jacobi(const graft_operator *a, graft_operator **inverse) {
  return make_inverse(a, inverse, [](const auto &held) { return block_jacobi(held, {}); });
}

graft_status graft_operator_ilu0(const graft_operator *a, graft_operator **inverse) {
  return make_inverse(a, inverse, [](const auto &held) { return incomplete_lu(held, {}); });
}

graft_status graft_operator_lu(const graft_operator *a, graft_operator **inverse) {
  return make_inverse(a, inverse, [](const auto &held) { return complete_lu(held, {}); });
}

graft_status graft_operator_multigrid(const graft_operator *a, graft_operator **inverse) {
  return make_inverse(a, inverse, [](const auto &held) { return multigrid(held, {}); });
}

graft_status graft_operator_multigrid_near_null(const graft_operator *a, size_t unknowns_per_node,
                                                const gsl_matrix *vectors,
                                                graft_operator **inverse) {
  return make_inverse(a, inverse, [&](const auto &held) {
    return multigrid(held,
                     held.rows > 0 ? NearNull::given(unknowns_per_node, vectors) : NearNull{});
  });
}

graft_status graft_operator_multigrid_coordinates(const graft_operator *a,
                                                  const gsl_matrix *coordinates,
                                                  graft_operator **inverse) {
  return make_inverse(a, inverse, [&](const auto &held) {
    return multigrid(held, held.rows > 0 ? NearNull::of_rigid_body(coordinates) : NearNull{});
  });
}
