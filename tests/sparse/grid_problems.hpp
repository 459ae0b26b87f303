// -div(kappa grad u) + drift du/dx on the unit cube, for tests and benchmarks.
#pragma once

#include <graft/krylov_system.hpp>
#include <graft/multigrid.hpp>

#include <array>
#include <cmath>
#include <functional>

namespace test {

using Point = std::array<double, 3>;

// A different field for each sample, which varies by a factor of about 20.
inline std::function<double(Point)> smooth_field(int sample) {
  return [phase = 0.7 * sample](Point x) {
    return std::exp(std::sin(5 * x[0] + phase) * std::cos(4 * x[1] - 2 * phase) +
                    0.5 * std::sin(7 * x[2] + 3 * phase));
  };
}

struct Medium {
  std::function<double(Point)> kappa = smooth_field(0);
  Point anisotropy{1, 1, 1};
  double drift = 0;
};

inline double relative_difference(const std::vector<double> &x,
                                  const std::vector<double> &expected) {
  double error = 0, size = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    error += (x[i] - expected[i]) * (x[i] - expected[i]);
    size += expected[i] * expected[i];
  }
  return std::sqrt(error / size);
}

// The nodes of side^3 cells. Those on the boundary have rows of the identity, unless it is
// insulated. Lumping the one-dimensional masses turns trilinear elements into seven points.
class Grid {
public:
  enum Stencil { seven_point, trilinear };

  Grid(int side, Stencil stencil, bool is_insulated = false)
      : side_(side), stencil_(stencil), is_insulated_(is_insulated) {
    for (int i = 0; i < static_cast<int>(size()); ++i) {
      for (int near = 0; near < 27; ++near) {
        const Node from = node(i), step{near % 3 - 1, near / 3 % 3 - 1, near / 9 - 1},
                   to{from[0] + step[0], from[1] + step[1], from[2] + step[2]};
        if (lies_within(to, 0) &&
            (stencil == trilinear || std::abs(step[0]) + std::abs(step[1]) + std::abs(step[2]) < 2))
          pattern.indices.push_back(number(to));
      }
      pattern.end_row();
    }
    pattern.columns = size();
  }

  std::size_t size() const { return std::size_t{1} * (side_ + 1) * (side_ + 1) * (side_ + 1); }
  bool is_fixed(int i) const { return !is_insulated_ && !lies_within(node(i), 1); }

  std::vector<double> values(const Medium &medium) const {
    const std::array<double, 64> diffusion = element(medium.anisotropy, 0),
                                 advection = element({}, medium.drift);
    std::vector<double> a(pattern.indices.size());
    for (int cell = 0; cell < side_ * side_ * side_; ++cell) {
      const Node low{cell % side_, cell / side_ % side_, cell / side_ / side_};
      const double kappa =
          medium.kappa({(low[0] + 0.5) / side_, (low[1] + 0.5) / side_, (low[2] + 0.5) / side_});
      std::array<int, 8> corners{};
      std::array<bool, 8> is_free{};
      for (int c = 0; c < 8; ++c) {
        corners[c] = number({low[0] + c % 2, low[1] + c / 2 % 2, low[2] + c / 4});
        is_free[c] = !is_fixed(corners[c]);
      }
      for (int e = 0; e < 64; ++e)
        if (const double term = kappa * diffusion[e] + advection[e];
            is_free[e / 8] && is_free[e % 8])
          if (const int k = pattern.view().find(corners[e / 8], corners[e % 8]); k >= 0)
            a[k] += term;
    }
    for (int i = 0; i < static_cast<int>(size()); ++i)
      if (is_fixed(i))
        a[pattern.view().find(i, i)] = 1;
    return a;
  }

  // Of a source that is 1 everywhere.
  std::vector<double> load() const {
    std::vector<double> b(size());
    for (std::size_t i = 0; i < size(); ++i)
      b[i] = is_fixed(static_cast<int>(i)) ? 0 : std::pow(side_, -3);
    return b;
  }

