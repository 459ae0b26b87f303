// The population in coordinates w that have no bounds and are roughly standard normal:
// x = Unbounding(z) and z = mean + L w. The density of w is prior * dx/dz * likelihood^beta, so the
// Jacobian is not tempered. A move writes proposals for w, and this class scores and accepts them.
#pragma once

#include "sampler/moves/moments.hpp"
#include "sampler/moves/move.hpp"
#include "sampler/moves/partners.hpp"
#include "sampler/moves/soft_bounds.hpp"
#include "sampler/row_sums.hpp"

namespace graft {

// What became of one sample's proposal.
struct ProposalFate {
  double probability; // of acceptance
  bool is_accepted;
  bool is_ruled_out; // by the model
};

template <class Exec>
class Whitened {
public:
  Whitened(Exec &exec, const Communicator &communicator, Population<Exec> &population)
      : exec_(exec), sum_(exec, communicator), population_(population),
        halves_(population.halves()), shapes_{{{exec, communicator, population.host_prior()},
                                               {exec, communicator, population.host_prior()}}},
        partners_(exec, communicator, halves_) {
    const size_t size = population.size();
    Buffer<Exec> *buffer = arrays_.data();
    for (Matrix *array : {&w_, &others_, &proposal_, &z_, &x_})
      *array = buffer++->matrix(population.parameters(), size);
    for (Buffer<Exec> *values : {&density_, &proposed_prior_, &proposed_likelihood_})
      values->reserve(size);
    verdicts_.reserve(size);
  }

  // All are parameters x samples.
  ConstMatrix current() const { return w_; }
  Matrix proposal() const { return proposal_; }
  const Partners<Exec> &partners() const { return partners_; }

  const MoveStreams &streams() const { return streams_; }
  // Numbers a stage's proposals, so that each has its own random numbers.
  size_t step() const { return step_; }

  void begin(const StageSetting &stage) {
    beta_ = stage.beta;
    streams_ = stage.streams;
    step_ = 0;
    const BoundsMap *map = load(exec_, maps_, choose_maps(stage));
    const ConstMatrix x = population_.x();
    const Matrix z = z_;
    exec_.for_each(z.rows, z.columns,
                   [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { z(i, j) = map[i].to_z(x(i, j)); });
    for (const size_t half : {0, 1}) {
      const SampleRange other = halves_[1 - half];
      for (int fit = 0; fit < stage.fits; ++fit)
        shapes_[half].update(other.of(z), population_.family_size() + other.first,
                             stage.effective_samples / 2, other.of(others_));
      whiten(shapes_[half], other, others_);
      whiten(shapes_[half], halves_[half], w_);
    }
    partners_.choose(others_, stage.samples);

    double *density = density_.data();
    const double *log_likelihood = population_.log_likelihood();
    const double beta = beta_;
    evaluate_prior(x, density);
    exec_.for_each(z.columns,
                   [=] GRAFT_HOST_DEVICE(size_t j) { density[j] += beta * log_likelihood[j]; });
  }

  // Of the log density at the proposal. Where the model has no finite gradient, any function of the
  // position keeps a trajectory reversible, so the likelihood's is left out.
  void gradient(Matrix result) {
    map_proposal();
    population_.evaluate_gradient(x_, result);
    Matrix background;
    if (Model *factor = population_.background()) {
      background = background_gradient_.matrix(x_.rows, x_.columns);
      factor->gradient(x_, background);
    }
    const BoundsMap *map = maps_.data();
    const Marginal *prior = population_.prior();
    const ConstMatrix x = x_;
    const Matrix z = z_; // becomes the gradient by z
    const double beta = beta_;
    exec_.for_each(z.rows, z.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      const auto finite = [](double value) { return std::fabs(value) < infinity ? value : 0; };
      const double rest = background.data != nullptr ? finite(background(i, j)) : 0;
      z(i, j) = map[i].pull_back(z(i, j), x(i, j),
                                 beta * finite(result(i, j)) + rest - prior[i].slope(x(i, j)));
    });
    for (const size_t half : {0, 1})
      multiply_lower(exec_, 1, transposed(shapes_[half].factor()), halves_[half].of(z_),
                     halves_[half].of(result));
  }

