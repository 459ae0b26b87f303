// PETSc, in whichever of its forms is the fastest for the matrix and the ranks at hand.
#include "bench.hpp"
#include "contest.hpp"

#ifdef WITH_PETSC
#include <petscksp.h>

#include <algorithm>

namespace bench {
namespace {

void check(PetscErrorCode code) {
  if (code != 0)
    require(false, "a call of PETSc failed");
}

template <class Handle>
using Shared = std::shared_ptr<std::remove_pointer_t<Handle>>;

// Calls create(arguments..., &handle).
template <class Handle, class Create, class... Arguments>
Shared<Handle> make(PetscErrorCode (*destroy)(Handle *), Create create, Arguments... arguments) {
  Handle handle = nullptr;
  check(create(arguments..., &handle));
  return {handle, [destroy](Handle old) { check(destroy(&old)); }};
}

template <class Handle>
struct Named {
  std::string name;
  Shared<Handle> handle;
};

template <class Handle, class Run>
Named<Handle> fastest(const std::vector<Named<Handle>> &candidates, Run run) {
  if (candidates.size() == 1)
    return candidates[0];
  std::vector<std::function<void()>> works;
  works.reserve(candidates.size());
  for (const Named<Handle> &candidate : candidates)
    works.emplace_back([&] { run(candidate.handle.get()); });
  const std::vector<double> times = race(works, 0.05);
  return candidates[std::min_element(times.begin(), times.end()) - times.begin()];
}

// The lengths of the block rows, in and outside the rank's own columns.
struct Lengths {
  std::vector<PetscInt> own, other;

