// The product of an ensemble's sparse matrix on one core, against Stokhos.
#include "parts.hpp"
#include "sparse/grid_problems.hpp"
#include "stokhos.hpp"

#include <graft/ensemble.hpp>

namespace bench {
namespace {

template <int S>
void compare(const Table &table, const graft::detail::Pattern &pattern) {
  using Scalar = graft::Ensemble<double, S>;
  const std::size_t n = pattern.rows();
  graft::Cpu cpu;
  graft::SparseMatrix<graft::Cpu, Scalar> a(cpu, n, pattern.starts, pattern.indices);
  graft::Buffer<graft::Cpu, Scalar> x, y;
  const auto scatter = [](Scalar *scalars, std::size_t size) {
    double *values = graft::detail::lanes_of(scalars).data;
    for (std::size_t k = 0; k < size * S; ++k)
      values[k] = static_cast<double>((k + 9) * (k + 9) * 0x9E3779B97F4A7C15 >> 11) * 0x1p-53 - 0.5;
    return values;
  };
  const double *values = scatter(a.view().values, pattern.indices.size()),
               *in = scatter(x.reserve(n), n), *ours = scatter(y.reserve(n), n);
  std::vector<PeerProduct> peers{stokhos_product<2>(S, pattern, values, in),
                                 stokhos_product<3>(S, pattern, values, in)};
  if (!peers[0].multiply)
    peers.clear();

  std::vector<std::function<void()>> calls{[&] { a.multiply(x.data(), y.data()); }};
  for (const PeerProduct &peer : peers)
    calls.push_back(peer.multiply);
  std::vector<double> seconds = interleaved_seconds(11, calls);
  for (const PeerProduct &peer : peers)
    require(test::relative_difference({ours, ours + n * S}, {peer.y, peer.y + n * S}) < 1e-14,
            "the product differs from Stokhos's");
  seconds.resize(3, none);
  table.row(S, {seconds[0] / S, seconds[1] / S, seconds[2] / S},
            {std::min(seconds[1], seconds[2]) / seconds[0]});
}

} // namespace

void time_against_stokhos() {
  introduce("Sparse products of ensembles on one core");
  for (const int side : {8, 32, 64}) {
    const test::Grid grid(side, test::Grid::trilinear);
    const std::string name = "27 points on " + std::to_string(side) + "^3 cells";
    const Table table(name, name + ", n lanes, in microseconds per lane",
                      {"Graft", "Stokhos -O2", "Stokhos -O3"}, {"gain"});
    compare<4>(table, grid.pattern);
    compare<8>(table, grid.pattern);
    compare<16>(table, grid.pattern);
    compare<32>(table, grid.pattern);
  }
}

} // namespace bench
