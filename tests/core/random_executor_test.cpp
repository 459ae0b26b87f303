#include "sampler/chains/noise.hpp"

#include <gsl/gsl_cdf.h>

#include "support/executor.hpp"

using namespace graft;
using namespace test;
using Values = std::vector<double>;

namespace {

// The Kolmogorov-Smirnov distance from the uniform distribution, times sqrt(n). It exceeds 2 with
// probability 0.0007.
double distance_from_uniform(Values u) {
  std::sort(u.begin(), u.end());
  const auto n = static_cast<double>(u.size());
  double largest = 0;
  for (size_t k = 0; k < u.size(); ++k)
    largest = std::max(largest, std::abs(u[k] - static_cast<double>(k) / n));
  return largest * std::sqrt(n);
}

void assert_independent_normals(Values z, size_t rows) {
  const size_t columns = z.size() / rows;
  for (size_t i = 0; i < rows; ++i)
    for (size_t k = 0; k <= i; ++k)
      ASSERT_NEAR(gsl_stats_covariance(&z[i * columns], 1, &z[k * columns], 1, columns), i == k,
                  6 / std::sqrt(columns));
  std::transform(z.begin(), z.end(), z.begin(), gsl_cdf_ugaussian_P);
  ASSERT_NEAR(distance_from_uniform(z), 0, 2);
}

// The third known answer for philox4x32-10 in the authors' Random123.
START_TEST(philox_gives_the_published_answer) {
  Exec exec;
  const bool matches = exec.reduce(1, false, Greatest{}, [] GRAFT_HOST_DEVICE(size_t) {
    const Bits128 b = philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822);
    return b.x == 0xd16cfe09 && b.y == 0x94fdcceb && b.z == 0x5001e420 && b.w == 0x24126ea1;
  });
  ck_assert(matches);
}
END_TEST

// On the GPU, this sets cuRAND's Philox against the host's twin.
START_TEST(uniforms_are_uniform_and_match_the_host) {
  constexpr size_t count = 100001;
  Exec exec;
  Buffer<Exec> buffer;
  const MoveStreams streams(0x123456789, 2, 3, 1000);
  PhiloxNoise<Exec>(exec, streams).uniforms(7, buffer.reserve(count), count);
  const Values found = to_host(exec, buffer.matrix(1, count));
  Values expected(count);
  for (size_t j = 0; j < count; ++j)
    expected[j] = streams.accept.uniform({1000 + j, 7, 0});
  ck_assert(found == expected);
  ASSERT_NEAR(distance_from_uniform(found), 0, 2);
}
END_TEST

START_TEST(normals_and_increments_are_independent_normals) {
  Exec exec;
  Buffer<Exec> buffer;
  PhiloxNoise<Exec> noise(exec, MoveStreams(1, 0, 0, 0));
  for (const size_t rows : {1, 6, 7}) {
    const Matrix z = buffer.matrix(rows, 40001);
    noise.normals(z);
    assert_independent_normals(to_host(exec, z), rows);
    noise.increments(1, z);
    assert_independent_normals(to_host(exec, z), rows);
  }
}
END_TEST

// Flipping the two sign bits negates the pair exactly, at the ends of the range too.
START_TEST(increments_are_finite_and_symmetric) {
  Exec exec;
  const bool symmetric = exec.reduce(4096, true, Least{}, [] GRAFT_HOST_DEVICE(size_t k) {
    const auto radial = std::uint32_t(k / 64 * 0xFFFFFFFF / 63);
    const auto angular = std::uint32_t(k % 64 * 0xFFFFFFFF / 63);
    const Two<float> a = detail::quick_normals(radial, angular);
    const Two<float> b = detail::quick_normals(radial ^ 1, angular ^ 1);
    return a.first == -b.first && a.second == -b.second && std::isfinite(a.first + a.second);
  });
  ck_assert(symmetric);
}
END_TEST

START_TEST(every_part_of_a_key_matters) {
  const auto first = [](RandomStream stream) { return stream.uniform({0, 0, 0}); };
  const RandomStream base(1, 0, 0, Purpose::prior);
  Values values{first(base),
                first({2, 0, 0, Purpose::prior}),
                first({1, 1, 0, Purpose::prior}),
                first({1, 0, 1, Purpose::prior}),
                first({1, 0, 0, Purpose::resample}),
                base.uniform({1, 0, 0}),
                base.uniform({0, 1, 0}),
                base.uniform({0, 0, 1})};
  std::sort(values.begin(), values.end());
  ck_assert(std::adjacent_find(values.begin(), values.end()) == values.end());
}
END_TEST

const Registration group({"random",
                          on_this_executor,
                          {philox_gives_the_published_answer,
                           uniforms_are_uniform_and_match_the_host,
                           normals_and_increments_are_independent_normals,
                           increments_are_finite_and_symmetric, every_part_of_a_key_matters}});

} // namespace
