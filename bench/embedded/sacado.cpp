// Each kind of Dual beside Sacado's, in one thread and with the same instruction set.
#include "diffusion/element.hpp"
#include "parts.hpp"

#ifdef WITH_SACADO
#include <Sacado_ConfigDefs.h>
// Its adapters for Teuchos and Kokkos would bring MPI and libraries to link.
#undef HAVE_SACADO_TEUCHOSCOMM
#undef HAVE_SACADO_TEUCHOSCORE
#undef HAVE_SACADO_TEUCHOSKOKKOSCOMM
#undef HAVE_SACADO_KOKKOSCORE
#undef HAVE_SACADO_KOKKOSCONTAINERS
#undef HAVE_SACADO_VIEW_SPEC
#undef HAVE_SACADO_TEUCHOSNUMERICS

#include <Sacado_Fad_DFad.hpp>
#include <Sacado_Fad_SFad.hpp>
#include <Sacado_Fad_SLFad.hpp>

namespace bench {
namespace {

using diffusion::corners;
using graft::Dual;

constexpr int most_derivatives = 64;

// A work turns some of these inputs into eight results.
template <class T>
struct Operands {
  diffusion::Nodal<T> u;
  T x[corners + 9], y[corners];
};

struct Element {
  static constexpr const char *name = "elements of the diffusion example";
  static constexpr int repeats = 100, per_call = 1;

  std::array<diffusion::Point, diffusion::gauss_points> rule = diffusion::gauss_rule();
  diffusion::Cell cell{
      rule.data(),
      {{0, 1, 0, 1, 0, 1, 0, 1.2}, {0, 0, 1, 1, 0, 0, 1, 1}, {0, 0, 0, 0, 1, 1, 1, 1}},
      {}};
  diffusion::Nodal<double> kappa{1, 2, 3, 4, 5, 6, 7, 8};
  diffusion::Equation equation{{0.3, 0.2, 0.1}, 1.5};

  template <class T>
  void operator()(Operands<T> &operands) const {
    for (T &row : operands.y)
      row = 0.0;
    equation.add_residual(cell, operands.u, kappa, operands.y);
  }
};

struct Rational {
  static constexpr const char *name = "rational expressions of 17 operations";
  static constexpr int repeats = 250, per_call = corners;

  template <class T>
  void operator()(Operands<T> &operands) const {
    const T *x = operands.x;
    for (T *y = operands.y; y < operands.y + corners; ++x, ++y)
      *y = (x[0] * x[1] + x[2] * x[3] - x[4] / x[5]) * (x[6] + 2.0 * x[7]) / (1.0 + x[8] * x[9]) +
           x[0] * x[2] * x[4] * x[6] * x[8];
  }
};

struct Transcendental {
  static constexpr const char *name = "expressions of 15 operations with sin, exp and sqrt";
  static constexpr int repeats = 125, per_call = corners;

  template <class T>
  void operator()(Operands<T> &operands) const {
    const T *x = operands.x;
    for (T *y = operands.y; y < operands.y + corners; ++x, ++y)
      *y = sin(x[0] * x[1]) * exp(x[2] - x[3]) +
           sqrt(x[4] * x[4] + x[5] * x[5]) / (1.0 + x[6] * x[7]) - x[8] * x[9];
  }
};

double seed(int input, int direction) { return std::cos(input + 0.3 * direction); }

template <class T>
T input(int k, int n) {
  if constexpr (graft::scalars::is_dual<T>) {
    return T::with_derivatives(1 + 0.1 * k, n, [&](int i) { return seed(k, i); });
  } else {
    T x(n, 1 + 0.1 * k);
    for (int i = 0; i < n; ++i)
      x.fastAccessDx(i) = seed(k, i);
    return x;
  }
}

template <class T, class Work>
struct Runner {
  alignas(64) Operands<T> operands;
  Work work;

  explicit Runner(int n) {
    for (int k = 0; k < corners + 9; ++k)
      operands.x[k] = operands.u.at[k % corners] = input<T>(k, n);
  }

  __attribute__((noinline)) void run() {
    graft::detail::run_vectorised([this] {
      for (int repeat = 0; repeat < Work::repeats; ++repeat) {
        work(operands);
        asm volatile("" : : "r"(this) : "memory");
      }
    });
  }
};

// Appends the seconds of ours and of theirs, for one item of work.
template <class Work, class Ours, class Theirs>
void compare(int n, std::vector<double> &seconds) {
  const auto ours = std::make_unique<Runner<Ours, Work>>(n);
  const auto theirs = std::make_unique<Runner<Theirs, Work>>(n);
  for (const double time : interleaved_seconds(51, {[&] { ours->run(); }, [&] { theirs->run(); }}))
    seconds.push_back(1000 * time / (Work::repeats * Work::per_call));
  for (int k = 0; k < corners; ++k)
    for (int i = 0; i < n; ++i)
      require(std::fabs(ours->operands.y[k].derivative(i) - theirs->operands.y[k].dx(i)) < 1e-11,
              "a derivative");
}

template <class Work, int N>
void time_row(const Table &table) {
  using namespace Sacado::Fad;
  std::vector<double> s;
  compare<Work, Dual<double, N>, SFad<double, N>>(N, s);
  compare<Work, Dual<double, graft::up_to(most_derivatives)>, SLFad<double, most_derivatives>>(N,
                                                                                               s);
  compare<Work, Dual<double, graft::dynamic>, DFad<double>>(N, s);
  table.row(N, s, {s[1] / s[0], s[3] / s[2], s[5] / s[4]});
}

template <class Work>
void time_work() {
  const Table table(Work::name,
                    std::string("Microseconds for 1,000 ") + Work::name +
                        ", with n derivatives. Target: each ratio >= 1",
                    {"fixed", "SFad", "up_to(64)", "SLFad", "dynamic", "DFad"},
                    {"SFad/ours", "SLFad/ours", "DFad/ours"});
  time_row<Work, 4>(table);
  time_row<Work, 8>(table);
  time_row<Work, 16>(table);
  time_row<Work, 32>(table);
  time_row<Work, 64>(table);
}

} // namespace

void time_against_sacado() {
  introduce("Dual and Sacado");
  time_work<Element>();
  time_work<Rational>();
  time_work<Transcendental>();
}

} // namespace bench
#else
void bench::time_against_sacado() { std::puts("\n== Dual and Sacado: skipped without Sacado"); }
#endif
