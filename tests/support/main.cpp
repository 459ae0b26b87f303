// Runs every group on the CPU, then on the GPU. GRAFT_DEVICE=cpu skips the GPU, and
// GRAFT_DEVICE=gpu makes its absence a failure. Arguments select groups by name, or a device by
// "cpu" or "gpu". With -jN, N of the CPU's groups run at a time, each in a process of its own.
#include <graft/device.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "support/workers.hpp"

#include "support/harness.hpp"

namespace test {
namespace {

std::vector<Group> &groups() {
  static std::vector<Group> all;
  return all;
}

bool has(const std::vector<std::string> &words, const std::string &word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

struct Arguments {
  Arguments(char **first, char **last) {
    for (const std::string &word : std::vector<std::string>(first, last))
      if (word.rfind("-j", 0) == 0)
        jobs = std::strtoul(word.c_str() + 2, nullptr, 10);
      else
        (word == "cpu" || word == "gpu" ? devices : names).push_back(word);
  }

  std::vector<Group> groups_on(const std::string &device) const {
    std::vector<Group> selected;
    for (const Group &group : groups())
      if ((devices.empty() || has(devices, device)) && (names.empty() || has(names, group.name)) &&
          (group.devices & (device == "gpu" ? on_gpu : on_cpu)) != 0)
        selected.push_back(group);
    return selected;
  }

  std::vector<std::string> devices, names;
  size_t jobs = 1;
};

Tally skip(const Group &group, const std::string &device, const char *reason) {
  std::printf("Skipped %s on the %s: %s\n", group.name, device.c_str(), reason);
  return {0, 0, static_cast<int>(group.tests.size())};
}

Tally run(const Group &group, const std::string &device) {
  setenv("GRAFT_DEVICE", device.c_str(), 1);
  if (const char *obstacle = group.obstacle != nullptr ? group.obstacle() : nullptr)
    return skip(group, device, obstacle);

  TCase *tests = tcase_create(group.name);
  for (const TTest *test : group.tests)
    tcase_add_test(tests, test);
  const std::string title = group.name + (" on the " + device);
  Suite *suite = suite_create(title.c_str());
  suite_add_tcase(suite, tests);
  SRunner *runner = srunner_create(suite);
  srunner_set_fork_status(runner, CK_NOFORK); // CUDA does not survive fork
  srunner_run_all(runner, CK_ENV);
  const int failed = srunner_ntests_failed(runner);
  const Tally tally{srunner_ntests_run(runner) - failed, failed, 0};
  srunner_free(runner);
  return tally;
}

std::string device_variable() {
  const char *value = std::getenv("GRAFT_DEVICE");
  return value != nullptr ? value : "";
}

bool finds_gpu(const std::string &setting) {
  setenv("GRAFT_DEVICE", setting.empty() ? "auto" : setting.c_str(), 1);
  return setting == "gpu" || std::string(graft_device_info()).find("GPU 0") != std::string::npos;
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
  const Arguments arguments(argv + 1, argv + argc);
  const std::string setting = device_variable();

  // The workers are forked before this process has touched CUDA.
  Tally tally;
  Workers workers(arguments.jobs);
  for (const Group &group : arguments.groups_on("cpu"))
    workers.run(group.name, [&] { return run(group, "cpu"); });
  tally += workers.finish();

  // These take turns, since some of them watch the whole card's memory.
  const bool use_gpu = finds_gpu(setting);
  for (const Group &group : arguments.groups_on("gpu"))
    tally += use_gpu ? run(group, "gpu") : skip(group, "gpu", "no GPU is in use");

  workers.list_failures();
  std::printf("%d passed, %d failed, %d skipped\n", tally.passed, tally.failed, tally.skipped);
  return tally.failed == 0 && tally.passed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
