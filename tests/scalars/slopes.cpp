#include "scalars/slopes.hpp"

#include <array>
#include <cstring>
#include <random>

#include "support/harness.hpp"

namespace test {
namespace {

using Long = long double;

// The digamma function and its slope, by reflection, recurrence and the asymptotic series.
std::array<Long, 2> digamma(Long x) { // NOLINT(misc-no-recursion)
  if (x < 0) {
    const Long pi = acos(-1.0L), angle = pi * (x - round(x));
    const auto [psi, slope] = digamma(1 - x);
    return {psi - pi / tan(angle), pow(pi / sin(angle), 2) - slope};
  }
  if (x < 200) {
    const auto [psi, slope] = digamma(x + 1);
    return {psi - 1 / x, slope + 1 / (x * x)};
  }
  const Long t = 1 / (x * x);
  return {log(x) - 1 / (2 * x) - t * (1 / 12.0L - t * (1 / 120.0L - t / 252)),
          (1 + 1 / (2 * x) + t * (1 / 6.0L - t * (1 / 30.0L - t / 42))) / x};
}

struct Derivatives {
  Long z, by_x, by_y, by_x_twice;
};

struct Function {
  const char *text;
  Derivatives (*at)(Long x, Long y);
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CLOSED_FORM(expression, by_x, by_y, by_x_twice)                                            \
  Function{#expression, [](Long x, Long y) {                                                       \
             [[maybe_unused]] const Long c = y, r = hypot(x, y), z = expression;                   \
             return Derivatives{z, Long(by_x), Long(by_y), Long(by_x_twice)};                      \
           }},
const std::array functions{FUNCTIONS(CLOSED_FORM)};
#undef CLOSED_FORM
// NOLINTEND(bugprone-macro-parentheses)

// Of every size, and often where functions have their tails, poles and roots.
template <class Real>
Real draw(std::mt19937 &random) {
  using Limits = std::numeric_limits<Real>;
  const auto between = [&](Long low, Long high) {
    return low + (high - low) * (random() + 0.5L) / 0x1p32L;
  };
  const Long top = Limits::max_exponent, sign = random() % 3 == 0 ? -1 : 1;
  switch (random() % 8) {
  case 0:
    return static_cast<Real>(sign * exp2(between(-4, 12)));
  case 1:
    return static_cast<Real>(round(between(-4, 4)) + sign * exp2(between(-60, 0)));
  case 2:
    return static_cast<Real>(between(-4, 4));
  case 3:
    return static_cast<Real>(sign * exp2(between(top - 4, top)));
  case 4:
    return static_cast<Real>(sign * exp2(between(2 - top - Limits::digits, 4 - top)));
  default:
    return static_cast<Real>(sign * exp2(between(-top, top)));
  }
}

template <class Real>
bool is_normal(Long x) {
  return std::isnormal(static_cast<Real>(x));
}

// Between the poles of the gamma function, the error of digamma is absolute.
bool is_near_a_root(const Function &function, Long x) {
  return std::strstr(function.text, "gamma") != nullptr && x < 0 && fabs(digamma(x)[0]) < 0.02;
}

// The tails of exp and erf magnify the rounding of their argument by up to its logarithm's range.
template <class Real>
void check(const Function &function, const Point<Real> &p, Real found, Long expected) {
  using Limits = std::numeric_limits<Real>;
  if (!(fabs(expected) < Limits::max()) || is_near_a_root(function, p.x))
    return;
  const Long tolerance = 2 * Limits::max_exponent * Limits::epsilon();
  if (!(fabs(found - expected) <= tolerance * fabs(expected) + Limits::min()))
    ck_abort_msg("%s has the derivative %.17g, not %.17Lg, at x = %.17g [%g] and y = %.17g [%g]",
                 function.text, found, expected, p.x, p.dx, p.y, p.dy);
}

} // namespace

int count_functions() { return functions.size(); }

// A derivative is 1, or near the size of its value, or of any size.
template <class Real>
std::vector<Point<Real>> draw_points() {
  std::mt19937 random(1);
  const auto change_of = [&](Real value) {
    const auto kind = random() % 3;
    const Real change = kind == 0 ? 1 : kind == 1 ? value / 3 : draw<Real>(random);
    return is_normal<Real>(change) ? change : 1;
  };
  std::vector<Point<Real>> all(4000);
  for (auto &[x, y, dx, dy] : all) {
    x = draw<Real>(random);
    y = draw<Real>(random);
    dx = change_of(x);
    dy = change_of(y);
  }
  return all;
}

template <class Real>
void check_first_derivatives(int function, const std::vector<Point<Real>> &at,
                             const std::vector<Real> &found) {
  const Function &f = functions.at(function);
  for (size_t i = 0; i < at.size(); ++i)
    if (const Derivatives exact = f.at(at[i].x, at[i].y); is_normal<Real>(exact.z)) {
      check(f, at[i], found[2 * i], exact.by_x * at[i].dx);
      check(f, at[i], found[2 * i + 1], exact.by_y * at[i].dy);
    }
}

// A second derivative is formed from the first, and from the slope's relative change.
void check_second_derivatives(int function, const std::vector<Point<double>> &at,
                              const std::vector<double> &found) {
  const Function &f = functions.at(function);
  for (size_t i = 0; i < at.size(); ++i) {
    const auto [x, y, dx, dy] = at[i];
    const Derivatives exact = f.at(x, y);
    if (!is_normal<double>(exact.z))
      continue;
    check(f, at[i], found[2 * i], exact.by_x * dx);
    const bool is_natural =
        std::isnormal(x) && (dx == 1 || dx == x / 3) && fabs(log10(fabs(y))) < 30;
    if (is_natural && is_normal<double>(exact.by_x * dx) &&
        is_normal<double>(exact.by_x_twice * dx / exact.by_x))
      check(f, at[i], found[2 * i + 1], exact.by_x_twice * dx * dx);
  }
}

template std::vector<Point<float>> draw_points();
template std::vector<Point<double>> draw_points();
template void check_first_derivatives(int, const std::vector<Point<float>> &,
                                      const std::vector<float> &);
template void check_first_derivatives(int, const std::vector<Point<double>> &,
                                      const std::vector<double> &);

const char *needs_wide_long_double() {
  return std::numeric_limits<Long>::max_exponent < 16384 ? "long double is too narrow" : nullptr;
}

} // namespace test
