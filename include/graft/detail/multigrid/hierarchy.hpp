// The levels of multigrid, built on the executor. Across ranks each level is split like the finest,
// until one is small enough for every rank to hold it whole.
#pragma once

#include <graft/detail/multigrid/checks.hpp>
#include <graft/detail/multigrid/coarse_inverse.hpp>
#include <graft/detail/multigrid/findings.hpp>
#include <graft/detail/multigrid/transfer.hpp>

#include <deque>
#include <optional>

namespace graft::detail {

constexpr std::size_t most_levels = 40;

// Steps x += omega W (b - A x) with these omegas make the Chebyshev polynomial that damps the upper
// part of the spectrum of W A. It grows off the real axis, so advection needs a narrower part.
template <class Real>
std::vector<Real> chebyshev_steps(int count, bool is_unsymmetric) {
  const double pi = std::acos(-1.0),
               lowest = is_unsymmetric ? 0.3 : std::clamp(0.6 / (count * count), 0.03, 0.25);
  std::vector<Real> omegas(count);
  for (int k = 0; k < count; ++k)
    omegas[k] =
        static_cast<Real>(2 / (1 + lowest + (1 - lowest) * std::cos(pi * (k + 0.5) / count)));
  return omegas;
}

// All ranks call its members together, inside together(). They are public, as nvcc's lambdas
// require.
template <class Exec, class Scalar>
struct Hierarchy {
  using Real = typename LanesOf<Scalar>::Real;
  static constexpr int S = LanesOf<Scalar>::count;
  using Fine = Level<Exec, Real, S>;
  using Step = Transfer<Exec, Real, S>;
  using Coarsest = CoarseInverse<Exec, Real, S>;

  // A level's strengths come from its values, so the symbolic and numeric parts take turns.
  Hierarchy(Exec &exec, SparseView<Scalar> a, Numbering numbering, const MultigridOptions &options)
      : loops(exec), faults(exec, a.rows), threshold(options.strength_threshold) {
    require_sound(options, a.rows, a.columns - (numbering.columns() - numbering.rows));
    const bool has_modes = options.near_null.columns > 0;
    has_one_field = options.fields == 1 && !has_modes;
    omegas.resize(options.smoothing_steps + (has_modes ? 1 : 0));
    levels.emplace_back(exec, lanes_of(a), std::move(numbering), true).update(loops);
    faults.require_usable_lane(levels[0]);
    look_at_symmetry();
    const std::size_t mean_entries = total(a.entries) / ranks().size();
    most_entries = std::min<std::size_t>(16 * std::max(a.entries, mean_entries) + 100000, INT_MAX);
    Unknowns<Exec> unknowns = finest_unknowns(options);
    const auto is_small = [&] {
      return !levels.back().numbering.is_split() && levels.back().a.rows <= Coarsest::most_rows;
    };
    while (!is_small() && coarsen(unknowns)) {
    }
    if (is_small())
      coarsest.emplace(exec, levels.back().a.rows).update(loops, levels.back());
    work = {};
  }

  const Ranks &ranks() const { return levels[0].numbering.ranks; }

  std::size_t total(std::size_t own) const { return total_over(ranks(), own); }

  void look_at_symmetry() {
    is_unsymmetric = total(count_unsymmetric_rows(loops.exec, levels[0])) > 0;
    omegas = chebyshev_steps<Real>(static_cast<int>(omegas.size()), is_unsymmetric);
  }

  // On this rank's finest level. A single lane's first values have chosen the aggregates.
  bool fits_values() const {
    return transfers.empty() || (S == 1 && !has_new_values) ||
           count_broken_links(loops.exec, levels[0], transfers[0].marks.data(), 0.01F) == 0;
  }

  Unknowns<Exec> finest_unknowns(const MultigridOptions &options) {
    Unknowns<Exec> unknowns;
    const Fine &level = levels[0];
    if (const ConstMatrix modes = options.near_null; modes.columns > 0) {
      loops.exec.copy(modes, unknowns.modes.matrix(modes.rows, modes.columns));
      loops.exec.synchronize();
      unknowns.mode_count = static_cast<int>(modes.columns);
      unknowns.per_node = options.fields;
    } else if (options.fields > 1) {
      std::vector<int> fields(level.a.columns);
      for (std::size_t k = 0; k < fields.size(); ++k)
        fields[k] = static_cast<int>(level.numbering.global(k) % options.fields);
      upload(loops.exec, fields, unknowns.fields);
    }
    return unknowns;
  }