  // |b - A x| / |b|
  double residual(const std::vector<double> &a, const std::vector<double> &b,
                  const std::vector<double> &x) const {
    std::vector<double> product(size());
    for (std::size_t i = 0; i < size(); ++i)
      for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k)
        product[i] += a[k] * x[pattern.indices[k]];
    return relative_difference(product, b);
  }

  graft::detail::Pattern pattern;

private:
  using Node = std::array<int, 3>;

  Node node(int i) const {
    return {i % (side_ + 1), i / (side_ + 1) % (side_ + 1), i / (side_ + 1) / (side_ + 1)};
  }
  int number(Node at) const { return at[0] + (side_ + 1) * (at[1] + (side_ + 1) * at[2]); }
  bool lies_within(Node at, int margin) const {
    return std::all_of(at.begin(), at.end(),
                       [&](int x) { return x >= margin && x <= side_ - margin; });
  }

  // Products of one-dimensional stiffness, slope and mass.
  std::array<double, 64> element(Point kappa, double drift) const {
    const double h = 1.0 / side_, shared_mass = stencil_ == trilinear ? h / 6 : 0;
    std::array<double, 64> matrix{};
    for (int e = 0; e < 64; ++e)
      for (int axis = 0; axis < 3; ++axis) {
        const auto is_level = [&](int along) { return ((e / 8 ^ e % 8) >> along % 3 & 1) == 0; };
        const auto mass = [&](int along) {
          return is_level(along) ? h / 2 - shared_mass : shared_mass;
        };
        const double slope = axis == 0 ? drift * (e % 2 - 0.5) : 0;
        matrix[e] +=
            (kappa[axis] * (is_level(axis) ? 1 : -1) / h + slope) * mass(axis + 1) * mass(axis + 2);
      }
    return matrix;
  }

  int side_;
  Stencil stencil_;
  bool is_insulated_;
};

// A x = b on an executor. values_of(lane) gives each lane's matrix, and all have the same b.
template <class Exec, class Scalar>
struct GridSystem {
  using Real = typename graft::LanesOf<Scalar>::Real;
  using ValuesOf = std::function<std::vector<double>(int lane)>;

  GridSystem(Exec &exec, const Grid &grid, const std::vector<double> &right,
             const ValuesOf &values_of)
      : exec(exec), size(grid.size()), a(exec, size, grid.pattern.starts, grid.pattern.indices) {
    write([&](int /*lane*/) { return right; }, graft::as_row(b.reserve(size), size));
    x.reserve(size);
    assign(values_of);
  }

  void assign(const ValuesOf &values_of) {
    write(values_of, graft::as_row(a.view().values, a.view().entries));
  }

  void clear_guess() {
    const auto guess = graft::detail::lanes_of(x.data()).data;
    exec.for_each(size * graft::LanesOf<Scalar>::count,
                  [=] GRAFT_HOST_DEVICE(std::size_t k) { guess[k] = 0; });
  }

  graft::KrylovSystem<Scalar> start(graft::Multigrid<Exec, Scalar> &multigrid) {
    clear_guess();
    return {[this](const Scalar *in, Scalar *out) { a.multiply(in, out); }, b.data(), x.data(),
            [&](const Scalar *in, Scalar *out) { multigrid.apply(in, out); }};
  }

  std::vector<double> solution(int lane) const {
    std::vector<double> result;
    for (const Scalar &entry : graft::detail::download(exec, x.data(), size))
      result.push_back(graft::detail::lane_of(entry, lane));
    return result;
  }

  void write(const ValuesOf &values_of, graft::MatrixView<Scalar> to) {
    std::array<std::vector<double>, graft::LanesOf<Scalar>::count> lanes;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane)
      lanes[lane] = values_of(static_cast<int>(lane));
    std::vector<Scalar> all(to.columns);
    for (std::size_t k = 0; k < all.size(); ++k)
      for (std::size_t lane = 0; lane < lanes.size(); ++lane)
        graft::detail::lane_of(all[k], lane) = static_cast<Real>(lanes[lane][k]);
    exec.copy(graft::as_row(all.data(), all.size()), to);
    exec.synchronize();
  }

  Exec &exec;
  std::size_t size;
  graft::SparseMatrix<Exec, Scalar> a;
  graft::Buffer<Exec, Scalar> b, x;
};

} // namespace test
