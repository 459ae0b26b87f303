// The program's commands, given matrices in each format and numbers of any size.
#include "io/arrays/arrays.hpp"
#include "io/checkpoint/identity.hpp"
#include "io/hdf5.hpp"
#include "io/problem/problem.hpp"

#include <hdf5_hl.h>

#include <array>

#include "support/harness.hpp"

using namespace test;
using namespace std::string_literals;

namespace {

// A x = b for x = (1, 2, 3). A is not symmetric, so that a transpose would show.
class System : public Scratch {
public:
  System() {
    const std::array<double, 9> a{4, 1, 0, 2, 5, 1, 0, 3, 6};
    const std::string header = "{'descr': '"s +
                               (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<') +
                               "f8', 'fortran_order': False, 'shape': (3, 3), }\n";
    write("A.npy", "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header +
                       std::string(reinterpret_cast<const char *>(a.data()), sizeof a));
    const std::array<hsize_t, 2> shape{3, 3};
    const hid_t file = H5Fcreate(path("A.h5").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    ck_assert(H5LTmake_dataset_double(file, "A", 2, shape.data(), a.data()) >= 0);
    H5Fclose(file);
    write("A.csv", ",u,v,w\n0,4,1,0\n1,2,5,1\n2,0,3,6\n");
    write("b.txt", "6\n15\n24\n");
  }

  void assert_solves(const std::string &command) const {
    ASSERT_EXITS(run("rm -f x.mtx; " + command + " -o x.mtx"), 0, "3 unknowns, 7 entries");
    const std::vector<double> x = graft::io::read_array(path("x.mtx")).values;
    for (size_t i = 0; i < 3; ++i)
      ASSERT_NEAR(x.at(i), i + 1.0, 1e-7);
  }
};

START_TEST(a_matrix_is_read_from_each_format) {
  const System system;
  for (const std::string matrix : {"A.npy", "A.h5", "A.h5:/A", "A.csv"})
    system.assert_solves("graft solve " + matrix + " b.txt");
  system.assert_solves("cat A.npy | graft solve /dev/stdin b.txt");
  system.assert_solves("cat b.txt | graft solve A.h5 /dev/stdin");
  system.write("A.mtx.gz", "\x1F\x8B\x08\0"s);
  ASSERT_EXITS(system.run("graft solve A.mtx.gz b.txt -o y.mtx"), 2, "unpack it with gunzip");
}
END_TEST

START_TEST(ranks_read_binary_matrices) {
  const System system;
  system.assert_solves(mpirun(2) + " graft solve A.npy b.txt --method gmres");
  ASSERT_EXITS(system.run(mpirun(2) + " graft tune spmv A.h5 --iterations 2 -o spmv.schedule"), 0,
               "3 unknowns, 7 entries");
}
END_TEST

std::string problem_with_bounds(const std::string &low, const std::string &high) {
  return "[model]\ntype = \"linear\"\ngreen = [[1.0]]\ndata = [1.0]\nsigma = 1.0\n"
         "[[parameters]]\nname = \"x\"\n"
         "prior = { type = \"truncated_normal\", mean = 0, sd = 1, low = " +
         low + ", high = " + high + " }\n";
}

START_TEST(an_identity_keeps_every_double) {
  const Scratch scratch;
  for (const char *text :
       {"1.7976931348623157e+308", "1.7976931348623155e+308", "2.2250738585072014e-308",
        "4.94065645841247e-324", "0.1", "9223372036854775807"}) {
    scratch.write("p.toml", problem_with_bounds("-inf", text));
    const graft::io::Problem problem = graft::io::read_problem(scratch.path("p.toml"), nullptr);
    graft::io::Identity identity(problem);
    ASSERT_SAME_TEXT(identity.facts.at("parameters[1].prior.high"), text);
    identity.probe.scores = {std::strtod(text, nullptr), -HUGE_VAL};
    const graft::io::Identity stored(identity.text());
    ck_assert(stored.facts == identity.facts && stored.probe.scores == identity.probe.scores);
  }
}
END_TEST

START_TEST(the_largest_doubles_may_bound_a_prior) {
  const Scratch scratch;
  scratch.write("p.toml", problem_with_bounds("-1.7976931348623157e308", "1.7976931348623157e308"));
  ASSERT_EXITS(scratch.run("graft sample p.toml -o r.h5"), 0, "");
  const std::string summary = scratch.run("graft summary r.h5 --json").output;
  const std::string key = "\"log_evidence\" :";
  ASSERT_CONTAINS(summary, key);
  // The datum is N(0, 2).
  ASSERT_NEAR(std::strtod(&summary[summary.find(key) + key.size()], nullptr),
              -0.25 - (0.5 * std::log(4 * M_PI)), 0.05);
}
END_TEST

const Registration group({"input-formats",
                          on_cpu,
                          {a_matrix_is_read_from_each_format, an_identity_keeps_every_double,
                           the_largest_doubles_may_bound_a_prior}});
const Registration
    on_ranks({"input-formats-ranks", on_cpu, {ranks_read_binary_matrices}, needs_mpi});

} // namespace
