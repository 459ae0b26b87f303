#include "io/problem/datasets.hpp"

namespace graft::io {
namespace {

struct ModelError {
  std::vector<ArraySource> kernels;
  ArraySource covariance;
  std::optional<ArraySource> anchor;
  bool is_held;
};

ModelError read_model_error(const TomlTable &table, const Array &green, SourceReader &reader) {
  table.allow({"kernels", "covariance", "anchor", "update"});
  std::vector<ArraySource> kernels =
      reader.matrices(table, "kernels", green.rows, green.columns, ", as green is");
  ArraySource covariance = reader.matrix(table, "covariance", kernels.size(), kernels.size(),
                                         ", one row for each kernel");
  ModelError error{std::move(kernels),
                   std::move(covariance),
                   {},
                   table.has("update") && !table.boolean("update")};
  if (table.has("anchor") || error.is_held)
    error.anchor = reader.vector(table, "anchor", green.columns, ", one for each column of green");
  return error;
}

ArraySource read_noise(const TomlTable &table, size_t observations, SourceReader &reader) {
  if (!table.has("covariance"))
    return reader.vector(table, "sigma", observations, ", one for each row of green");
  return reader.matrix(table, "covariance", observations, observations,
                       detail::join(", as green has ", observations, " rows"));
}

// Exactly one of covariance and sd is set.
graft_status alloc_linear(graft_model **model, const gsl_matrix &green, const gsl_vector &data,
                          const gsl_matrix *covariance, const gsl_vector *sd,
                          const std::optional<ModelError> &error) {
  if (!error)
    return covariance != nullptr ? graft_model_alloc_linear(model, &green, &data, covariance)
                                 : graft_model_alloc_linear_sd(model, &green, &data, sd);
  std::vector<gsl_matrix> views;
  std::vector<const gsl_matrix *> kernels;
  views.reserve(error->kernels.size());
  for (const ArraySource &kernel : error->kernels)
    kernels.push_back(&views.emplace_back(kernel.matrix()));
  const gsl_matrix spread = error->covariance.matrix();
  return graft_model_alloc_linear_error(model, &green, &data, covariance, sd, kernels.data(),
                                        &spread);
}

} // namespace

Handle<graft_model> read_linear_dataset(const TomlTable &table, size_t parameters,
                                        Problem &problem) {
  const bool is_full = table.has("covariance");
  if (is_full == table.has("sigma"))
    throw input_error(table.place("sigma"),
                      R"(expected exactly one of "covariance" and "sigma" in )", table.name());
  if (!is_full && table.node("sigma", "").is_number() && table.number("sigma") <= 0)
    throw table.wrong("sigma", "a number above 0");
  SourceReader reader(problem.inputs);
  const ArraySource green =
      reader.matrix(table, "green", 0, parameters,
                    table.has("parameters") ? ", the sum of the counts of its \"parameters\""
                                            : ", the sum of the [[parameters]] counts");
  const ArraySource data =
      reader.vector(table, "data", green.array.rows, ", one for each row of green", true);
  std::optional<ModelError> error;
  if (table.has("model_error"))
    error = read_model_error(table.table("model_error", "the model error"), green.array, reader);
  const ArraySource noise = read_noise(table, green.array.rows, reader);

  const gsl_matrix covariance = noise.matrix();
  const gsl_vector sd = noise.vector();
  graft_model *made = nullptr;
  const graft_status status =
      alloc_linear(&made, green.matrix(), data.vector(), is_full ? &covariance : nullptr,
                   is_full ? nullptr : &sd, error);
  Handle<graft_model> model(made);
  if (status == GRAFT_NOT_POSITIVE_DEFINITE || status == GRAFT_NOT_FINITE) {
    const std::string cause = graft_last_error();
    throw(error && cause.find("kernels'") != std::string::npos ? error->covariance : noise)
        .error(cause);
  }
  check(status);
  if (error && error->anchor) {
    const gsl_vector anchor = error->anchor->vector();
    check(graft_model_set_anchor(made, 0, &anchor, static_cast<int>(error->is_held)));
  }
  return model;
}

} // namespace graft::io
