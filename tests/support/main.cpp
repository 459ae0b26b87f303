// Runs every group on the CPU, then on the GPU. GRAFT_DEVICE=cpu skips the GPU, and
// GRAFT_DEVICE=gpu makes its absence a failure. Arguments select groups by name, or a device by
// "cpu" or "gpu".
#include <graft/device.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "support/harness.hpp"

namespace test {
namespace {

std::vector<Group> &groups() {
  static std::vector<Group> all;
  return all;
}

struct Tally {
  int passed = 0, failed = 0, skipped = 0;
};

void run(const Group &group, const std::string &title, Tally &tally) {
  TCase *tests = tcase_create(group.name);
  for (const TTest *test : group.tests)
    tcase_add_test(tests, test);
  Suite *suite = suite_create(title.c_str());
  suite_add_tcase(suite, tests);
  SRunner *runner = srunner_create(suite);
  srunner_set_fork_status(runner, CK_NOFORK); // CUDA does not survive fork
  srunner_run_all(runner, CK_ENV);
  tally.failed += srunner_ntests_failed(runner);
  tally.passed += srunner_ntests_run(runner) - srunner_ntests_failed(runner);
  srunner_free(runner);
}

class Selection {
public:
  Selection(char **first, char **last) {
    for (const std::string &word : std::vector<std::string>(first, last))
      (word == "cpu" || word == "gpu" ? devices_ : names_).push_back(word);
  }

  bool has(const std::string &device, const Group &group) const {
    return allows(devices_, device) && allows(names_, group.name) &&
           (group.devices & (device == "gpu" ? on_gpu : on_cpu)) != 0;
  }

private:
  static bool allows(const std::vector<std::string> &words, const std::string &word) {
    return words.empty() || std::count(words.begin(), words.end(), word) != 0;
  }

  std::vector<std::string> devices_, names_;
};

std::string device_variable() {
  const char *value = std::getenv("GRAFT_DEVICE");
  return value != nullptr ? value : "";
}

} // namespace

Registration::Registration(Group group) { groups().push_back(std::move(group)); }

bool is_on_gpu() { return device_variable() == "gpu"; }

const char *needs_data() {
  return std::getenv("GRAFT_TEST_DATA") == nullptr ? "GRAFT_TEST_DATA is not set" : nullptr;
}

std::string data_path(const std::string &name) {
  return std::getenv("GRAFT_TEST_DATA") + ('/' + name);
}

} // namespace test

int main(int argc, char **argv) {
  using namespace test;
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const Selection selection(argv + 1, argv + argc);
  const bool use_gpu =
      is_on_gpu() || std::string(graft_device_info()).find("GPU 0") != std::string::npos;

  Tally tally;
  for (const std::string device : {"cpu", "gpu"})
    for (const Group &group : groups()) {
      if (!selection.has(device, group))
        continue;
      setenv("GRAFT_DEVICE", device.c_str(), 1);
      const std::string title = group.name + (" on the " + device);
      const char *obstacle = group.obstacle != nullptr ? group.obstacle() : nullptr;
      if (is_on_gpu() && !use_gpu)
        obstacle = "no GPU is in use";
      if (obstacle == nullptr) {
        run(group, title, tally);
      } else {
        std::printf("Skipped %s: %s\n", title.c_str(), obstacle);
        tally.skipped += static_cast<int>(group.tests.size());
      }
    }
  std::printf("%d passed, %d failed, %d skipped\n", tally.passed, tally.failed, tally.skipped);
  return tally.failed == 0 && tally.passed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
