// BoomerAMG as the preconditioner of PCG or GMRES. Its defaults are what its manual advises: HMIS
// coarsening, extended+i interpolation with 4 weights a row, and l1 Gauss-Seidel down and up. The
// manual's thresholds for two and for three dimensions are both tried, each with and without a
// level of aggressive coarsening.
#include "peers.hpp"

#include <cstdio>

#ifdef WITH_HYPRE
#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

namespace bench {
namespace {

constexpr int most_iterations = 300;

struct Setup {
  bool is_cg;
  double threshold;
  int aggressive_levels;
  double tolerance = 1e-8;
};

// The system in hypre's objects, with x at 0.
struct Objects {
  explicit Objects(const System &system) : n(system.a.rows()), rows(n) {
    std::iota(rows.begin(), rows.end(), 0);
    std::vector<int> lengths(n), zeros(n);
    for (int i = 0; i < n; ++i)
      lengths[i] = system.a.starts[i + 1] - system.a.starts[i];
    HYPRE_IJMatrixCreate(MPI_COMM_SELF, 0, n - 1, 0, n - 1, &ij_a);
    HYPRE_IJMatrixSetObjectType(ij_a, HYPRE_PARCSR);
    HYPRE_IJMatrixSetDiagOffdSizes(ij_a, lengths.data(), zeros.data());
    HYPRE_IJMatrixInitialize(ij_a);
    HYPRE_IJMatrixSetValues(ij_a, n, lengths.data(), rows.data(), system.a.indices.data(),
                            system.a.values.data());
    HYPRE_IJMatrixAssemble(ij_a);
    HYPRE_IJMatrixGetObject(ij_a, reinterpret_cast<void **>(&a));
    make_vector(ij_b, b);
    make_vector(ij_x, x);
    HYPRE_IJVectorSetValues(ij_b, n, rows.data(), system.b.data());
    HYPRE_ParVectorSetConstantValues(x, 0);
  }
  Objects(const Objects &) = delete;
  Objects &operator=(const Objects &) = delete;
  ~Objects() {
    HYPRE_IJMatrixDestroy(ij_a);
    HYPRE_IJVectorDestroy(ij_b);
    HYPRE_IJVectorDestroy(ij_x);
  }

  void make_vector(HYPRE_IJVector &ij, HYPRE_ParVector &vector) const {
    HYPRE_IJVectorCreate(MPI_COMM_SELF, 0, n - 1, &ij);
    HYPRE_IJVectorSetObjectType(ij, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(ij);
    HYPRE_IJVectorAssemble(ij);
    HYPRE_IJVectorGetObject(ij, reinterpret_cast<void **>(&vector));
  }

  int n;
  std::vector<int> rows;
  HYPRE_IJMatrix ij_a{};
  HYPRE_IJVector ij_b{}, ij_x{};
  HYPRE_ParCSRMatrix a{};
  HYPRE_ParVector b{}, x{};
};

int pcg(const Objects &system, HYPRE_Solver amg, double tolerance) {
  HYPRE_Solver solver = nullptr;
  int iterations = 0;
  HYPRE_ParCSRPCGCreate(MPI_COMM_SELF, &solver);
  HYPRE_ParCSRPCGSetTol(solver, tolerance);
  HYPRE_ParCSRPCGSetTwoNorm(solver, 1);
  HYPRE_ParCSRPCGSetMaxIter(solver, most_iterations);
  HYPRE_ParCSRPCGSetPrecond(solver, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);
  if (HYPRE_ParCSRPCGSetup(solver, system.a, system.b, system.x) == 0)
    HYPRE_ParCSRPCGSolve(solver, system.a, system.b, system.x);
  HYPRE_ParCSRPCGGetNumIterations(solver, &iterations);
  HYPRE_ParCSRPCGDestroy(solver);
  return iterations;
}

int gmres(const Objects &system, HYPRE_Solver amg, double tolerance) {
  HYPRE_Solver solver = nullptr;
  int iterations = 0;
  HYPRE_ParCSRGMRESCreate(MPI_COMM_SELF, &solver);
  HYPRE_ParCSRGMRESSetTol(solver, tolerance);
  HYPRE_ParCSRGMRESSetKDim(solver, 30);
  HYPRE_ParCSRGMRESSetMaxIter(solver, most_iterations);
  HYPRE_ParCSRGMRESSetPrecond(solver, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);
  if (HYPRE_ParCSRGMRESSetup(solver, system.a, system.b, system.x) == 0)
    HYPRE_ParCSRGMRESSolve(solver, system.a, system.b, system.x);
  HYPRE_ParCSRGMRESGetNumIterations(solver, &iterations);
  HYPRE_ParCSRGMRESDestroy(solver);
  return iterations;
}

// HYPRE_GetError tells afterwards whether it met the tolerance.
std::string solve(const System &system, const Setup &setup, Values &x) {
  HYPRE_ClearAllErrors();
  const Objects objects(system);
  HYPRE_Solver amg = nullptr;
  HYPRE_BoomerAMGCreate(&amg);
  HYPRE_BoomerAMGSetTol(amg, 0);
  HYPRE_BoomerAMGSetMaxIter(amg, 1);
  HYPRE_BoomerAMGSetStrongThreshold(amg, setup.threshold);
  HYPRE_BoomerAMGSetAggNumLevels(amg, setup.aggressive_levels);
  HYPRE_BoomerAMGSetNumFunctions(amg, system.fields);
  const int iterations = (setup.is_cg ? pcg : gmres)(objects, amg, setup.tolerance);
  HYPRE_BoomerAMGDestroy(amg);
  if (iterations == 0 && HYPRE_GetError() != 0)
    return "failed";
  HYPRE_IJVectorGetValues(objects.ij_x, objects.n, objects.rows.data(), x.data());
  return std::to_string(iterations) + " iterations of " + (setup.is_cg ? "PCG" : "GMRES") + " to " +
         brief(setup.tolerance) + ", threshold " + brief(setup.threshold) +
         (setup.aggressive_levels > 0 ? ", aggressive" : "");
}

// While x meets the tolerance but is wrong, the tolerance falls by the digits that x lacks.
Entry enter_tightening(const System &system, Setup setup) {
  for (;;) {
    Entry entry = enter(system, [&system, setup](Values &x) { return solve(system, setup, x); });
    if (entry.is_right() || HYPRE_GetError() != 0 || !std::isfinite(entry.error) ||
        setup.tolerance < 1e-50)
      return entry;
    setup.tolerance /= std::pow(10, std::ceil(std::log10(entry.error / allowed_error)));
  }
}

Entry enter_boomeramg(const System &system, double) {
  Entry best;
  for (const bool is_cg : {true, false})
    if (is_cg ? is_symmetric(system.a) : !best.is_right())
      for (const double threshold : {0.25, 0.5})
        for (const int aggressive_levels : {0, 1})
          best = better(best, enter_tightening(system, {is_cg, threshold, aggressive_levels}));
  return best;
}

} // namespace

std::vector<Peer> hypre_peers() {
  MPI_Init(nullptr, nullptr);
  HYPRE_Init();
  std::atexit([] {
    HYPRE_Finalize();
    MPI_Finalize();
  });
  std::printf("hypre %s\n", HYPRE_RELEASE_VERSION);
  return {{"BoomerAMG", enter_boomeramg}};
}

} // namespace bench
#else
std::vector<bench::Peer> bench::hypre_peers() {
  std::printf("hypre or MPI is missing: no BoomerAMG\n");
  return {};
}
#endif
