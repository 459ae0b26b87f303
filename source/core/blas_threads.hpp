// The threads of OpenBLAS, MKL and FlexiBLAS. Another BLAS is left as it is. Where the cores are
// shared, the first use of anything here limits them to the process's share.
#pragma once

namespace graft {

int blas_threads(int if_unknown = 1);
bool blas_may_use_openmp();

// So that the ranks of a node do not fight for its cores. A setting of the user's own stands.
void limit_blas_threads(int threads);

// While it lives, Graft has that many threads, and so has BLAS unless the user has set its own.
class ScopedThreads {
public:
  explicit ScopedThreads(int threads);
  ~ScopedThreads();
  ScopedThreads(const ScopedThreads &) = delete;
  ScopedThreads &operator=(const ScopedThreads &) = delete;

private:
  int blas_threads_, blas_limit_, share_; // to be restored
};

// While any of these lives, BLAS starts no threads, since Graft's own fill the cores.
class SerialBlas {
public:
  SerialBlas();
  ~SerialBlas();
  SerialBlas(const SerialBlas &) = delete;
  SerialBlas &operator=(const SerialBlas &) = delete;
};

// Surrounds each call of BLAS. One that is built on OpenMP asks the calling thread for its number
// of threads, so this lends that thread Graft's number. The program's own loops keep theirs.
class BlasCall {
public:
  BlasCall();
  ~BlasCall();
  BlasCall(const BlasCall &) = delete;
  BlasCall &operator=(const BlasCall &) = delete;

private:
  int programs_threads_ = 0; // if they are to be restored
};

} // namespace graft
