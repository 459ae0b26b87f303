// Cheap proofs that a symmetric matrix is indefinite. Cholesky may find that out only at its end.
#pragma once

#include "sparse/matrix/csr.hpp"

namespace graft::sparse {

// False proves nothing.
bool is_plainly_indefinite(CsrView<double> a);

} // namespace graft::sparse
