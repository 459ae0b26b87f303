/* One run over the ranks of an MPI communicator. Link with -lgraft_mpi too. */
#ifndef GRAFT_MPI_H
#define GRAFT_MPI_H

#include <graft/sampler.h>
#include <graft/uq.h>

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* All ranks call this together. Graft talks on a duplicate of the communicator, from the calling
 * thread only, and never starts or ends MPI. MPI_COMM_NULL goes back to one process.
 *
 * With these options all ranks must then call graft_sampler_alloc, _alloc_cascade, _iterate,
 * _samples and _local_samples together, with the same model, prior and settings. If one rank fails
 * in such a call, all return its status and message. The other functions are local, and give the
 * same answers everywhere. Samplers that run at once in threads need options of their own. */
graft_status graft_sampler_options_set_communicator(graft_sampler_options *options,
                                                    MPI_Comm communicator);

/* Likewise for graft_uq_run, which all ranks then call together. Each evaluates a share of the
 * samples and gets the whole result. The models' widths may differ. The other functions of
 * <graft/uq.h> are local. */
graft_status graft_uq_options_set_communicator(graft_uq_options *options, MPI_Comm communicator);

#ifdef __cplusplus
}
#endif
#endif