  // Accepts with probability min(1, exp(log_factor) p(proposal) / p(current)), and ends the step.
  const ProposalFate *decide(const double *log_factor) {
    const double *prior = proposed_prior_.data();
    const double *likelihood = proposed_likelihood_.data();
    map_proposal();
    evaluate_prior(x_, proposed_prior_.data());
    population_.evaluate_likelihood(x_, proposed_likelihood_.data());

    double *density = density_.data();
    double *log_likelihood = population_.log_likelihood();
    ProposalFate *verdicts = verdicts_.data();
    const MoveStreams streams = streams_;
    const size_t step = step_++;
    const double beta = beta_;
    exec_.for_each(x_.columns, [=] GRAFT_HOST_DEVICE(size_t j) {
      const double proposed = prior[j] + tempered(beta, likelihood[j]);
      const double ratio = std::exp(proposed - density[j] + log_factor[j]);
      const bool accept = streams.accept.uniform({streams.first_sample + j, step, 0}) < ratio;
      // A trajectory that diverges loses kinetic energy too, and one that ends on a penalty does
      // not.
      const bool is_ruled_out =
          proposed == -infinity || (proposed < density[j] - 1000 && log_factor[j] > -10);
      verdicts[j] = {ratio > 0 ? std::fmin(ratio, 1.0) : 0, accept, is_ruled_out};
      if (accept) {
        density[j] = proposed;
        log_likelihood[j] = likelihood[j];
      }
    });

    const Matrix w = w_;
    const Matrix x = population_.x();
    const ConstMatrix new_w = proposal_;
    const ConstMatrix new_x = x_;
    exec_.for_each(w.rows, w.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      if (verdicts[j].is_accepted) {
        w(i, j) = new_w(i, j);
        x(i, j) = new_x(i, j);
      }
    });
    return verdicts;
  }

  std::vector<Matrix> adaptation() const { return {shapes_[0].factor(), shapes_[1].factor()}; }
  Position position() { return {{w_, as_row(density_.data(), w_.columns)}, {}, {&step_}}; }

  // The rest is public only because nvcc allows no device lambda in a private member.

  // A logarithm's softness is sqrt(m4 / (3 m2)) of its values. That is their sd if they are normal,
  // and nears the largest if they have a heavy tail, which then stays on the logarithmic side.
  // Values that span many decades keep their logarithm, since those moments would overflow.
  std::vector<BoundsMap> choose_maps(const StageSetting &stage) {
    const Prior &priors = population_.host_prior();
    const auto is_logarithm = [](const Marginal &m) { return m.transform.kind == Transform::exp; };
    std::vector<double> moments;
    if (std::any_of(priors.begin(), priors.end(), is_logarithm)) {
      const ConstMatrix t = population_.x();
      const double *mean = load(exec_, mean_, stage.mean);
      moments = sum_(2 * t.rows, t.columns, [=] GRAFT_HOST_DEVICE(size_t row, size_t j) {
        const double relative = std::expm1(t(row / 2, j) - mean[row / 2]);
        return relative * relative * (row % 2 == 0 ? 3 : relative * relative);
      });
    }
    std::vector<BoundsMap> maps;
    for (size_t i = 0; i < priors.size(); ++i) {
      const Marginal &prior = priors[i];
      if (!is_logarithm(prior) || stage.sd[i] > 4 || std::abs(stage.mean[i]) > 200) {
        maps.push_back(
            {{{prior.low, prior.high}, stage.sd[i] > 0 ? stage.sd[i] : prior.sd}, false});
        continue;
      }
      const double spread = std::sqrt(moments[2 * i + 1] / moments[2 * i]);
      maps.push_back({{{std::exp(prior.low), std::exp(prior.high)},
                       std::exp(stage.mean[i]) * (std::isnormal(spread) ? spread : 1)},
                      true});
    }
    return maps;
  }

  void map_proposal() {
    for (const size_t half : {0, 1})
      multiply_lower(exec_, 1, shapes_[half].factor(), halves_[half].of(proposal_),
                     halves_[half].of(z_));
    const BoundsMap *map = maps_.data();
    const double *first_mean = shapes_[0].mean();
    const double *second_mean = shapes_[1].mean();
    const size_t middle = halves_[1].first;
    const Matrix z = z_;
    const Matrix x = x_;
    exec_.for_each(z.rows, z.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      z(i, j) += j < middle ? first_mean[i] : second_mean[i];
      x(i, j) = map[i].to_t(z(i, j));
    });
  }

  // Of z, which must be the one that gives x.
  void evaluate_prior(ConstMatrix x, double *result) {
    const BoundsMap *map = maps_.data();
    const Marginal *prior = population_.prior();
    const ConstMatrix z = z_;
    exec_.sum_columns(z.rows, z.columns, result, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      return prior[i].log_density(x(i, j)) + map[i].log_slope(z(i, j), x(i, j));
    });
    population_.add_background(x, result);
  }

private:
  void whiten(const Moments<Exec> &shape, SampleRange fold, Matrix result) {
    exec_.copy(fold.of(z_), fold.of(result));
    shift_rows(exec_, -1, shape.mean(), fold.of(result));
    solve_lower(exec_, shape.factor(), fold.of(result));
  }

  Exec &exec_;
  RowSums<Exec> sum_;
  Population<Exec> &population_;
  std::array<SampleRange, 2> halves_;
  std::array<Moments<Exec>, 2> shapes_;
  Partners<Exec> partners_;
  std::array<Buffer<Exec>, 5> arrays_;
  Matrix w_, others_, proposal_;
  Matrix z_, x_; // of the proposal
  Buffer<Exec> density_, proposed_prior_, proposed_likelihood_, background_gradient_, mean_;
  Buffer<Exec, BoundsMap> maps_;
  Buffer<Exec, ProposalFate> verdicts_;
  MoveStreams streams_;
  double beta_ = 0;
  size_t step_ = 0;
};

} // namespace graft
