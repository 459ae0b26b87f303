/* Sparse operators from Matrix Market files. Link libgraft_io. <graft/status.h> has the statuses
 * that any call can give. */
#ifndef GRAFT_MATRIX_MARKET_H
#define GRAFT_MATRIX_MARKET_H

#include <graft/operator.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes *a from the file at path. options choose its GPUs and block size, and may be NULL. A file
 * that cannot be read gives GRAFT_INVALID_ARGUMENT. So does a fault in the file, with a message
 * that names its line. */
graft_status graft_operator_read(const char *path, const graft_product_options *options,
                                 graft_operator **a);

/* As graft_operator_read with the same path and options, but *a has single precision. A row or
 * column that is too small for that gives GRAFT_INVALID_ARGUMENT, and an entry that is too large
 * GRAFT_NOT_FINITE. */
graft_status graft_operator_read_float(const char *path, const graft_product_options *options,
                                       graft_operator **a);

#ifdef __cplusplus
}
#endif
#endif
