#include "api/sparse/placed_backend.hpp"

#include "api/dense/routing.hpp"
#include "api/sparse/sparse_arguments.hpp"

namespace graft {
namespace {

// A as its multigrid holds it.
class MatrixOfMultigrid final : public Operator<double> {
public:
  explicit MatrixOfMultigrid(std::shared_ptr<MultigridOperator<double>> multigrid)
      : multigrid_(std::move(multigrid)) {}

  void multiply(const VectorProduct<double> &product, Where where) override {
    multigrid_->multiply_by_matrix(product, where);
  }

private:
  std::shared_ptr<MultigridOperator<double>> multigrid_;
};

// From a sample that is small beside one solve.
int guess_block_size(const Bsr<double> &a) {
  return detect_block_size(a.rows_view(), std::clamp<size_t>(a.indices.size() / 500, 3000, 100000));
}

} // namespace

bool PlacedBackend::is_whole() const {
  return options_.ranks.size() == 1 && !options_.settings.has_schedule;
}

void PlacedBackend::place() {
  if (placed_)
    return;
  const Ranks &ranks = options_.ranks;
  const sparse::Settings &settings = options_.settings;
  graft_product_options blocks;
  blocks.block_size = settings.node_size > 0 ? settings.node_size : settings.block_size;
  const CsrView<double> a = (renumbered_ ? *renumbered_->matrix : matrix()).rows_view();
  OperatorHandle made;
  ranks.together([&] {
    if (!is_whole())
      made = operator_from_root(ranks, a.rows, a.starts, a.indices, a.values, &blocks);
    else if (const int block = blocks.block_size > 0 ? blocks.block_size : guess_block_size(*a_);
             block > 1)
      made.reset(new graft_operator{place_sparse(to_bsr(a, block, thread_share()), &blocks)});
    else
      made.reset(new graft_operator{place_sparse<double>(a_, &blocks)});
    if (settings.has_schedule)
      load_schedule(*made, options_.schedule.c_str());
    rows_ = ranks.communicator().gather(graft_operator_rows(made.get()));
  });
  placed_ = std::move(made);
}

void PlacedBackend::solve_dense(const System &system) { solve_from_host(system); }

double PlacedBackend::iteration_speed() const {
  constexpr double of_gpu = 50;
  const size_t ranks = options_.ranks.size(), entries = a_->indices.size() / ranks;
  const bool is_on_gpu = entries > 1'000'000 && !choose_gpus(nullptr, true).empty();
  return static_cast<double>(ranks) * (is_on_gpu ? of_gpu : 1);
}

void PlacedBackend::forget_set_up() {
  matrix();
  prepared_.reset();
  krylov_.reset();
  multigrid_.reset();
  renumbered_.reset();
  if (std::exchange(is_placed_renumbered_, false))
    placed_.reset();
}

NearNull PlacedBackend::own_near_null() const {
  const Communicator &ranks = options_.ranks.communicator();
  const NearNull &all = options_.near_null;
  NearNull own{options_.settings.node_size, ranks.roots(all.count)};
  own.vectors.resize(rows_[ranks.rank()] * own.count);
  if (own.count > 0)
    ranks.deal({all.vectors.data(), rows(), own.count},
               {std::accumulate(rows_.begin(), rows_.end(), size_t{0})},
               {own.vectors.data(), rows_[ranks.rank()], own.count}, rows_);
  return own;
}

// Aggregates stay within a rank, so neighbours must mostly share one.
void PlacedBackend::renumber_for_ranks() {
  const sparse::Settings &settings = options_.settings;
  is_placed_renumbered_ = sparse::from_root(options_.ranks.communicator(), [&] {
    if (!settings.has_schedule && settings.node_size == 0 && settings.block_size <= 1 &&
        is_badly_cut(*a_, options_.ranks.size()) && guess_block_size(*a_) == 1)
      renumbered_ = std::make_unique<Renumbered>(*a_, thread_share());
    return renumbered_ != nullptr;
  });
  if (is_placed_renumbered_)
    placed_.reset();
}

// A needs no format of its own for so few products.
void PlacedBackend::set_up_whole_multigrid(graft_krylov_method method) {
  const auto a = start_operator<double>(
      rows(), rows(), choose_gpus(nullptr, gpu_is_faster::to_keep(a_->indices.size())));
  a->sparse = renumbered_ ? renumbered_->matrix : a_;
  if (!multigrid_) {
    NearNull fields{options_.settings.block_size};
    const bool has_vectors = options_.near_null.count > 0;
    if (!has_vectors && fields.fields == 0)
      fields.fields = guess_block_size(*a_);
    if (!has_vectors && fields.fields == 1 && a->placement.gpus.empty() && is_scattered(*a_)) {
      renumbered_ = std::make_unique<Renumbered>(*a_, thread_share());
      a->sparse = renumbered_->matrix;
    }
    try {
      multigrid_ = row_of(sparse::Preconditioner::multigrid)
                       .make(*a, has_vectors ? options_.near_null : fields);
    } catch (const Error &error) {
      // The row that it names is not the caller's.
      if (std::exchange(renumbered_, {}) && error.status() == GRAFT_SINGULAR)
        throw Error(GRAFT_SINGULAR, "multigrid finds a zero on the diagonal");
      throw;
    }
    fresh_iterations_ = 0;
    have_aggregates_aged_ = false;
  }
  a->placement = multigrid_->placement;
  a->forward = std::make_shared<MatrixOfMultigrid>(multigrid_->multigrid);
  krylov_.reset(new graft_krylov{method, {a}, graft_operator{multigrid_}});
}

void PlacedBackend::set_up(const sparse::Attempt &attempt) {
  if (prepared_ && prepared_->is_like(attempt))
    return;
  const graft_krylov_method method = attempt.method == sparse::Method::cg ? GRAFT_CG : GRAFT_GMRES;
  prepared_.reset();
  krylov_.reset();
  if (is_whole() && attempt.preconditioner == sparse::Preconditioner::multigrid) {
    placed_.reset();
    set_up_whole_multigrid(method);
  } else {
    forget_set_up();
    if (attempt.preconditioner == sparse::Preconditioner::multigrid)
      renumber_for_ranks();
    place();
    options_.ranks.together([&] {
      std::optional<graft_operator> inverse;
      if (const auto make = row_of(attempt.preconditioner).make)
        inverse = {make(*placed_->of_precision<double>("a"), own_near_null())};
      krylov_.reset(new graft_krylov{method, *placed_, inverse});
    });
  }
  krylov_->restart = options_.settings.restart;
  prepared_ = attempt;
}

KrylovReport PlacedBackend::iterate_own(ConstMatrix b, Matrix x) {
  const gsl_vector right{b.rows, b.stride, const_cast<double *>(b.data), nullptr, 0};
  gsl_vector left{x.rows, x.stride, x.data, nullptr, 0};
  share_steps(thread_share(), x.rows, x.rows, [&](size_t first, size_t last) {
    for (size_t i = first; i < last; ++i)
      x(i, 0) = 0;
  });
  const graft_status status = graft_krylov_solve(krylov_.get(), &right, &left);
  if (status != krylov_->last.status || status == GRAFT_NOT_FINITE)
    throw Error(status, graft_last_error());
  return krylov_->last;
}

KrylovReport PlacedBackend::iterate_renumbered(ConstMatrix b, Matrix x) {
  const size_t n = b.rows;
  const HostArray<int> &order = renumbered_->order;
  HostArray<double> right(n), left(n);
  share_steps(thread_share(), n, 4 * n, [&](size_t first, size_t last) {
    for (size_t i = first; i < last; ++i)
      right[i] = b(order[i], 0);
  });
  const KrylovReport report = iterate_all(as_column(right.data(), n), as_column(left.data(), n));
  share_steps(thread_share(), n, 4 * n, [&](size_t first, size_t last) {
    for (size_t i = first; i < last; ++i)
      x(order[i], 0) = left[i];
  });
  return report;
}

KrylovReport PlacedBackend::iterate(ConstMatrix b, Matrix x, KrylovLimits limits) {
  krylov_->limits = limits;
  const KrylovReport report = renumbered_ ? iterate_renumbered(b, x) : iterate_all(b, x);
  fresh_iterations_ = fresh_iterations_ > 0 ? fresh_iterations_ : report.iterations;
  have_aggregates_aged_ = report.iterations > 2 * fresh_iterations_ + 5;
  return report;
}

KrylovReport PlacedBackend::iterate_all(ConstMatrix b, Matrix x) {
  if (is_whole())
    return iterate_own(b, x);
  const Communicator &ranks = options_.ranks.communicator();
  const size_t own = rows_[ranks.rank()];
  std::vector<size_t> all;
  std::vector<double> whole, own_b, own_x;
  ranks.together([&] {
    Cpu cpu;
    all = {std::accumulate(rows_.begin(), rows_.end(), size_t{0})};
    whole = to_host(cpu, b);
    own_b = own_x = std::vector<double>(own);
    ranks.deal(as_column(whole.data(), b.rows), all, as_column(own_b.data(), own), rows_);
  });
  // Outside together(): a rank whose GPU fails leaves the iteration alone, and must not wait for
  // the others.
  const KrylovReport report =
      iterate_own(as_column(own_b.data(), own), as_column(own_x.data(), own));
  ranks.together([&] {
    ranks.deal(as_column(own_x.data(), own), rows_, as_column(whole.data(), b.rows), all);
    Cpu().copy(as_column(whole.data(), b.rows), x);
  });
  return report;
}

} // namespace graft
