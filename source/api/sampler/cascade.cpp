#include <graft/cascade.h>

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "api/sampler/handles.hpp"

using namespace graft;

graft_status graft_cascade_alloc(graft_cascade **cascade, const gsl_matrix *samples,
                                 const size_t *parameters, const gsl_vector *log_likelihood,
                                 double log_evidence) {
  return guard([&] {
    hand_over("cascade", cascade, [&] {
      const ConstMatrix rows = view_of("samples", samples);
      if (!std::isfinite(log_evidence))
        throw Error(GRAFT_NOT_FINITE, "log_evidence is ", log_evidence);
      return graft_cascade{
          {checked_indices(parameters, rows.columns, INT_MAX), finite_copy("samples", rows),
           finite_copy("log_likelihood", view_of("log_likelihood", log_likelihood, rows.rows)),
           log_evidence}};
    });
  });
}

graft_status graft_cascade_add_dataset(graft_cascade *cascade, size_t dataset,
                                       const gsl_vector *anchor) {
  return guard([&] {
    require("cascade", cascade).earlier.anchors[dataset] =
        anchor != nullptr ? finite_copy("anchor", view_of("anchor", anchor))
                          : std::vector<double>();
  });
}

void graft_cascade_free(graft_cascade *cascade) { delete cascade; }
