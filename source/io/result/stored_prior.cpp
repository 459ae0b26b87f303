#include "io/result/stored_prior.hpp"

#include "io/result/result.hpp"

namespace graft::io {

using hdf5::Axis;
using hdf5::Object;

void write_prior(const Object &file, const ParameterBlock &block) {
  const Axis entry = entries_of(block);
  const Object numbers = group_for(file, "prior_parameters");
  write_dataset(numbers, block.name, {entry, {block.name + "_dim_1", PriorFacts::columns}},
                block.prior.numbers);
  write_attribute(open(numbers, block.name), "type", block.prior.type);
  write_attribute(open(numbers, block.name), "digest", block.prior.digest);
  if (const std::vector<double> &draws = block.prior.draws; !draws.empty())
    write_dataset(group_for(file, "prior"), block.name,
                  {{"chain", 1}, {"draw", draws.size() / block.count}, entry}, draws);
}

std::vector<ParameterBlock> read_blocks(const Object &file) {
  const Object group = open(file, "prior_parameters");
  std::vector<ParameterBlock> blocks;
  size_t first = 0;
  for (const std::string &name : members(group)) {
    if (!is_valid_name(name)) // an axis
      continue;
    hdf5::Dataset numbers = read_shaped(group, name, {0, PriorFacts::columns});
    const size_t count = numbers.shape[0];
    PriorFacts prior{read_text(open(group, name), "type"),
                     read_integer(open(group, name), "digest"), std::move(numbers.values)};
    if (has_array(file, "prior", name))
      prior.draws = read_shaped(open(file, "prior"), name, {1, 0, count}).values;
    blocks.push_back({name, count, first, std::move(prior)});
    first += count;
  }
  return blocks;
}

double stored_prior_bytes(const ParameterBlock &block) {
  const size_t rows = (block.prior.has_closed_form() ? 0 : most_prior_draws) + 7;
  // HDF5's records of an array and its axis repeat the name, and the last chunks overhang.
  const size_t records = 4096 + 16 * block.name.size();
  return static_cast<double>(3 * records) +
         1.125 * sizeof(double) * static_cast<double>(rows * block.count);
}

} // namespace graft::io
