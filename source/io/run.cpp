#include "io/run.hpp"

#include "io/hdf5.hpp"
#include "io/input_error.hpp"
#include "io/output_file.hpp"

#include <filesystem>

namespace graft::io {
namespace {

// Some faults of the input show only now.
Handle<graft_sampler> start(const Problem &problem, size_t replicate) {
  graft_sampler_options *options = problem.options.get();
  check(graft_sampler_options_set_seed(options, problem.seed));
  check(graft_sampler_options_set_replicate(options, replicate));
  try {
    if (problem.cascades.empty())
      return allocate(graft_sampler_alloc, problem.model.get(), problem.prior.get(), options);
    return allocate(graft_sampler_alloc_cascade, problem.model.get(), problem.prior.get(), options,
                    problem.cascades[replicate].get());
  } catch (const Error &error) {
    if (error.status() == GRAFT_INVALID_ARGUMENT || error.status() == GRAFT_SHAPE_MISMATCH)
      throw input_error(problem.place, error.what());
    throw;
  }
}

} // namespace

void require_output(const Problem &problem, const std::string &path) {
  namespace fs = std::filesystem;
  require_writable(path);
  for (const Input &input : problem.inputs)
    if (fs::exists(path) && fs::exists(input.path) && fs::equivalent(input.path, path))
      throw input_error({path}, "is an input of this problem; choose another name");
}

Result run(const Problem &problem, const std::string &output,
           const std::function<void(graft_sampler *, size_t)> &finish) {
  require_room_for_result(problem);
  Result result(problem);
  for (size_t replicate = 0; replicate < problem.replicates; ++replicate) {
    const Handle<graft_sampler> sampler = start(problem, replicate);
    finish(sampler.get(), replicate);
    result.add_replicate(problem, sampler.get());
  }
  result.compare_replicates();
  const hdf5::Object file = hdf5::create_in_memory();
  write_result(file, result);
  write_atomically(output, image_of(file));
  return result;
}

} // namespace graft::io
