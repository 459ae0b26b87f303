// Pseudospectral projection. A tensor grid of Gauss rules gives only the coefficients that it
// resolves, and Smolyak's combination is applied to those expansions, not to the quadrature, which
// would alias. Any polynomial in the basis is then reproduced.
#include "uq/design.hpp"
#include "uq/methods.hpp"
#include "uq/responses.hpp"

#include <graft/cpu.hpp>

namespace graft::uq {
namespace {

// The coefficients of base^exponent up to base's own degree.
std::vector<double> truncated_power(const std::vector<double> &base, size_t exponent) {
  const auto times = [](const std::vector<double> &a, const std::vector<double> &b) {
    std::vector<double> product(a.size());
    for (size_t i = 0; i < a.size(); ++i)
      add_multiple(a[i], b.data(), &product[i], a.size() - i);
    return product;
  };
  std::vector<double> power(base.size());
  power[0] = 1;
  for (std::vector<double> square = base; exponent > 0;
       exponent /= 2, square = times(square, square))
    if (exponent % 2 != 0)
      power = times(power, square);
  return power;
}

// Rules share only the node 0. Let g(t) count the other nodes of degree n as t^n. A point's degrees
// add up to at most p, and if it has no 0 they must reach p - d + 1, as the grids' do.
double smolyak_nodes(size_t inputs, size_t degree) {
  if (inputs == 1)
    return tensor_size(1, degree);
  std::vector<double> g(degree + 1);
  for (size_t n = 1; n <= degree; ++n)
    g[n] = static_cast<double>(n + n % 2);
  const std::vector<double> without_zero = truncated_power(g, inputs);
  g[0] = 1;
  const std::vector<double> all = truncated_power(g, inputs);
  double nodes = 0;
  for (size_t n = 0; n <= degree; ++n)
    nodes += all[n] - (n + inputs <= degree ? without_zero[n] : 0);
  return nodes;
}

struct ProjectionSizes {
  ProjectionSizes(size_t inputs, const StudySettings &settings)
      : is_tensor(settings.method == StudyMethod::tensor),
        name((is_tensor ? "a tensor rule of " : "a Smolyak rule of ") +
             basis_name(inputs, settings.degree)),
        nodes(checked_size(name, (is_tensor ? tensor_size : smolyak_nodes)(inputs, settings.degree),
                           "evaluations")),
        terms(is_tensor ? nodes : static_cast<size_t>(total_degree_size(inputs, settings.degree))),
        checks(settings.validation_samples.value_or(std::clamp<size_t>(nodes / 10, 16, 256))) {}

  bool is_tensor;
  std::string name;
  size_t nodes, terms, checks;
};

struct Grid {
  MultiIndex degrees;
  double weight;
};

// Degrees k weigh (-1)^(p - |k|) C(d - 1, p - |k|).
std::vector<Grid> smolyak_grids(const Basis &basis) {
  const size_t inputs = basis.inputs.size();
  std::vector<Grid> grids;
  for (size_t t = 0; t < basis.terms.size(); ++t)
    if (const size_t gap = basis.degree - total(basis.terms[t]); gap < inputs)
      grids.push_back(
          {basis.terms[t], (gap % 2 != 0 ? -1 : 1) * total_degree_size(inputs - 1 - gap, gap)});
  return grids;
}

// A weighted sum of tensor grids. A node is a multi-index of labels, so that it is stored once.
class CombinedGrid {
public:
  CombinedGrid(const Basis &basis, std::vector<Grid> grids)
      : basis_(basis), grids_(std::move(grids)), nodes_(all_nodes(grids_)) {
    for (size_t degree = 0; degree <= basis.degree; ++degree) {
      legendre_.emplace_back(StandardVariable::uniform, degree);
      hermite_.emplace_back(StandardVariable::normal, degree);
    }
  }

  size_t size() const { return nodes_.size(); }

  void locate(size_t node, double *xi) const {
    std::fill_n(xi, basis_.inputs.size(), 0.0);
    for (const auto [input, label] : nodes_[node])
      xi[input] = gauss({input, label / labels}).nodes[label % labels];
  }

  // The part of the coefficients that is due to values at the nodes from first.
  OwnedMatrix project(size_t first, ConstMatrix values) const {
    OwnedMatrix coefficients(basis_.terms.size(), values.columns);
    for (const auto &[degrees, weight] : grids_) {
      const std::vector<size_t> nodes = places(nodes_, box(degrees, label_of));
      const std::vector<size_t> terms = places(basis_.terms, box(degrees));
      const size_t width = std::max<size_t>(1, cached_entries / nodes.size());
      for (size_t output = 0; output < values.columns; output += width) {
        OwnedMatrix work(nodes.size(), std::min(width, values.columns - output));
        for (size_t i = 0; i < nodes.size(); ++i)
          if (nodes[i] >= first && nodes[i] - first < values.rows)
            std::copy_n(&values(nodes[i] - first, output), work.columns(), work.row(i));
        transform(degrees, work);
        for (size_t i = 0; i < terms.size(); ++i)
          add_multiple(weight, work.row(i), &coefficients(terms[i], output), work.columns());
      }
    }
    return coefficients;
  }

private:
  static constexpr std::uint32_t labels = max_degree + 1; // for each degree
  static constexpr size_t cached_entries = 8192;

