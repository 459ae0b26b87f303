#include "sampler/levels.hpp"

#include "sampler/sampler.hpp"

#include <algorithm>

namespace graft {

Levels::Levels(const Communicator &communicator, std::vector<double> own, size_t first_sample,
               size_t all_samples)
    : communicator_(communicator), own_(std::move(own)), pool_(std::min<size_t>(all_samples, 2048)),
      best_(communicator.max(*std::max_element(own_.begin(), own_.end()))) {
  for (size_t k = 0; k < pool_.size(); ++k)
    if (const size_t j = k * all_samples / pool_.size();
        j >= first_sample && j < first_sample + own_.size())
      pool_[k] = own_[j - first_sample];
  communicator.sum_in_place(pool_.data(), pool_.size());
  pool_.erase(std::remove(pool_.begin(), pool_.end(), -infinity), pool_.end());
  std::sort(pool_.begin(), pool_.end());
}

double Levels::count_above(double level) const {
  const auto is_above = [=](double value) { return value > level; };
  return communicator_.sum(static_cast<double>(std::count_if(own_.begin(), own_.end(), is_above)));
}

double Levels::quantile(double share) const {
  return pool_.empty() ? -infinity
                       : pool_[static_cast<size_t>(share * static_cast<double>(pool_.size() - 1))];
}

double Levels::best_below(double level) const {
  double best = -infinity;
  for (const double value : own_)
    best = value < level ? std::max(best, value) : best;
  return communicator_.max(best);
}

// The cliff is the drop from the samples near the best to the next one. It counts if it dwarfs the
// spread of the rest. On a sloped penalty it does not, but it dwarfs the best log likelihood; then
// it counts while the samples above it are so few that chance decides their share.
std::optional<double> Levels::find_cliff() const {
  constexpr double few = 100;
  const double median = quantile(0.5);
  const double range = best_ - median;
  if (pool_.empty() || range < 2 * Floor::margin)
    return std::nullopt;
  const double foot = best_below(best_ - range / 16);
  const double drop = best_ - foot;
  const bool dwarfs_spread = drop > range / 2 && range / 4 > median - quantile(0.25);
  const double above = count_above(foot);
  const bool dwarfs_best = drop > range / 8 && drop / few * above > std::abs(best_);
  if (drop >= 2 * Floor::margin && (dwarfs_spread || (dwarfs_best && above < few)))
    return foot + drop / 2;
  return std::nullopt;
}

} // namespace graft
