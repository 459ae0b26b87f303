#include "io/result/stored_prior.hpp"

#include "io/problem/prior_curves.hpp"
#include "io/result/result_file.hpp"

namespace graft::io {
namespace {

using hdf5::Axis;
using hdf5::Object;

void write_curves(const Object &file, const std::string &name, const PriorCurves &curves) {
  if (curves.count == 0)
    return;
  const Object group = group_for(file, "prior_curves");
  const size_t points = curves.points.size() / (curves.count * PriorCurves::columns);
  write_dataset(group, name,
                {{name + "_dim_0", curves.count},
                 {name + "_dim_1", points},
                 {name + "_dim_2", PriorCurves::columns}},
                curves.points);
  write_attribute(open(group, name), "logarithmic", std::int64_t{curves.is_logarithmic ? 1 : 0});
}

PriorCurves read_curves(const Object &file, const std::string &name) {
  if (!has_array(file, "prior_curves", name))
    return {};
  const Object group = open(file, "prior_curves");
  hdf5::Dataset curves = read_shaped(group, name, {0, 0, PriorCurves::columns});
  return {curves.shape[0], std::move(curves.values),
          read_integer(open(group, name), "logarithmic") != 0};
}

} // namespace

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
  write_curves(file, block.name, curves_to_store(block.prior));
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
    prior.curves = read_curves(file, name);
    blocks.push_back({name, count, first, std::move(prior)});
    first += count;
  }
  return blocks;
}

double stored_prior_bytes(const ParameterBlock &block) {
  const size_t draws = block.prior.has_closed_form() ? 0 : most_prior_draws;
  const size_t curves = block.prior.marginals.all.size();
  // Each axis is stored too, as one more row.
  const size_t values =
      (draws + 7) * block.count + (curves + 1) * (PriorCurves::length * PriorCurves::columns + 1);
  // HDF5's records of an array and its axis repeat the name, and the last chunks overhang.
  const size_t records = 4096 + 16 * block.name.size();
  return static_cast<double>(5 * records) + 1.125 * sizeof(double) * static_cast<double>(values);
}

} // namespace graft::io