  Lengths(const LocalRows &a, int block, bool is_upper) : own(a.rows() / block), other(own) {
    for (int row = 0; row < a.rows(); row += block)
      for (int k = a.starts[row]; k < a.starts[row + 1]; k += block)
        if (const std::int64_t column = a.columns[k] - a.first; !is_upper || column >= row)
          ++(column >= 0 && column < a.rows() ? own : other)[row / block];
  }
};

// Each form is made from the rows, since MatConvert to SELL can take quadratic time.
Shared<Mat> assemble(const LocalRows &a, const std::string &type) {
  const int block = type == MATBAIJ || type == MATSBAIJ ? a.block : 1;
  const Lengths all(a, block, false), upper(a, block, true);
  Shared<Mat> made = make(MatDestroy, MatCreate, PETSC_COMM_WORLD);
  Mat matrix = made.get();
  check(MatSetSizes(matrix, a.rows(), a.rows(), PETSC_DETERMINE, PETSC_DETERMINE));
  check(MatSetType(matrix, type.c_str()));
  if (type == MATSELL) {
    int ranks = 0;
    MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
    check(ranks == 1 ? MatSeqSELLSetPreallocation(matrix, 0, all.own.data())
                     : MatMPISELLSetPreallocation(matrix, 0, all.own.data(), 0, all.other.data()));
  } else {
    check(MatXAIJSetPreallocation(matrix, block, all.own.data(), all.other.data(), upper.own.data(),
                                  upper.other.data()));
  }
  if (type == MATSBAIJ)
    check(MatSetOption(matrix, MAT_IGNORE_LOWER_TRIANGULAR, PETSC_TRUE));
  const std::vector<PetscInt> columns(a.columns.begin(), a.columns.end());
  for (int i = 0; i < a.rows(); ++i) {
    const auto row = static_cast<PetscInt>(a.first + i);
    check(MatSetValues(matrix, 1, &row, a.starts[i + 1] - a.starts[i], &columns[a.starts[i]],
                       &a.values[a.starts[i]], INSERT_VALUES));
  }
  check(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  check(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
  if (type != MATSELL)
    check(MatSetOption(matrix, MAT_SYMMETRIC, PETSC_TRUE));
  return made;
}

class Petsc final : public Contender {
public:
  explicit Petsc(Problem &problem)
      : block_(problem.a.block), is_small_(problem.a.size < 50000),
        input_(vector_over(problem.input)), output_(vector_over(problem.output)),
        aij_(assemble(problem.a, MATAIJ)),
        blocks_(block_ > 1 ? assemble(problem.a, MATBAIJ) : aij_) {
    std::vector<Named<Mat>> forms{{"AIJ", aij_}, {"SBAIJ", assemble(problem.a, MATSBAIJ)}};
    if (block_ > 1)
      forms.push_back({"BAIJ", blocks_});
    else
      forms.push_back({"SELL", assemble(problem.a, MATSELL)});
    a_ = fastest(forms, [&](Mat a) { check(MatMult(a, input_.get(), output_.get())); });
  }

  void multiply() override { check(MatMult(a_.handle.get(), input_.get(), output_.get())); }

  // For these matrices ICC(0) is the same preconditioner as ILU(0), by entries or by blocks.
  void prepare_cg(Preconditioner preconditioner) override {
    std::vector<Named<PC>> forms;
    if (preconditioner == Preconditioner::jacobi) {
      forms = {make_pc(block_ > 1 ? PCPBJACOBI : PCJACOBI, blocks_)};
    } else {
      forms = {make_pc(PCBJACOBI, blocks_, PCILU), make_pc(PCBJACOBI, blocks_, PCICC)};
      if (block_ > 1)
        forms.push_back(make_pc(PCBJACOBI, aij_, PCILU));
    }
    const Named<PC> pc =
        fastest(forms, [&](PC form) { check(PCApply(form, input_.get(), output_.get())); });
    std::vector<Named<KSP>> methods{make_cg(pc, false)};
    if (is_small_)
      methods.push_back(make_cg(pc, true));
    cg_ = fastest(methods, [&](KSP cg) { solve_by(cg, most_iterations); });
  }

  int solve(int iteration_limit) override { return solve_by(cg_.handle.get(), iteration_limit); }

  std::string form() const override { return a_.name + cg_.name; }

private:
  Shared<Vec> vector_over(std::vector<double> &values) const {
    return make(VecDestroy, VecCreateMPIWithArray, PETSC_COMM_WORLD, block_,
                static_cast<PetscInt>(values.size()), PETSC_DECIDE, values.data());
  }

  Named<PC> make_pc(PCType type, const Shared<Mat> &source, PCType on_rank = nullptr) const {
    const Shared<PC> pc = make(PCDestroy, PCCreate, PETSC_COMM_WORLD);
    check(PCSetOperators(pc.get(), a_.handle.get(), source.get()));
    check(PCSetType(pc.get(), type));
    check(PCSetUp(pc.get()));
    if (on_rank == nullptr)
      return {type, pc};
    KSP *solvers = nullptr;
    PC inner = nullptr;
    check(PCBJacobiGetSubKSP(pc.get(), nullptr, nullptr, &solvers));
    check(KSPGetPC(solvers[0], &inner));
    check(PCSetType(inner, on_rank));
    check(PCSetUpOnBlocks(pc.get()));
    return {on_rank + std::string(source == aij_ ? "" : " by blocks"), pc};
  }

  // The variant with one reduction fewer does more work on vectors.
  static Named<KSP> make_cg(const Named<PC> &pc, bool saves_a_reduction) {
    const Shared<KSP> cg = make(KSPDestroy, KSPCreate, PETSC_COMM_WORLD);
    check(KSPSetPC(cg.get(), pc.handle.get()));
    check(KSPSetType(cg.get(), KSPCG));
    check(KSPCGUseSingleReduction(cg.get(), saves_a_reduction ? PETSC_TRUE : PETSC_FALSE));
    check(KSPSetNormType(cg.get(), KSP_NORM_UNPRECONDITIONED));
    return {", " + pc.name + (saves_a_reduction ? ", single reduction" : ""), cg};
  }

  int solve_by(KSP cg, int iteration_limit) const {
    PetscInt iterations = 0;
    check(KSPSetTolerances(cg, tolerance, 0, PETSC_DEFAULT, iteration_limit));
    check(KSPSolve(cg, input_.get(), output_.get()));
    check(KSPGetIterationNumber(cg, &iterations));
    return iterations;
  }

  int block_;
  bool is_small_;
  Shared<Vec> input_, output_;
  Shared<Mat> aij_, blocks_;
  Named<Mat> a_;
  Named<KSP> cg_;
};

} // namespace

std::unique_ptr<Contender> enter_petsc(Problem &problem) {
  return std::make_unique<Petsc>(problem);
}

std::shared_ptr<const std::string> start_petsc() {
  char version[256];
  check(PetscInitializeNoArguments());
  check(PetscGetVersion(version, sizeof version));
  return {new std::string(version), [](const std::string *text) {
            delete text;
            check(PetscFinalize());
          }};
}

} // namespace bench
#endif
