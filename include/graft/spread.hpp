// The hierarchical launch: spread(exec, size, kernel, views...) calls kernel(i, views...) for each
// i < size, and on a GPU gives every i several threads, which share out the scalar.
//
// - If a view holds Ensembles, a thread takes one lane. It sees T for Ensemble<T, S>, and
//   Dual<T, N> for Dual<Ensemble<T, S>, N>.
// - Otherwise up to 32 threads share a Dual's derivatives. Each sees a Dual that behaves as the
//   whole one.
//
// So the kernel's call operator is a template, which finds its scalar as `typename View::Scalar`.
// Views that are not shared out must be const, and Layout::right is the one that is coalesced. On
// the CPU the kernel gets whole scalars, in the executor's threads.
#pragma once

#include <graft/cpu.hpp>
#include <graft/scalar_view.hpp>

#ifdef __CUDACC__
#include <graft/detail/scalars/spread.cuh>
#endif

namespace graft {

template <class Kernel, class... Views>
void spread(Cpu &exec, std::size_t size, const Kernel &kernel, const Views &...views) {
  exec.share(size, 1, [=](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i)
      kernel(i, views...);
  });
}

} // namespace graft
