#include "api/sparse/sparse_options.hpp"

using namespace graft;

namespace {

// In the order of sparse::Method.
constexpr std::array method_names{"lu", "cg", "gmres"};

const char *method_name(size_t index) {
  return index < method_names.size() ? method_names[index] : nullptr;
}

// name_at gives the known names, and then null.
size_t index_of(const char *noun, const std::string &name, const char *(*name_at)(size_t)) {
  std::string known;
  for (size_t index = 0; name_at(index) != nullptr; ++index) {
    if (name == name_at(index))
      return index;
    known += index == 0 ? "" : name_at(index + 1) != nullptr ? ", " : " or ";
    known += name_at(index);
  }
  throw Error(GRAFT_INVALID_ARGUMENT, "the ", noun, " is \"", name, "\", expected ", known);
}

template <class Change>
graft_status change_settings(graft_sparse_options *options, Change change) {
  return guard([&] { change(require("options", options).settings); });
}

} // namespace

const char *graft::name_of(sparse::Method method) {
  return method == sparse::Method::dense_lu ? "lu" : method_name(static_cast<size_t>(method));
}

graft_status graft_sparse_options_alloc(graft_sparse_options **options) {
  return guard([&] {
    require("options", options) = nullptr;
    *options = new graft_sparse_options;
  });
}

void graft_sparse_options_free(graft_sparse_options *options) { delete options; }

graft_status graft_sparse_options_set_method(graft_sparse_options *options, const char *name) {
  return change_settings(options, [&](sparse::Settings &settings) {
    if (name == nullptr)
      settings.method.reset();
    else
      settings.method = static_cast<sparse::Method>(index_of("method", name, method_name));
  });
}

graft_status graft_sparse_options_set_preconditioner(graft_sparse_options *options,
                                                     const char *name) {
  return change_settings(options, [&](sparse::Settings &settings) {
    if (name == nullptr)
      settings.preconditioner.reset();
    else
      settings.preconditioner = static_cast<sparse::Preconditioner>(
          index_of("preconditioner", name, graft_sparse_preconditioner_name));
  });
}

const char *graft_sparse_preconditioner_name(size_t index) {
  const PreconditionerRow *row = preconditioner_row(index);
  return row != nullptr ? row->name : nullptr;
}

graft_status graft_sparse_options_set_tolerance(graft_sparse_options *options, double tolerance) {
  return change_settings(options, [&](sparse::Settings &settings) {
    if (!(tolerance > 0 && tolerance < 1))
      throw Error(GRAFT_INVALID_ARGUMENT, "the tolerance is ", tolerance,
                  ", expected more than 0 and less than 1");
    settings.limits.tolerance = tolerance;
  });
}

graft_status graft_sparse_options_set_max_iterations(graft_sparse_options *options,
                                                     size_t iterations) {
  return change_settings(options, [&](sparse::Settings &settings) {
    settings.limits.max_iterations =
        static_cast<int>(checked_count("the iteration limit", iterations, 1));
  });
}

graft_status graft_sparse_options_set_restart(graft_sparse_options *options, size_t length) {
  return change_settings(
      options, [&](sparse::Settings &settings) { settings.restart = checked_restart(length); });
}

graft_status graft_sparse_options_set_block_size(graft_sparse_options *options, size_t size) {
  return change_settings(options, [&](sparse::Settings &settings) {
    settings.block_size = size == 0 ? 0 : checked_block_size(size);
  });
}

graft_status graft_sparse_options_set_near_null(graft_sparse_options *options,
                                                size_t unknowns_per_node,
                                                const gsl_matrix *vectors) {
  return change_settings(options, [&](sparse::Settings &settings) {
    options->near_null =
        vectors != nullptr ? NearNull::given(unknowns_per_node, vectors) : NearNull{};
    settings.node_size = options->near_null.fields;
  });
}

graft_status graft_sparse_options_set_coordinates(graft_sparse_options *options,
                                                  const gsl_matrix *coordinates) {
  return change_settings(options, [&](sparse::Settings &settings) {
    options->near_null = coordinates != nullptr ? NearNull::of_rigid_body(coordinates) : NearNull{};
    settings.node_size = options->near_null.fields;
  });
}

graft_status graft_sparse_options_set_schedule(graft_sparse_options *options, const char *path) {
  return change_settings(options, [&](sparse::Settings &settings) {
    if (path != nullptr && *path == '\0')
      throw Error(GRAFT_INVALID_ARGUMENT, "the schedule's path is empty");
    options->schedule = path != nullptr ? path : "";
    settings.has_schedule = path != nullptr;
  });
}

graft_status graft_sparse_options_set_report(graft_sparse_options *options,
                                             graft_sparse_report_fn report, void *data) {
  return guard([&] {
    require("options", options).report = report;
    options->report_data = data;
  });
}
