#include "io/linear_model.hpp"

#include "io/text_array.hpp"

#include <filesystem>

namespace graft::io {
namespace {

// An array, with the line of the problem file that names it.
struct Source {
  Array array;
  Place place;
  std::string description; // such as: green (dir/green.txt)

  gsl_matrix matrix() const {
    return gsl_matrix_const_view_array(array.values.data(), array.rows, array.columns).matrix;
  }
  gsl_vector vector() const {
    return gsl_vector_const_view_array(array.values.data(), array.values.size()).vector;
  }

  template <class... Parts>
  Error wrong_shape(const Parts &...expected) const {
    return input_error(place, description, " is ", array.rows, " x ", array.columns, ", expected ",
                       expected...);
  }
};

Source read_source(const Table &table, const std::string &key, Problem &problem) {
  const Place place = table.place(key);
  const std::string path = std::filesystem::path(place.path).parent_path() / table.text(key);
  problem.inputs.push_back(path);
  try {
    return {read_text_array(path), place, key + " (" + path + ")"};
  } catch (const Error &error) {
    throw input_error(place, key, ": ", error.what());
  }
}

void require_vector(const Source &source, size_t size) {
  const Array &array = source.array;
  if (array.values.size() != size || (array.rows != 1 && array.columns != 1))
    throw source.wrong_shape("one column or row of ", size, " numbers, one for each row of green",
                             array.rows == size && array.columns == 2
                                 ? " (if those are decimal commas, change them to points)"
                                 : "");
}

void require_green_shape(const Source &green, const Problem &problem) {
  size_t parameters = 0;
  for (const ParameterBlock &block : problem.blocks)
    parameters += block.count;
  if (green.array.columns != parameters)
    throw green.wrong_shape(parameters, " columns, the sum of the [[parameters]] counts",
                            green.array.rows == parameters ? " (is it transposed?)" : "");
}

Source read_noise(const Table &table, size_t observations, Problem &problem) {
  if (table.has("covariance")) {
    Source covariance = read_source(table, "covariance", problem);
    if (covariance.array.rows != observations || covariance.array.columns != observations)
      throw covariance.wrong_shape(observations, " x ", observations, ", as green has ",
                                   observations, " rows");
    return covariance;
  }
  if (table.has_text("sigma")) {
    Source sd = read_source(table, "sigma", problem);
    require_vector(sd, observations);
    return sd;
  }
  const double sigma = table.number("sigma");
  if (sigma <= 0)
    throw input_error(table.place("sigma"), "\"sigma\" is ", sigma, ", expected a number above 0");
  return {
      {observations, 1, std::vector<double>(observations, sigma)}, table.place("sigma"), "sigma"};
}

} // namespace

void read_linear_model(const Table &table, Problem &problem) {
  table.allow({"type", "green", "data", "covariance", "sigma"}).choice("type", {"linear"});
  if (table.has("covariance") == table.has("sigma"))
    throw input_error(table.place("sigma"),
                      R"(expected exactly one of "covariance" and "sigma" in [model])");
  const Source green = read_source(table, "green", problem);
  require_green_shape(green, problem);
  const Source data = read_source(table, "data", problem);
  require_vector(data, green.array.rows);
  const Source noise = read_noise(table, green.array.rows, problem);

  const gsl_matrix g = green.matrix();
  const gsl_vector d = data.vector();
  const gsl_matrix covariance = noise.matrix();
  const gsl_vector sd = noise.vector();
  graft_model *model = nullptr;
  const graft_status status = table.has("covariance")
                                  ? graft_model_alloc_linear(&model, &g, &d, &covariance)
                                  : graft_model_alloc_linear_sd(&model, &g, &d, &sd);
  problem.model.reset(model);
  if (status == GRAFT_NOT_POSITIVE_DEFINITE || status == GRAFT_NOT_FINITE)
    throw input_error(noise.place, noise.description, ": ", graft_last_error());
  check(status);
}

} // namespace graft::io