  // Returns false once the smoother can do for the last level alone.
  bool coarsen(Unknowns<Exec> &unknowns) {
    Exec &exec = loops.exec;
    Fine &fine = levels.back();
    const std::size_t all_rows = fine.numbering.all_rows();
    const bool is_split = fine.numbering.is_split();
    // Aggregates that the ranks cut short make the levels fill in.
    if (is_split && (all_rows <= 2048 + 64 * ranks().size() ||
                     2 * total(fine.a.entries) > 3 * total(levels[0].a.entries)))
      return gather(unknowns);
    Step step;
    Unknowns<Exec> next;
    if (unknowns.mode_count > 0) {
      const auto nodes = aggregate_nodes(exec, fine, unknowns.per_node, threshold / 3);
      step.t = membership<S>(exec, fine.a.rows, fine.a.rows, nodes.of(), nodes.size,
                             unknowns.per_node, unknowns.mode_count);
      step.smoothing = Step::Smoothing::whole;
    } else {
      step.marks =
          mark_couplings(exec, fine.a, fine.diagonal.data(), unknowns.fields.data(), threshold);
      // They could not merge, and the levels would only fill in.
      if (is_split && 30 * total(count_stranded(exec, {fine.a, step.marks.data()})) > all_rows)
        return gather(unknowns);
      const Aggregates<Exec> aggregates(exec, {fine.a, step.marks.data()});
      step.t =
          membership<S>(exec, fine.a.rows, fine.a.rows, aggregates.of(), aggregates.size, 1, 1);
    }
    Numbering numbering(fine.numbering.ranks, step.t.pattern.columns);
    // Fields that are not coupled to themselves are an accident of the numbering.
    if (numbering.all_rows() == 0 && levels.size() == 1 && !has_one_field &&
        unknowns.mode_count == 0) {
      has_one_field = true;
      unknowns = {};
      return true;
    }
    if (numbering.all_rows() == 0 && levels.size() == 1)
      require_dominance(exec, fine);
    const bool has_stalled =
        10 * numbering.all_rows() > 9 * all_rows || levels.size() + 2 >= most_levels;
    if (is_split &&
        (has_stalled || (unknowns.mode_count > 0 && 4 * numbering.all_rows() > 3 * all_rows)))
      return gather(unknowns);
    if (numbering.all_rows() == 0 || has_stalled)
      return false;
    if (unknowns.mode_count > 0)
      fit_modes(exec, unknowns, step.t.view(), next);
    add_ghost_rows(exec, fine.ghosts, numbering, step.t);
    add_level(std::move(step), std::move(numbering), unknowns, std::move(next));
    return true;
  }

  // The next level is this one, whole on every rank. So T gives each unknown its global number.
  bool gather(Unknowns<Exec> &unknowns) {
    Exec &exec = loops.exec;
    Fine &fine = levels.back();
    // A rank without rows needs none, and then has no part in a cycle.
    const std::size_t all_rows = fine.numbering.all_rows(), n = levels[0].a.rows > 0 ? all_rows : 0;
    for (std::size_t i = 0; i < n; ++i)
      fine.numbering.local(static_cast<std::int64_t>(i));
    fine.take_new_ghosts(exec);
    fine.update(loops);
    std::vector<int> numbers(n);
    for (std::size_t k = 0; k < n; ++k)
      numbers[k] = static_cast<int>(fine.numbering.global(k));
    Buffer<Exec, int> storage;
    upload(exec, numbers, storage);
    Step step;
    step.t = membership<S>(exec, n, n, storage.data(), n, 1, 1);
    step.smoothing = Step::Smoothing::none;
    Unknowns<Exec> next{{}, {}, unknowns.mode_count, unknowns.per_node};
    if (const std::size_t m = unknowns.mode_count; m > 0) {
      std::vector<double> all(all_rows * m);
      exec.copy(as_row(unknowns.modes.data(), fine.a.rows * m),
                as_row(all.data() + (fine.a.rows > 0 ? numbers[0] * m : 0), fine.a.rows * m));
      exec.synchronize();
      ranks().together([] {});
      ranks().sum(all.data(), all.size());
      upload(exec, all, next.modes);
    }
    if (!has_one_field && unknowns.mode_count == 0) {
      Buffer<Exec, int> fields;
      exec.copy(as_row(unknowns.fields.data(), fine.a.rows),
                fields.matrix(1, n).block(0, 0, 1, fine.a.rows));
      fine.ghosts.run(exec, LaneView<int, 1>{fields.data()});
      exec.synchronize();
      unknowns.fields = std::move(fields);
    }
    most_entries = INT_MAX;
    add_level(std::move(step), Numbering(Ranks(), n), unknowns, std::move(next));
    return true;
  }

