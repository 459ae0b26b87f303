// Arrays of Duals, Ensembles or plain numbers, which store a scalar's components as one more
// dimension. A kernel indexes them as it would an array of doubles, on either executor.
#pragma once

#include <graft/buffer.hpp>
#include <graft/detail/scalars/components.hpp>

#include <array>
#include <tuple>
#include <vector>

namespace graft {

enum class Layout {
  right,  // components are adjacent, as in a C array of the scalar: for the CPU, and spread()
  left,   // the first index is adjacent: for a GPU thread to each of its values
  strided // of a thread's share in spread()
};

template <class Exec>
inline constexpr Layout layout_for = Exec::is_host ? Layout::right : Layout::left;

namespace detail {
struct Share;
}

// Does not own its memory. Element may be const.
template <class Element, int Rank, Layout layout = Layout::right>
class ScalarView {
  static_assert(Rank >= 1);

public:
  using Scalar = std::remove_const_t<Element>;
  using Real = std::conditional_t<std::is_const_v<Element>, const RealOf<Scalar>, RealOf<Scalar>>;
  using Extents = std::array<std::size_t, Rank>;
  static constexpr int rank = Rank;

private:
  using Components = scalars::Components<Scalar>;
  static constexpr bool holds_whole_scalars =
      std::is_arithmetic_v<Scalar> || (layout == Layout::right && Components::has_fixed_size);

public:
  ScalarView() = default;

  // A Dual with a run-time number of derivatives is stored with this many. It is an error to store
  // one whose later derivatives are not zero.
  ScalarView(Real *data, const Extents &extents, int derivatives = Components::usual_derivatives)
      : data_(data), derivatives_(derivatives) {
    static_assert(layout != Layout::strided);
    constexpr int usual = Components::usual_derivatives;
    if (Components::has_fixed_size ? derivatives != usual
                                   : derivatives < 1 || (usual > 0 && derivatives > usual))
      throw Error(GRAFT_INVALID_ARGUMENT, "the view has ", derivatives, " derivatives, expected ",
                  Components::has_fixed_size ? "" : "1 to ",
                  usual > 0 || Components::has_fixed_size ? usual : scalars::capacity_of(dynamic));
    std::size_t stride = layout == Layout::right ? Components::count(derivatives) : 1;
    for (int step = 0; step < Rank; ++step) {
      const int k = layout == Layout::right ? Rank - 1 - step : step;
      extents_[k] = extents[k];
      strides_[k] = stride;
      stride = bytes_of<Real>(stride, extents[k]) / sizeof(Real);
    }
    component_stride_ = layout == Layout::right ? 1 : stride;
  }

  // Over a C array of the scalar.
  template <class Whole, scalars::If<std::is_class_v<Whole> && holds_whole_scalars &&
                                     std::is_convertible_v<Whole *, Element *>> = 0>
  ScalarView(Whole *data, const Extents &extents)
      : ScalarView(reinterpret_cast<Real *>(data), extents) {}

  template <class Other, scalars::If<std::is_same_v<const Other, Element>> = 0>
  GRAFT_HOST_DEVICE ScalarView(const ScalarView<Other, Rank, layout> &other)
      : ScalarView(other.template as<ScalarView>(0, 1)) {}

  // An Element& if there is one in memory. Otherwise a value, which can be assigned to unless the
  // view is const.
  template <class... Indices>
  GRAFT_INLINE decltype(auto) operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == Rank && (std::is_integral_v<Indices> && ...));
    Real *entry = data_;
    int k = 0;
    ((entry += static_cast<std::size_t>(indices) * stride(k++)), ...);
    if constexpr (holds_whole_scalars)
      return *reinterpret_cast<Element *>(entry);
    else if constexpr (std::is_const_v<Element>)
      return Components::load({entry, component_stride()}, derivatives(), pool_);
    else
      return scalars::Reference<Scalar>({entry, component_stride()}, derivatives(), pool_);
  }

  GRAFT_INLINE Real *data() const { return data_; }
  GRAFT_INLINE std::size_t extent(int k) const { return extents_[k]; }
  GRAFT_INLINE int derivatives() const {
    return Components::has_fixed_size ? Components::usual_derivatives : derivatives_;
  }

  // Dynamic Duals that are read from the result use this pool.
  GRAFT_INLINE ScalarView with_pool(typename Components::Pool *pool) const {
    ScalarView view = *this;
    view.pool_ = pool;
    return view;
  }

