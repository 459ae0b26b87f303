#include "api/sparse/preconditioners.hpp"

using namespace graft;

namespace {

// make(the matrix, its first GPU or none) gives the preconditioner.
template <class T, class Make>
SharedOperator<T> precondition(const PlacedOperator<T> &a, Make make) {
  if (!a.sparse)
    throw Error(GRAFT_INVALID_ARGUMENT, "a is not a sparse matrix");
  require_square("a", a.rows, a.columns);
  if (a.rows == 0)
    return start_operator<T>(0, 0, {});
  std::vector<int> gpus = a.placement.gpus;
  gpus.resize(gpus.empty() ? 0 : 1);
  try {
    return make(*a.sparse, std::move(gpus));
  } catch (const Error &error) {
    if (a.first_row == 0)
      throw;
    throw Error(error.status(), error.what(), " (this rank's row 0 is row ", a.first_row, ')');
  }
}

template <class Make>
graft_status precondition(const graft_operator *a, graft_operator **inverse, Make make) {
  return guard([&] {
    hand_over_together(ranks_behind(a), "inverse", inverse, [&] {
      return std::visit([&](const auto &held) { return graft_operator{precondition(*held, make)}; },
                        require("a", a).held);
    });
  });
}

template <class T>
SharedOperator<T> block_jacobi(const Bsr<T> &a, std::vector<int> gpus) {
  return sparse_on(std::move(gpus), invert_diagonal(a, thread_share()));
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
SharedOperator<T> incomplete_lu(const Bsr<T> &a, std::vector<int> gpus) {
  IncompleteLu<T> factors = factor_incompletely(a, thread_share());
  if (!gpus.empty() && device_setting() == DeviceSetting::automatic &&
      !gpu_is_faster::to_sweep(serial_steps(factors.lower, true) +
                                   serial_steps(factors.upper, false),
                               a.indices.size() * a.block_area(), a.rows))
    gpus.clear();
  const auto made = start_operator<T>(a.rows, a.columns, std::move(gpus));
  made->forward = makers_for<T>(made->placement).incomplete_lu(made->placement, std::move(factors));
  return made;
}

template <class T>
SharedOperator<T> multigrid(const Bsr<T> &a, std::vector<int> gpus) {
  const auto made = start_operator<T>(a.rows, a.columns, std::move(gpus));
  made->forward = makers_for<T>(made->placement).multigrid(made->placement, a);
  return made;
}

// The first rows are in the order of sparse::Preconditioner.
constexpr PreconditionerRow table[] = {
    {"multigrid", multigrid<double>},
    {"ilu0", incomplete_lu<double>},
    {"jacobi", block_jacobi<double>},
    {"none", nullptr},
};

} // namespace

const PreconditionerRow *graft::preconditioner_row(size_t index) {
  return index < std::size(table) ? &table[index] : nullptr;
}

const PreconditionerRow &graft::row_of(sparse::Preconditioner kind) {
  return table[static_cast<size_t>(kind)];
}

std::optional<graft_operator> graft::make_preconditioner(sparse::Preconditioner kind,
                                                         const graft_operator &a) {
  const auto make = row_of(kind).make;
  if (make == nullptr)
    return {};
  return graft_operator{precondition(*a.of_precision<double>("a"), make)};
}

graft_status graft_operator_block_jacobi(const graft_operator *a, graft_operator **inverse) {
  return precondition(a, inverse, [](const auto &matrix, std::vector<int> gpus) {
    return block_jacobi(matrix, std::move(gpus));
  });
}

graft_status graft_operator_ilu0(const graft_operator *a, graft_operator **inverse) {
  return precondition(a, inverse, [](const auto &matrix, std::vector<int> gpus) {
    return incomplete_lu(matrix, std::move(gpus));
  });
}

graft_status graft_operator_multigrid(const graft_operator *a, graft_operator **inverse) {
  return precondition(a, inverse, [](const auto &matrix, std::vector<int> gpus) {
    return multigrid(matrix, std::move(gpus));
  });
}
