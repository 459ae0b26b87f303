// Graft computes in the default floating-point environment: with no traps, rounding to nearest,
// and with subnormal numbers. Its error estimates assume that, and it tests for NaN and overflow
// after the event. Old codes often turn traps on, and linking with -ffast-math flushes subnormals.
#pragma once

#include <cfenv>
#include <cstdint>

namespace graft {

// While it lives, its thread and those that the thread starts have the default environment.
// Afterwards the controls and the flags are as before, whatever was done to them in between.
class DefaultFloatingPoint {
public:
  DefaultFloatingPoint(const DefaultFloatingPoint &) = delete;
  DefaultFloatingPoint &operator=(const DefaultFloatingPoint &) = delete;

#ifdef __x86_64__
  // fegetenv and fesetenv would take as long here as a small solve. Even reading flags is slow, so
  // those of the x87 unit, which serves only long double, are restored only if they could trap.
  DefaultFloatingPoint() noexcept : x87_(x87_controls()) {
    asm volatile("stmxcsr %0" : "=m"(sse_)::"memory");
    if ((sse_ & ~flags) != default_sse)
      set_sse(default_sse | (sse_ & flags));
    if (x87_ != default_x87) {
      asm volatile("fnstsw %0" : "=m"(x87_status_)::"memory");
      set_x87(default_x87, x87_status_);
    }
  }
  ~DefaultFloatingPoint() {
    set_sse(sse_);
    if (x87_ != default_x87 || x87_controls() != default_x87)
      set_x87(x87_, x87_status_);
  }

  bool hides_traps() const { return (sse_ & default_sse) != default_sse; }

private:
  static constexpr std::uint32_t default_sse = 0x1F80, default_x87 = 0x037F, flags = 0x3F;

  static void set_sse(std::uint32_t state) noexcept {
    asm volatile("ldmxcsr %0" ::"m"(state) : "memory");
  }

  static std::uint16_t x87_controls() noexcept {
    std::uint16_t controls = 0;
    asm volatile("fnstcw %0" : "=m"(controls)::"memory");
    return controls;
  }

  // fldcw would spring a trap that is pending, and cannot set flags.
  static void set_x87(std::uint16_t controls, std::uint16_t status) noexcept {
    struct {
      std::uint32_t controls, status, rest[5];
    } x87{};
    asm volatile("fnstenv %0" : "=m"(x87)::"memory");
    x87.controls = controls;
    x87.status = (x87.status & ~0x80FFU) | (status & flags); // their summaries go with the flags
    asm volatile("fldenv %0" ::"m"(x87) : "memory");
  }

  std::uint32_t sse_ = 0;
  std::uint16_t x87_, x87_status_ = 0;
#else
  DefaultFloatingPoint() noexcept {
    std::fegetenv(&before_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&before_); }

  bool hides_traps() const { return had_traps_; }

private:
  bool had_traps_ = fegetexcept() > 0;
  std::fenv_t before_{};
#endif
};

// Compilers move arithmetic past a change of the environment, but not out of a call.
template <class Function, class... Arguments>
[[gnu::noinline]] auto call_apart(Function &function, Arguments... arguments) {
  return function(arguments...);
}

// Also for a user's function, which may turn traps on, as the start-up code of a Fortran model
// does.
template <class Function, class... Arguments>
auto with_default_floating_point(Function &&function, Arguments... arguments) {
  const DefaultFloatingPoint environment;
  return call_apart(function, arguments...);
}

} // namespace graft
