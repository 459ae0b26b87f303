#pragma once

#include <cstdlib>

namespace test {

// Sets an environment variable for as long as this lives. A null value leaves it unset.
class Variable {
public:
  Variable(const char *name, const char *value) : name_(name) {
    if (value != nullptr)
      setenv(name, value, 1);
  }
  ~Variable() { unsetenv(name_); }
  Variable(const Variable &) = delete;
  Variable &operator=(const Variable &) = delete;

private:
  const char *name_;
};

} // namespace test