  static std::uint32_t label_of(Entry side, std::uint32_t node) {
    return 2 * node == side.value ? 0 : side.value * labels + node;
  }

  static IndexSet all_nodes(const std::vector<Grid> &grids) {
    std::vector<MultiIndex> nodes;
    for (const Grid &grid : grids)
      for (MultiIndex &node : box(grid.degrees, label_of))
        nodes.push_back(std::move(node));
    return IndexSet(std::move(nodes));
  }

  static std::vector<size_t> places(const IndexSet &set, const std::vector<MultiIndex> &members) {
    std::vector<size_t> found(members.size());
    std::transform(members.begin(), members.end(), found.begin(),
                   [&](const MultiIndex &member) { return set.find(member); });
    return found;
  }

  const GaussRule &gauss(Entry side) const {
    return (basis_.inputs[side.input].variable() == StandardVariable::uniform
                ? legendre_
                : hermite_)[side.value];
  }

  // From a grid's values to its coefficients, along one input at a time.
  void transform(const MultiIndex &degrees, OwnedMatrix &work) const {
    size_t run = work.columns(); // the entries between neighbours along the input
    for (const Entry &side : degrees) {
      const OwnedMatrix &projection = gauss(side).projection;
      const size_t count = projection.rows();
      OwnedMatrix next(work.rows(), work.columns());
      for (size_t start = 0; start < work.size(); start += count * run)
        for (size_t n = 0; n < count; ++n)
          for (size_t j = 0; j < count; ++j)
            add_multiple(projection(n, j), work.row(0) + start + j * run,
                         next.row(0) + start + n * run, run);
      work = std::move(next);
      run *= count;
    }
  }

  const Basis &basis_;
  std::vector<Grid> grids_;
  IndexSet nodes_;
  std::vector<GaussRule> legendre_, hermite_; // by degree
};

// From the model's values at draws that a basis induced to the surrogate's weighted errors.
void turn_into_errors(const Expansion &expansion, const Basis &inducing, const Locate &draws,
                      Matrix values) {
  expansion.evaluate(draws, -1, values);
  OwnedMatrix psi(1, inducing.terms.size());
  for (size_t i = 0; i < values.rows; ++i) {
    inducing.tabulate(draws, i, psi.view());
    scale(induced_factor(psi.row(0), psi.size()), values.row(i), values.columns);
  }
}

} // namespace

size_t projection_cost(size_t inputs, const StudySettings &settings) {
  const ProjectionSizes sizes(inputs, settings);
  return sizes.nodes + sizes.checks;
}

StudyResult project(const BlackBox &model, const RandomInputs &inputs,
                    const StudySettings &settings, const Communicator &ranks) {
  const size_t d = inputs.size();
  const size_t degree = settings.degree;
  const ProjectionSizes sizes(d, settings);
  const size_t samples = sizes.nodes + sizes.checks;
  const RankSamples share(samples, ranks);
  require_memory<Cpu>(Responses::bytes(share.most, sizes.terms, d, model.outputs) +
                          model.bytes(share, false) +
                          index_bytes(sizes.is_tensor ? d : std::min(d, degree)) * 2 *
                              static_cast<double>(sizes.nodes + sizes.terms),
                      "the ", samples, " evaluations of ", sizes.name);

  const Basis simplex = Basis::total_degree(inputs, degree);
  Basis basis = sizes.is_tensor ? Basis{inputs, degree, IndexSet::tensor(d, degree)} : simplex;
  const CombinedGrid rule(basis, sizes.is_tensor ? std::vector<Grid>{{diagonal(d, degree), 1}}
                                                 : smolyak_grids(basis));
  const Locate draws =
      induced_draws(simplex, sizes.checks, settings.seed, UnitPoints::Use::validation);
  const Locate locate = [&](size_t sample, double *xi) {
    sample < rule.size() ? rule.locate(sample, xi) : draws(sample - rule.size(), xi);
  };
  Responses responses(model, inputs, locate, samples, false, ranks);

  const Matrix rows = responses.rows();
  const size_t nodes =
      std::clamp(rule.size(), share.first, share.first + share.count) - share.first;
  OwnedMatrix coefficients = rule.project(share.first, rows.top(nodes));
  Expansion expansion = responses.expand(std::move(basis), std::move(coefficients));
  const Matrix errors = rows.block(nodes, 0, rows.rows - nodes, rows.columns);
  turn_into_errors(
      expansion, simplex, [&](size_t i, double *xi) { locate(share.first + nodes + i, xi); },
      errors);
  return responses.conclude(std::move(expansion), errors, sizes.checks);
}

} // namespace graft::uq
