// Makes the attempts of the plan in turn, until one solves the system, and remembers that one.
#pragma once

#include "sparse/solve/verdict.hpp"

namespace graft::sparse {

// All ranks call its members together, with the same settings.
class Solver {
public:
  using Observer = std::function<void(const Attempt &, const Answer &)>;

  // All three must outlive it. Throws if the settings ask for a method that cannot take the matrix.
  Solver(const Settings &settings, const Communicator &ranks, Backend &backend, int threads);

  // The root calls observe after each attempt, and gets the verdict. Throws the failure of the only
  // attempt, or one that no other could get round.
  Verdict solve(ConstMatrix b, const Observer &observe);

  // After the matrix has new values. It sets up again for the attempt that succeeded last.
  void renew();

private:
  const Survey &surveyed();
  Planner planner();
  DirectSolver &analysed();
  DirectSolver &factored();
  template <class List>
  std::vector<Attempt> planned(List list);
  void try_in_turn(const std::vector<Attempt> &plan, const SparseSystem &problem,
                   const Observer &observe, Verdict &verdict);
  Answer make(const Attempt &attempt, const SparseSystem &problem);

  const Settings &settings_;
  const Communicator &ranks_;
  Backend &backend_;
  int threads_;
  std::optional<Attempt> successful_;
  // On the root
  std::optional<Survey> survey_; // of the present values
  std::optional<DirectSolver> direct_;
  bool is_factored_ = false;
};

} // namespace graft::sparse
