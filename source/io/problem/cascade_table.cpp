#include "io/problem/cascade_table.hpp"

#include "core/digest.hpp"
#include "io/problem/cascade_priors.hpp"
#include "io/problem/source.hpp"
#include "io/result/result.hpp"

namespace graft::io {
namespace {

Result read_earlier(const FileLocation &place, const std::string &path) {
  try {
    return read_result(path);
  } catch (const Error &error) {
    throw input_error(place, "from: ", error.what());
  }
}

// The problem's own blocks, in the order of the earlier ones.
std::vector<ParameterBlock> match_blocks(const FileLocation &place, const Result &earlier,
                                         const Problem &problem) {
  std::vector<ParameterBlock> blocks;
  for (const auto &[then, values] : earlier.posterior) {
    const ParameterBlock *now = find_named(problem.blocks, then.name);
    if (now == nullptr || now->count != then.count)
      throw input_error(place, "the earlier result has the block \"", then.name,
                        "\" with count = ", then.count, ", expected the same in this problem");
    if (now->prior.digest != then.prior.digest)
      throw input_error(place, "the prior of \"", then.name,
                        "\" is not the one that the earlier result was sampled with");
    blocks.push_back(*now);
  }
  return blocks;
}

// The problem's own numbers for the earlier data sets.
std::vector<size_t> match_datasets(const TomlTable &table, const Result &earlier,
                                   const Problem &problem) {
  const std::vector<std::string> then = names_of(earlier.fits);
  const std::vector<std::string> names = table.has("datasets") ? table.texts("datasets") : then;
  const FileLocation place = table.place(table.has("datasets") ? "datasets" : "from");
  if (names.size() != then.size())
    throw input_error(place, "\"datasets\" has ", names.size(), " names, expected ", then.size(),
                      ", one for each data set of the earlier result");
  std::vector<size_t> indices;
  for (const std::string &name : names) {
    const Dataset *dataset = find_named(problem.datasets, name);
    if (dataset == nullptr)
      throw input_error(place, "this problem has no data set \"", name,
                        "\"; it must state the earlier data too, and if their names have changed, "
                        "list the new ones as \"datasets\" in [cascade]");
    indices.push_back(dataset - problem.datasets.data());
  }
  return indices;
}

Handle<graft_cascade> make_cascade(const Result &earlier, size_t replicate,
                                   const std::vector<size_t> &parameters,
                                   const std::vector<size_t> &datasets) {
  const std::vector<double> values = earlier.population(replicate);
  const gsl_matrix samples =
      gsl_matrix_const_view_array(values.data(), earlier.samples, parameters.size()).matrix;
  const auto part_of = [&](const std::vector<double> &all) {
    const size_t size = all.size() / earlier.replicates();
    return gsl_vector_const_view_array(&all[replicate * size], size).vector;
  };
  const gsl_vector log_likelihood = part_of(earlier.log_likelihood);
  Handle<graft_cascade> cascade = allocate(graft_cascade_alloc, &samples, parameters.data(),
                                           &log_likelihood, earlier.log_evidences[replicate]);
  for (size_t k = 0; k < datasets.size(); ++k) {
    const std::vector<double> &anchors = earlier.fits[k].anchor;
    const gsl_vector anchor = anchors.empty() ? gsl_vector{} : part_of(anchors);
    check(
        graft_cascade_add_dataset(cascade.get(), datasets[k], anchors.empty() ? nullptr : &anchor));
  }
  return cascade;
}

} // namespace

void read_cascade(const TomlTable &table, Problem &problem) {
  const FileLocation place = table.allow({"from", "datasets"}).place("from");
  problem.place = place;
  const std::string path = SourceReader(problem.inputs).path(table, "from");
  const Result earlier = read_earlier(place, path);
  Digest digest;
  digest.add_numbers(earlier.log_likelihood);
  const toml::source_position from = table.node("from", "").source().begin;
  problem.inputs.back() = {path, from.line, from.column, digest.value()};
  const std::vector<size_t> parameters = indices_of(match_blocks(place, earlier, problem));
  const std::vector<size_t> datasets = match_datasets(table, earlier, problem);
  require_same_model_priors(place, earlier, problem, parameters, datasets);
  if (earlier.replicates() < problem.replicates)
    throw input_error(place, path, " has ", earlier.replicates(), " replicates, expected ",
                      problem.replicates,
                      " or more, since replicates that share a start are not independent");
  problem.inherited_errors = earlier.log_evidence_errors;
  if (!earlier.warning.empty())
    problem.warning = "it starts from " + path + ", which had not converged: " + earlier.warning;
  for (size_t replicate = 0; replicate < problem.replicates; ++replicate)
    try {
      problem.cascades.push_back(make_cascade(earlier, replicate, parameters, datasets));
    } catch (const Error &error) {
      throw input_error(place, path, ": ", error.what());
    }
}

} // namespace graft::io
