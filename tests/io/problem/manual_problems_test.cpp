// The manual's problem files load, once they have small arrays and the tables that they leave out.
#include "support/manual.hpp"
#include "support/shell.hpp"

#include <graft/problem.h>

#include <hdf5_hl.h>

#include <array>

#include "support/harness.hpp"

using namespace test;

namespace {

constexpr size_t slips = 288;
constexpr const char *three_sums = "[model]\ntype = 'linear'\ngreen = [[1, 1, 1]]\ndata = [1]\n"
                                   "sigma = 1\n[[parameters]]\nname = 'x'\ncount = 3\n";
constexpr const char *normal = "prior = { type = 'normal', mean = 0, sd = 1 }\n";

std::vector<std::string> problems_in(const std::string &page, size_t count) {
  std::vector<std::string> texts;
  for (const CodeBlock &block : parse_page(read_source("docs/" + page)).blocks)
    if (block.language == "toml")
      texts.push_back(block.text);
  ck_assert_uint_eq(texts.size(), count);
  return texts;
}

std::string block_of(const std::string &name, size_t count) {
  return "[[parameters]]\nname = '" + name + "'\ncount = " + std::to_string(count) + '\n' + normal;
}

class Folder : public Scratch {
public:
  // An array is told by its content, so text will do under any name.
  void write_identity(const std::string &name, size_t rows, size_t columns) const {
    std::string text;
    for (size_t i = 0; i < rows; ++i)
      for (size_t j = 0; j < columns; ++j)
        text += {i == j ? '1' : '0', j + 1 < columns ? ' ' : '\n'};
    write(name, text);
  }

  // Each has two rows of ones.
  void write_hdf5(const std::string &name,
                  const std::vector<std::pair<const char *, size_t>> &widths) const {
    const hid_t file = H5Fcreate(path(name).c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    for (const auto &[dataset, columns] : widths) {
      const std::array<hsize_t, 2> shape{2, columns};
      const std::vector<double> ones(2 * columns, 1);
      ck_assert(H5LTmake_dataset_double(file, dataset, 2, shape.data(), ones.data()) >= 0);
    }
    H5Fclose(file);
  }

  void assert_loads(const std::string &text) const {
    write("problem.toml", text);
    graft_problem *problem = nullptr;
    ASSERT_OK(graft_problem_read(path("problem.toml").c_str(), nullptr, &problem));
    graft_problem_free(problem);
  }
};

START_TEST(the_slip_problem_loads_with_its_additions) {
  const Folder folder;
  for (const char *name : {"green.txt", "gnss_green.txt"})
    folder.write_identity(name, 2, slips);
  for (const char *name : {"data.txt", "gnss.txt", "gnss_sigma.txt"})
    folder.write(name, "1 2\n");
  for (const char *name : {"cd.txt", "insar_cd.npy", "cmu.h5"})
    folder.write_identity(name, 2, 2);
  folder.write_hdf5("insar.h5", {{"green", slips + 3}, {"los", 1}});
  folder.write_hdf5("kernel.h5", {{"layer1", slips}, {"layer2", slips}});

  const std::string slip = problems_in("sampler.md", 1)[0];
  const std::vector<std::string> additions = problems_in("datasets.md", 3);
  folder.assert_loads(slip);
  folder.assert_loads(slip.substr(slip.find("[[parameters]]")) + additions[0]);
  folder.assert_loads(slip + additions[1]);
}
END_TEST

START_TEST(the_cascade_loads) {
  const Folder folder;
  const std::string earlier = std::string(three_sums) + normal;
  folder.write("static.toml", earlier);
  ASSERT_EXITS(folder.run("graft sample static.toml --samples 512"), 0, "Wrote static.nc");
  folder.assert_loads(earlier + "[[datasets]]\ngreen = [[1, 0, 0]]\ndata = [1]\nsigma = 1\n" +
                      problems_in("datasets.md", 3)[2]);
}
END_TEST

START_TEST(the_priors_load) {
  const Folder folder;
  folder.write("last_year.txt", "1 2 3\n");
  folder.write_identity("smoothing.npy", 3, 3);
  for (const std::string &prior : problems_in("priors.md", 2))
    folder.assert_loads(three_sums + prior);
}
END_TEST

START_TEST(the_raw_array_loads) {
  constexpr size_t observations = 351;
  const Folder folder;
  folder.write("g.bin", std::string(observations * slips * sizeof(float), '\x3f'));
  folder.write_identity("data.txt", observations, 1);
  folder.assert_loads(block_of("slip", slips) +
                      "[model]\ntype = 'linear'\ndata = 'data.txt'\nsigma = 1\n" +
                      problems_in("files.md", 1)[0]);
}
END_TEST

START_TEST(the_plugins_load) {
  const Folder folder;
  ASSERT_EXITS(folder.run(R"(cp "$GRAFT_SOURCE"/examples/earthquake-location/picks.txt . &&
                             ln -s "$GRAFT_BIN"/../lib/simple-location.so model.so)"),
               0, "");
  folder.assert_loads(problems_in("models.md", 1)[0] + block_of("depth", 3) +
                      block_of("origin_time", 1));
  // The group "location" samples that file.
  ck_assert(problems_in("tutorial.md", 1)[0] ==
            read_source("examples/earthquake-location/problem.toml"));
}
END_TEST

const Registration problems({"manual-problems",
                             on_cpu,
                             {the_slip_problem_loads_with_its_additions, the_cascade_loads,
                              the_priors_load, the_raw_array_loads, the_plugins_load},
                             needs_source});

} // namespace
