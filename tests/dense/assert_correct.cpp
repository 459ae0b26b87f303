#include "dense/assert_correct.hpp"

#include "support/harness.hpp"

void test::assert_correct(const Posterior &found, const Posterior &exact, size_t samples) {
  ck_assert_uint_eq(found.mean.size(), exact.mean.size());
  const Errors errors(found, exact);
  ck_assert_msg(errors.in_tolerances() <= std::sqrt(8192 / static_cast<double>(samples)),
                "with %zu samples, a mean is off by %.3f sd, an sd by %.1f%%, and the log evidence "
                "by %.3f",
                samples, errors.mean, 100 * errors.sd, errors.log_evidence);
}
