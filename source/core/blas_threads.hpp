// The threads of OpenBLAS and MKL. Another BLAS is left as it is.
#pragma once

namespace graft {

int blas_threads(int if_unknown = 1);

// So that the ranks of a node do not fight for its cores. A setting of the user's own stands.
void limit_blas_threads(int threads);

// While any of these lives, BLAS starts no threads, since Graft's own fill the cores.
class SerialBlas {
public:
  SerialBlas();
  ~SerialBlas();
  SerialBlas(const SerialBlas &) = delete;
  SerialBlas &operator=(const SerialBlas &) = delete;
};

} // namespace graft
