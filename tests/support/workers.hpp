// Runs groups of tests side by side, each in a child process.
#pragma once

#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <sys/types.h>

namespace test {

struct Tally {
  int passed = 0, failed = 0, skipped = 0;

  void operator+=(const Tally &more) {
    passed += more.passed;
    failed += more.failed;
    skipped += more.skipped;
  }
};

// A child's output is printed in one piece when it ends. A child that crashes, exits early or is
// failed by a sanitizer counts as a failure. With a single job there are no children, which suits
// a debugger.
class Workers {
public:
  explicit Workers(size_t jobs) : jobs_(jobs) {}

  // Waits until a job is free.
  void run(const std::string &name, const std::function<Tally()> &group);
  Tally finish();
  void list_failures() const;

private:
  struct Child {
    std::string name;
    std::FILE *output, *tally;
  };

  void collect_one();
  void count(const std::string &name, const Tally &tally);

  size_t jobs_;
  std::map<pid_t, Child> children_;
  Tally total_;
  std::string failures_;
};

} // namespace test