  void add_level(Step made, Numbering numbering, Unknowns<Exec> &unknowns, Unknowns<Exec> next) {
    Exec &exec = loops.exec;
    const Fine &fine = levels.back();
    Step &step = transfers.emplace_back(std::move(made));
    step.is_unsymmetric = is_unsymmetric;
    step.fields = std::move(unknowns.fields);
    step.form(loops, fine, numbering, most_entries, work);
    Fine &level = levels.emplace_back(exec, step.coarse.view(), std::move(numbering), false);
    step.pass_masses(loops, fine, level);
    level.update(loops);
    if (!has_one_field && next.mode_count == 0) {
      int *fields = next.fields.reserve(level.a.columns);
      inherit_fields(exec, step.fields.data(), step.t.pattern, level.a.rows, fields);
      level.ghosts.run(exec, LaneView<int, 1>{fields});
    }
    unknowns = std::move(next);
  }

  std::array<graft_status, S> update() {
    levels[0].update(loops);
    look_at_symmetry();
    has_new_values = true;
    for (std::size_t l = 0; l < transfers.size(); ++l) {
      transfers[l].is_unsymmetric = is_unsymmetric;
      transfers[l].update(loops, levels[l], work);
      transfers[l].pass_masses(loops, levels[l], levels[l + 1]);
      levels[l + 1].update(loops);
    }
    if (coarsest)
      coarsest->update(loops, levels.back());
    return faults.statuses(levels[0]);
  }

  // Whether the cycle is near the inverse on every vector, in all lanes. The aggregates see to that
  // if the matrix is like that of diffusion, and no null vector has turned up.
  bool is_near_inverse() const {
    Exec &exec = loops.exec;
    if (!has_one_field || is_unsymmetric)
      return false;
    std::size_t doubts = count_rows_unlike_diffusion(exec, levels[0]);
    for (std::size_t l = 1; l < levels.size(); ++l)
      doubts += count_null_rows(exec, levels[l]);
    doubts += fits_values() ? 0 : 1;
    // A coarse entry may also be small because its terms cancel, which does no harm. So those count
    // only where the matrix has contrasts that could break a link.
    if ((has_new_values || S > 1) && total(count_contrasts(exec, levels[0])) > 0)
      for (std::size_t l = 1; l < transfers.size(); ++l)
        doubts += count_broken_links(exec, levels[l], transfers[l].marks.data(), 1e-3F);
    if (coarsest)
      for (const Real spring : download(exec, coarsest->springs.data(), levels.back().a.rows * S))
        doubts += spring != 0 ? 1 : 0;
    return total(doubts) == 0 && levels[0].numbering.all_rows() > Coarsest::most_rows;
  }

  LaneLoops<Exec, S> loops;
  FaultFinder<Exec, Scalar> faults;
  double threshold;
  bool has_one_field = true, is_unsymmetric = false, has_new_values = false;
  std::size_t most_entries = 0; // of any product
  std::vector<Real> omegas;
  std::deque<Fine> levels;
  std::deque<Step> transfers;
  std::optional<Coarsest> coarsest; // unless the smoother does for the last level
  Buffer<Exec, float> work;
};

} // namespace graft::detail
