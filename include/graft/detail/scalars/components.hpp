// A scalar as a strided run of plain numbers: an Ensemble's lanes, or a Dual's derivatives and then
// its value. That is also their order in memory.
#pragma once

#include <graft/dual.hpp>
#include <graft/ensemble.hpp>

#include <cstddef>

namespace graft::scalars {

template <class Real>
struct Run {
  Real *first;
  std::size_t stride;

  GRAFT_INLINE Run from(std::size_t k) const { return {first + k * stride, stride}; }
};

// `derivatives` and `pool` matter only to an outermost Dual.
template <class Scalar>
struct Components {
  static_assert(std::is_arithmetic_v<Scalar>, "a view holds numbers, Duals or Ensembles");
  using Pool = void;
  using Lane = Scalar; // without the Ensemble at its bottom
  static constexpr int lanes = 0, usual_derivatives = 0;
  static constexpr bool has_fixed_size = true;

  GRAFT_INLINE static constexpr std::size_t count(int /*derivatives*/ = 0) { return 1; }
  GRAFT_INLINE static Scalar load(Run<const Scalar> run, int /*derivatives*/ = 0,
                                  Pool * /*pool*/ = nullptr) {
    return *run.first;
  }
  GRAFT_INLINE static void store(Run<Scalar> run, Scalar x, int /*derivatives*/ = 0) {
    *run.first = x;
  }
};

template <class T, int S>
struct Components<Ensemble<T, S>> : Components<T> {
  static constexpr int lanes = S;

  GRAFT_INLINE static constexpr std::size_t count(int /*derivatives*/ = 0) { return S; }
  GRAFT_INLINE static Ensemble<T, S> load(Run<const T> run, int /*derivatives*/ = 0,
                                          void * /*pool*/ = nullptr) {
    return lane_by_lane<Ensemble<T, S>>([&](int lane) { return *run.from(lane).first; });
  }
  GRAFT_INLINE static void store(Run<T> run, const Ensemble<T, S> &x, int /*derivatives*/ = 0) {
    for (int lane = 0; lane < S; ++lane)
      *run.from(lane).first = x[lane];
  }
};

template <class T, int N, int threads>
struct Components<Dual<T, N, threads>> {
  using Scalar = Dual<T, N, threads>;
  using Inner = Components<T>;
  static_assert(Inner::has_fixed_size, "in a view, only the outermost Dual has a run-time size");
  using Pool = DualPool<T>;
  using Lane = Dual<typename Inner::Lane, N>;
  static constexpr int lanes = Inner::lanes, usual_derivatives = N == dynamic ? 0 : capacity_of(N);
  static constexpr bool has_fixed_size = N > 0 && threads == 1;

  GRAFT_INLINE static constexpr std::size_t count(int derivatives = N) {
    return (derivatives + 1) * Inner::count();
  }

  GRAFT_INLINE static Scalar load(Run<const RealOf<T>> run, int derivatives = N,
                                  Pool *pool = nullptr) {
    const auto part = [&](int i) { return Inner::load(run.from(i * Inner::count())); };
    return Scalar::with_derivatives(part(derivatives), derivatives, part, pool);
  }

  GRAFT_INLINE static void store(Run<RealOf<T>> run, const Scalar &x, int derivatives = N) {
    const auto put = [&](int i, const T &part) {
      Inner::store(run.from(i * Inner::count()), part);
    };
    const int size = x.size() > derivatives ? x.size() : derivatives;
    DualAccess::for_each_derivative(x, size, [&](int i, const T &derivative) {
      if (has_fixed_size || i < derivatives)
        put(i, derivative);
      else if (any(fabs(leading_term(derivative)) > 0)) // padding is 0, or NaN from 0 * infinity
        refuse(GRAFT_INVALID_ARGUMENT, "the view has no room for a derivative of index", i);
    });
    // The group shares the value, so all have read the old one before any reads the new.
    using Group = ThreadGroup<threads>;
    Group::synchronize();
    if (Group::rank() == 0)
      put(derivatives, x.value());
    Group::synchronize();
  }
};

// An entry that is not contiguous. It is a copy, so every function of the scalar takes it, and an
// assignment to the temporary reaches the view. One that was given a name is only a copy, and its
// own assignments do not compile.
template <class Scalar>
class Reference : public Scalar {
public:
  using Real = RealOf<Scalar>;

  GRAFT_INLINE Reference(Run<Real> run, int derivatives, typename Components<Scalar>::Pool *pool)
      : Scalar(Components<Scalar>::load({run.first, run.stride}, derivatives, pool)), run_(run),
        derivatives_(derivatives) {}
  Reference(const Reference &) = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)
  GRAFT_INLINE Reference &&operator=(const Reference &x) && {
    return static_cast<Reference &&>(*this) = static_cast<const Scalar &>(x);
  }

#define GRAFT_ASSIGNMENT(op)                                                                       \
  GRAFT_INLINE Reference &&operator op(Real x) && {                                                \
    return stored(static_cast<Scalar &>(*this) op x);                                              \
  }                                                                                                \
  template <class U, If<std::is_class_v<U>> = 0>                                                   \
  GRAFT_INLINE Reference &&operator op(const U &x) && {                                            \
    return stored(static_cast<Scalar &>(*this) op x);                                              \
  }
  GRAFT_ASSIGNMENT(=)
  GRAFT_ASSIGNMENT(+=)
  GRAFT_ASSIGNMENT(-=)
  GRAFT_ASSIGNMENT(*=)
  GRAFT_ASSIGNMENT(/=)
#undef GRAFT_ASSIGNMENT
  // NOLINTEND(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)

  // On the copy alone they would be lost.
  void operator++() = delete;
  void operator--() = delete;

  // An Ensemble's lane, as a value, since a change to the copy would be lost.
  template <class Lanes = Scalar>
  GRAFT_INLINE auto operator[](int lane) const {
    return static_cast<const Lanes &>(*this)[lane];
  }

private:
  GRAFT_INLINE Reference &&stored(const Scalar &x) {
    Components<Scalar>::store(run_, x, derivatives_);
    return static_cast<Reference &&>(*this);
  }

  Run<Real> run_;
  int derivatives_;
};

} // namespace graft::scalars
