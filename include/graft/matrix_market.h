/* Sparse operators from Matrix Market files. Link libgraft_io. */
#ifndef GRAFT_MATRIX_MARKET_H
#define GRAFT_MATRIX_MARKET_H

#include <graft/operator.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A fault in the file gives GRAFT_INVALID_ARGUMENT, with a message that names its line. So does
 * a row or column that is too small for single precision, in the second. */
graft_status graft_operator_read(const char *path, const graft_product_options *options,
                                 graft_operator **a);
graft_status graft_operator_read_float(const char *path, const graft_product_options *options,
                                       graft_operator **a);

#ifdef __cplusplus
}
#endif
#endif