private:
  template <class, int, Layout>
  friend class ScalarView;
  friend struct detail::Share;

  GRAFT_INLINE std::size_t stride(int k) const {
    if (layout == Layout::right && k == Rank - 1)
      return Components::count(derivatives());
    return layout == Layout::left && k == 0 ? 1 : strides_[k];
  }
  GRAFT_INLINE std::size_t component_stride() const {
    return layout == Layout::right ? 1 : component_stride_;
  }

  // Of the components first, first + step, ...
  template <class View>
  GRAFT_INLINE View as(int first, int step) const {
    View view;
    view.data_ = data_ + first * component_stride();
    view.component_stride_ = step * component_stride();
    view.derivatives_ = derivatives();
    for (int k = 0; k < Rank; ++k) {
      view.extents_[k] = extents_[k];
      view.strides_[k] = stride(k);
    }
    if constexpr (std::is_same_v<typename View::Scalar, Scalar>)
      view.pool_ = pool_;
    return view;
  }

  Real *data_ = nullptr;
  std::size_t extents_[Rank] = {}, strides_[Rank] = {}, component_stride_ = 1;
  int derivatives_ = 0;
  typename Components::Pool *pool_ = nullptr;
};

// Owns such an array in an executor's memory. It starts uninitialised.
template <class Exec, class Scalar, int Rank, Layout layout = layout_for<Exec>>
class ScalarArray {
public:
  using View = ScalarView<Scalar, Rank, layout>;
  using ConstView = ScalarView<const Scalar, Rank, layout>;

  explicit ScalarArray(const typename View::Extents &extents,
                       int derivatives = Components::usual_derivatives)
      : extents_(extents), derivatives_(view_of(nullptr, derivatives).derivatives()) {
    for (const std::size_t extent : extents)
      size_ *= extent;
    numbers_ = storage_.matrix(size_, Components::count(derivatives));
  }

  View view() { return view_of(storage_.data(), derivatives_); }
  ConstView const_view() const { return view_of(storage_.data(), derivatives_); }

  // Both have the entries on the host in row-major order, and wait for the copy.
  void assign(Exec &exec, const std::vector<Scalar> &entries) {
    if (entries.size() != size_)
      throw Error(GRAFT_SHAPE_MISMATCH, "there are ", entries.size(), " entries, expected ", size_);
    std::vector<Real> staged(size_ * numbers_.columns);
    const View host = view_of(staged.data(), derivatives_);
    for (std::size_t n = 0; n < size_; ++n)
      std::apply(host, indices_of(n)) = entries[n];
    exec.copy(as_row(staged.data(), staged.size()), as_row(numbers_.data, staged.size()));
    exec.synchronize();
  }

  std::vector<Scalar> entries(Exec &exec) const {
    std::vector<Real> staged(size_ * numbers_.columns);
    exec.copy(as_row(numbers_.data, staged.size()), as_row(staged.data(), staged.size()));
    exec.synchronize();
    const ConstView host = view_of(staged.data(), derivatives_);
    std::vector<Scalar> entries(size_);
    for (std::size_t n = 0; n < size_; ++n)
      entries[n] = std::apply(host, indices_of(n));
    return entries;
  }

private:
  using Components = scalars::Components<Scalar>;
  using Real = RealOf<Scalar>;

  View view_of(Real *data, int derivatives) const { return View(data, extents_, derivatives); }

  typename View::Extents indices_of(std::size_t n) const {
    typename View::Extents indices{};
    for (int k = Rank - 1; k >= 0; n /= extents_[k--])
      indices[k] = n % extents_[k];
    return indices;
  }

  typename View::Extents extents_;
  int derivatives_;
  std::size_t size_ = 1;
  Buffer<Exec, Real> storage_;
  MatrixView<Real> numbers_;
};

} // namespace graft
