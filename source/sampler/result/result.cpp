#include "sampler/result/result.hpp"

namespace graft {

std::vector<double> Result::population(size_t replicate) const {
  std::vector<double> rows;
  rows.reserve(samples * parameters());
  for (size_t sample = replicate * samples; sample < (replicate + 1) * samples; ++sample)
    for (const auto &[block, values] : posterior)
      rows.insert(rows.end(), values.data() + sample * block.count,
                  values.data() + (sample + 1) * block.count);
  return rows;
}

std::string Result::name_of(size_t parameter) const {
  const ParameterBlock &block = draws_of(parameter).block;
  return block.name.empty() ? detail::join("parameter ", parameter)
                            : detail::join(block.name, '[', parameter - block.first, ']');
}

} // namespace graft
