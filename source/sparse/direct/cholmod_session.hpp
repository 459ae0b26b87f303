// CHOLMOD's settings, workspace and threads.
#pragma once

#include "sparse/direct/suitesparse.hpp"

// Null unless the process has OpenMP.
extern "C" {
__attribute__((weak)) int omp_get_max_active_levels();
__attribute__((weak)) void omp_set_max_active_levels(int levels);
}

namespace graft::sparse {

// CHOLMOD starts four threads for its short copying loops, however few cores there are, and they
// spin against BLAS's. This stops them, unless it would stop those of a BLAS on OpenMP too.
class CholmodCall {
public:
  CholmodCall() {
    if (omp_set_max_active_levels != nullptr && !(blas_may_use_openmp() && blas_threads() > 1)) {
      levels_ = omp_get_max_active_levels();
      omp_set_max_active_levels(0);
    }
  }

  ~CholmodCall() {
    if (levels_ != 0)
      omp_set_max_active_levels(levels_);
  }

  CholmodCall(const CholmodCall &) = delete;
  CholmodCall &operator=(const CholmodCall &) = delete;

private:
  BlasCall blas_;
  int levels_ = 0; // to be restored
};

// Owns everything that CHOLMOD allocates.
template <class Index>
struct CholmodSession {
  CholmodSession() {
    for_index<Index>(cholmod_start, cholmod_l_start)(&common);
    common.print = 0;
    common.useGPU = 0;
    common.nmethods = 1;
    // Supernodes pay from this many flops for an entry of L, given the solves of refinement.
    common.supernodal_switch = 90;
    // Merging more small supernodes costs some zeros, and saves more in calls of BLAS.
    common.nrelax[0] = 16;
    common.nrelax[1] = 32;
    common.nrelax[2] = 64;
    common.zrelax[1] = 0.3;
    common.zrelax[2] = 0.1;
  }

  ~CholmodSession() {
    for (cholmod_dense **dense : {&solution, &work, &more_work})
      for_index<Index>(cholmod_free_dense, cholmod_l_free_dense)(dense, &common);
    for_index<Index>(cholmod_free_factor, cholmod_l_free_factor)(&factor, &common);
    for_index<Index>(cholmod_finish, cholmod_l_finish)(&common);
  }

  CholmodSession(const CholmodSession &) = delete;
  CholmodSession &operator=(const CholmodSession &) = delete;

  cholmod_common common{};
  cholmod_factor *factor = nullptr;
  cholmod_dense *solution = nullptr, *work = nullptr, *more_work = nullptr;
};

} // namespace graft::sparse
