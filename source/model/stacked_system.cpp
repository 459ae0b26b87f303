#include "model/stacked_system.hpp"

#include <algorithm>

namespace graft {

StackedSystem::StackedSystem(const std::vector<const Part *> &parts, size_t parameters)
    : parameters(parameters) {
  for (const Part *part : parts) {
    unknowns += part->linear->kernels;
    length += part->linear->length + part->linear->kernels;
    constant += part->linear->constant;
    observations += static_cast<double>(part->linear->observations);
  }
  length = std::max(length, unknowns + parameters + 1); // zeros give R its full size
  values.resize((unknowns + parameters + 1) * length);

  const Matrix all(values.data(), unknowns + parameters + 1, length);
  size_t offset = 0;
  size_t unknown = 0;
  for (const Part *part : parts) {
    const LinearPart &linear = *part->linear;
    const size_t n = linear.parameters;
    const auto add = [&](size_t from, double factor, size_t to) {
      for (size_t j = 0; j < linear.length; ++j)
        all(to, offset + j) += factor * linear.columns[from * linear.length + j];
    };
    for (size_t i = 0; i < n; ++i)
      add(i, 1, unknowns + part->parameters[i]);
    add((1 + linear.kernels) * n, 1, unknowns + parameters);
    for (size_t kernel = 0; kernel < linear.kernels; ++kernel, ++unknown) {
      for (size_t i = 0; i < part->anchor.size(); ++i)
        add((1 + kernel) * n + i, part->anchor[i], unknown);
      all(unknown, offset + linear.length + kernel) = 1;
    }
    offset += linear.length + linear.kernels;
  }
}

TriangularSystem StackedSystem::finish(ConstMatrix factor) const {
  const size_t n = parameters;
  const ConstMatrix kept = factor.block(unknowns, unknowns, n + 1, n + 1);
  TriangularSystem reduced{n, std::vector<double>((n + 1) * n), constant, kept(n, n) * kept(n, n),
                           observations};
  for (size_t i = 0; i <= n; ++i)
    std::copy_n(kept.row(i), std::min(i + 1, n), &reduced.rows[i * n]);
  for (size_t i = 0; i < unknowns; ++i)
    reduced.constant -= std::log(std::abs(factor(i, i)));
  return reduced;
}

} // namespace graft
