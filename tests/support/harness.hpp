// Registers Check tests, and says on which devices they run.
#pragma once

#include <graft/status.h>

#include <cmath>
#include <string>
#include <vector>

#include <check.h>
#undef fail // which would break the streams of later headers

namespace test {

enum Devices { on_cpu = 1, on_gpu = 2, on_both = 3 };

// Returns why a group cannot run here, or null.
using Obstacle = const char *(*)();

struct Group {
  const char *name;
  Devices devices;
  std::vector<const TTest *> tests;
  Obstacle obstacle = nullptr;
};

struct Registration {
  explicit Registration(Group group);
};

// Of the running group. GRAFT_DEVICE is set to match.
bool is_on_gpu();

// The folder of real inputs, from GRAFT_TEST_DATA.
std::string data_path(const std::string &name);
const char *needs_data();

} // namespace test

#define ASSERT_NEAR(value, expected, tolerance)                                                    \
  ck_assert_msg(std::fabs((value) - (expected)) <= (tolerance), "%s is %.12g, not %.12g +- %.3g",  \
                #value, double(value), double(expected), double(tolerance))

#define ASSERT_CONTAINS(text, part)                                                                \
  ck_assert_msg(std::string(text).find(part) != std::string::npos, "\"%.1500s\" lacks \"%s\"",     \
                std::string(text).c_str(), std::string(part).c_str())

#define ASSERT_OK(call) ck_assert_msg((call) == 0, "%s: %s", #call, graft_last_error())

// The call returns code, and the thread's last status and message give the cause.
#define ASSERT_FAILS(call, code, status, part)                                                     \
  do {                                                                                             \
    ck_assert_int_eq(call, code);                                                                  \
    ck_assert_int_eq(graft_last_status(), status);                                                 \
    ASSERT_CONTAINS(graft_last_error(), part);                                                     \
  } while (false)

#define ASSERT_REFUSED(call, status, part) ASSERT_FAILS(call, status, status, part)
