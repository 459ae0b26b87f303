// <graft/spread.hpp> on the GPU.
#pragma once

#include <graft/detail/overlap.cuh>
#include <graft/scalar_view.hpp>

#include <algorithm>

namespace graft {
namespace detail {

template <class View>
using ComponentsIn = scalars::Components<typename View::Scalar>;

// A thread's share of a view.
struct Share {
  template <class Element, class Part>
  using Like = std::conditional_t<std::is_const_v<Element>, const Part, Part>;

  template <class Element, int Rank, Layout layout>
  __device__ static auto whole(const ScalarView<Element, Rank, layout> &view) {
    static_assert(std::is_const_v<Element>, "several threads would write each entry of this view");
    return view;
  }

  template <int lanes>
  struct OfLanes {
    static constexpr int threads = lanes;

    template <class Element, int Rank, Layout layout>
    __device__ static auto of(const ScalarView<Element, Rank, layout> &view, int lane) {
      using Components = scalars::Components<std::remove_const_t<Element>>;
      using Part = Like<Element, typename Components::Lane>;
      static_assert(Components::lanes == 0 || Components::lanes == lanes,
                    "the views' Ensembles differ in width");
      if constexpr (Components::lanes == 0)
        return whole(view);
      else
        return view.template as<ScalarView<Part, Rank, Layout::strided>>(lane, lanes);
    }
  };

  template <int derivatives>
  struct OfDerivatives {
    static constexpr int threads = derivatives > 16  ? 32
                                   : derivatives > 8 ? 16
                                   : derivatives > 4 ? 8
                                   : derivatives > 2 ? 4
                                                     : 2;

    template <class Element, int Rank, Layout layout>
    __device__ static auto of(const ScalarView<Element, Rank, layout> &view, int /*thread*/) {
      if constexpr (scalars::is_dual<std::remove_const_t<Element>>) {
        using Part = Like<Element, Dual<typename Element::Value, derivatives, threads>>;
        return view.template as<ScalarView<Part, Rank, layout>>(0, 1);
      } else {
        return whole(view);
      }
    }
  };

  struct OfNothing {
    static constexpr int threads = 1;

    template <class View>
    __device__ static View of(const View &view, int /*thread*/) {
      return view;
    }
  };
};

template <class Sharing, class Kernel, class... Views>
__global__ __launch_bounds__(block_threads) void spread_kernel(std::size_t size, Kernel kernel,
                                                               Views... views) {
  const std::size_t thread = thread_index(), i = thread / Sharing::threads;
  if (i < size)
    kernel(i, Sharing::of(views, thread % Sharing::threads)...);
}

template <class Sharing, class Kernel, class... Views>
void launch_spread(Gpu &exec, std::size_t size, const Kernel &kernel, const Views &...views) {
  if (size > 0)
    launch(spread_kernel<Sharing, Kernel, Views...>,
           {blocks_for(size * Sharing::threads), block_threads, 0, false}, exec.stream(), size,
           kernel, views...);
}

} // namespace detail

template <class Kernel, class... Views>
void spread(Gpu &exec, std::size_t size, const Kernel &kernel, const Views &...views) {
  using namespace detail;
  constexpr int lanes = std::max({0, ComponentsIn<Views>::lanes...});
  constexpr int room = std::max({0, ComponentsIn<Views>::usual_derivatives...});
  constexpr bool is_dynamic =
      ((scalars::is_dual<typename Views::Scalar> && ComponentsIn<Views>::usual_derivatives == 0) ||
       ...);
  if constexpr (lanes > 0) {
    launch_spread<Share::OfLanes<lanes>>(exec, size, kernel, views...);
  } else if constexpr (is_dynamic) {
    // A thread's share has a fixed size, so it needs no pool.
    constexpr int few = 64, most = 1024;
    const int derivatives = std::max({views.derivatives()...});
    if (derivatives > most)
      throw Error(GRAFT_INVALID_ARGUMENT, "a view has ", derivatives,
                  " derivatives, and a spread launch takes up to ", most);
    if (derivatives <= few)
      launch_spread<Share::OfDerivatives<few>>(exec, size, kernel, views...);
    else
      launch_spread<Share::OfDerivatives<most>>(exec, size, kernel, views...);
  } else if constexpr (room > 0) {
    launch_spread<Share::OfDerivatives<room>>(exec, size, kernel, views...);
  } else {
    launch_spread<Share::OfNothing>(exec, size, kernel, views...);
  }
}

} // namespace graft
