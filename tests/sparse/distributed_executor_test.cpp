// <graft/distributed.hpp> on ensembles, over ranks for which threads stand.
#include "sparse/grid_problems.hpp"
#include "support/thread_ranks.hpp"
#include "support/throws.hpp"

#include <graft/distributed.hpp>
#include <graft/ensemble.hpp>
#include <graft/krylov.hpp>

#include "support/executor.hpp"

using namespace graft;
using namespace test;

namespace {

constexpr int members = 4;
using Members = Ensemble<double, members>;
using Rank = std::shared_ptr<ThreadRank>;

// 729 nodes. Rank 1 has none, so ranks 0 and 2 are neighbours.
const Grid grid(8, Grid::trilinear);
constexpr std::array<int, 5> cuts{0, 200, 200, 500, 729};

std::vector<double> values_of(int member) { return grid.values({smooth_field(member)}); }

template <class Get>
std::vector<Members> interleaved(int first, int last, Get of_member) {
  std::vector<Members> all(last - first);
  for (int member = 0; member < members; ++member) {
    const std::vector<double> whole = of_member(member);
    for (int k = first; k < last; ++k)
      all[k - first][member] = whole[k];
  }
  return all;
}

DistributedMatrix<Exec, Members> own_rows(Exec &exec, const Rank &rank) {
  const std::vector<int> &all = grid.pattern.starts;
  const int first = cuts[rank->rank()], last = cuts[rank->rank() + 1];
  std::vector<int> starts;
  for (int row = first; row <= last; ++row)
    starts.push_back(all[row] - all[first]);
  const int *columns = grid.pattern.indices.data();
  DistributedMatrix<Exec, Members> a(exec, Ranks(rank), starts,
                                     {columns + all[first], columns + all[last]});
  Buffer<Exec, Members> staged;
  detail::upload(exec, interleaved(all[first], all[last], values_of), staged);
  const Members *from = staged.data();
  const DistributedValues<Members> to = a.values();
  exec.for_each(starts.back(), [=] GRAFT_HOST_DEVICE(size_t k) { to[k] = from[k]; });
  exec.synchronize();
  return a;
}

struct Part {
  std::vector<Members> x, product;
  KrylovReports<Members> reports;
  size_t messages, bytes; // of one product
};

Part solve_on(const Rank &rank) {
  Exec exec;
  DistributedMatrix<Exec, Members> a = own_rows(exec, rank);
  tune::Search search = a.search();
  search.set_method(tune::Search::random).set_iterations(6).run();
  a.use(search.schedule(5));

  const auto first = static_cast<int>(a.first_row()), last = first + static_cast<int>(a.rows());
  Buffer<Exec, Members> b, x;
  detail::upload(exec, interleaved(first, last, [](int) { return grid.load(); }), b);
  detail::upload(exec, std::vector<Members>(a.rows(), Members(0)), x);
  Multigrid<Exec, Members> multigrid(exec, a);
  multigrid.update();
  KrylovSystem<Members> system = a.system(b.data(), x.data());
  system.preconditioner = [&](const Members *from, Members *to) { multigrid.apply(from, to); };
  Part part{};
  part.reports = Cg<Exec, Members>(exec, a.rows()).solve(system, {1e-10});

  rank->messages_sent = rank->bytes_sent = 0;
  a.multiply(x.data(), b.data());
  part.messages = rank->messages_sent;
  part.bytes = rank->bytes_sent;
  part.x = detail::download(exec, x.data(), a.rows());
  part.product = detail::download(exec, b.data(), a.rows());
  return part;
}

START_TEST(cg_solves_each_member_with_one_message_for_all) {
  const std::vector<Part> parts = on_ranks(4, solve_on);
  for (int member = 0; member < members; ++member) {
    std::vector<double> x, product;
    for (const Part &part : parts) {
      ck_assert_int_eq(part.reports[member].status, GRAFT_SUCCESS);
      ck_assert_int_eq(part.reports[member].iterations, parts[0].reports[member].iterations);
      for (size_t i = 0; i < part.x.size(); ++i) {
        x.push_back(part.x[i][member]);
        product.push_back(part.product[i][member]);
      }
    }
    ck_assert_int_le(parts[0].reports[member].iterations, 10);
    ck_assert_double_le(grid.residual(values_of(member), grid.load(), x), 1e-10);
    ck_assert_double_le(relative_difference(product, grid.load()), 1e-10);
  }
  constexpr std::array<size_t, 4> neighbours{1, 0, 2, 1};
  for (size_t rank = 0; rank < 4; ++rank)
    ck_assert_uint_eq(parts[rank].messages, neighbours[rank]);
  ck_assert_uint_eq(parts[0].bytes, 91 * sizeof(Members)); // a plane, a line and a node
}
END_TEST

START_TEST(one_ranks_disorder_is_refused_by_all) {
  for (const std::string &message : on_ranks(2, [](const Rank &rank) {
         Exec exec;
         const std::vector<std::int64_t> columns{rank->is_root() ? 0 : 1, 1};
         return message_from([&] {
           DistributedMatrix<Exec, double>(exec, Ranks(rank), {0, 2}, columns);
         });
       }))
    ASSERT_CONTAINS(message, "rank 1: row 0 has column 1 after column 1");
}
END_TEST

const Registration
    group({"distributed-matrix",
           on_this_executor,
           {cg_solves_each_member_with_one_message_for_all, one_ranks_disorder_is_refused_by_all}});

} // namespace
