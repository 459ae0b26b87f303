// The forms in which the CPU stores sparse matrices and their factors.
#include "sparse/products/kernels.hpp"

#include "sparse/products.hpp"

using namespace test;

namespace {

double nonzero(const Random &random) {
  return static_cast<double>(1 + below(random, 3)) * (below(random, 2) == 0 ? 1 : -1);
}

void add_if_inside(Entries &a, size_t i, size_t j, double value) {
  if (i < a.rows && j < a.columns)
    a.list.push_back({i, j, value});
}

// Diagonals with holes, of which those at 1 and 40 are symmetric and that at 7 is but for one
// entry. A few entries lie elsewhere.
Entries banded_matrix(const Random &random, size_t rows, size_t columns) {
  Entries a{rows, columns};
  for (size_t i = 0; i < std::max(rows, columns); ++i) {
    for (const size_t offset : {size_t{1}, size_t{7}, size_t{40}})
      if (const double value = nonzero(random); below(random, 10) > 0) {
        add_if_inside(a, i, i + offset, value);
        add_if_inside(a, i + offset, i, offset == 7 && i == rows / 2 ? -value : value);
      }
    add_if_inside(a, i, i, nonzero(random));
    add_if_inside(a, i, i + columns / 2 + 41, nonzero(random));
    if (below(random, 5) == 0)
      add_if_inside(a, i, i - 41 - below(random, columns), nonzero(random));
  }
  return a;
}

// Symmetric but for a few blocks. The last block row and column are full, so that this row takes
// several tiles, and many of its twins are out of reach.
Entries mirrored_matrix(const Random &random, size_t rows, size_t columns, size_t block) {
  Entries a{rows, columns};
  const auto couple = [&](size_t p, size_t q) {
    const double sign = below(random, 30) == 0 ? -1 : 1;
    for (size_t i = p * block; i < (p + 1) * block; ++i)
      for (size_t j = q * block; j < (q + 1) * block; ++j) {
        const double value = nonzero(random);
        if (i <= j)
          add_if_inside(a, i, j, value);
        if (i < j)
          add_if_inside(a, j, i, sign * value);
      }
  };
  const size_t last = (std::min(rows, columns) - 1) / block;
  for (size_t p = 0; p < last; ++p)
    for (const size_t q : {p, p + 1, p + 2 + below(random, 30), last + 1})
      if (q < last || q == last + 1)
        couple(p, std::min(q, last));
  return a;
}

START_TEST(diagonals_multiply) {
  const Random random(1);
  for (const size_t rows : {1, 31, 64, 333, 4097, 9000})
    for (const size_t columns : {rows, rows / 2 + 1, rows + 50}) {
      const Entries a = banded_matrix(random, rows, columns);
      const Operator made = sparse_operator(a, Options(1));
      assert_applies(random, a, made);
      assert_applies(random, a, made, CblasTrans);
      assert_applies<float>(random, a, sparse_operator<float>(a, Options(1)));
    }
}
END_TEST

START_TEST(columns_at_the_limit_of_16_bits_multiply) {
  const Random random(2);
  Entries a{50000, 90000};
  const size_t first = 10 * graft::window_rows;
  for (size_t k = 0; k < 8; ++k) {
    a.list.push_back({first + k, first + INT16_MAX - 3 + k, nonzero(random)});
    a.list.push_back({first + 8 + k, first + INT16_MIN - 3 + k, nonzero(random)});
  }
  assert_applies(random, a, sparse_operator(a, Options(1)));
}
END_TEST

START_TEST(mirrored_blocks_multiply) {
  const Random random(3);
  for (const size_t block : {2, 3, 4})
    for (const size_t n : {block + 1, 50 * block, 120000 / block + 1})
      for (const size_t columns : {n, n - 1, n + 7}) {
        const Entries a = mirrored_matrix(random, n, columns, block);
        assert_applies(random, a, sparse_operator(a, Options(block)));
        assert_applies<float>(random, a, sparse_operator<float>(a, Options(block)));
      }
}
END_TEST

START_TEST(what_is_not_finite_reaches_only_its_own_rows) {
  const Random random(4);
  for (const size_t block : {1, 3}) {
    const size_t n = 999;
    const Entries a =
        block == 1 ? banded_matrix(random, n, n) : mirrored_matrix(random, n, n, block);
    const Operator made = sparse_operator(a, Options(block));
    for (size_t column = 0; column < n; column += 7) {
      Values x = whole_numbers(random, n);
      x[column] = column % 2 == 0 ? NAN : INFINITY;
      const Values expected = a.times(x);
      const Padded input(n, 1, x), y(n, 1);
      ASSERT_OK(graft_operator_apply(CblasNoTrans, 1, made.get(), input.vector(), 0, y.vector()));
      size_t wrong = 0;
      for (size_t i = 0; i < n; ++i)
        wrong += (std::isnan(expected[i]) ? std::isnan(y(i)) : y(i) == expected[i]) ? 0 : 1;
      ck_assert_uint_eq(wrong, 0);
    }
  }
}
END_TEST

START_TEST(the_thread_count_changes_no_bit) {
  const Random random(5);
  for (const int block : {1, 3}) {
    const size_t n = block == 1 ? 150001 : 180001;
    CsrArrays<double> csr(block == 1 ? banded_matrix(random, n, n)
                                     : mirrored_matrix(random, n, n, block));
    const std::vector<std::int64_t> starts(csr.starts.begin(), csr.starts.end());
    graft::Cpu cpu;
    graft::BsrOn<graft::Cpu, double> a(
        cpu,
        std::make_shared<graft::Bsr<double>>(graft::to_bsr<double>(
            {n, n, starts.data(), csr.indices.data(), csr.values.data()}, block, 1)),
        {});
    const Values x = random.normals(n);
    const auto multiply = [&](int threads) {
      Values y(n, NAN);
      cpu.use_threads(threads);
      a.multiply(cpu, {graft::as_column(x.data(), n), graft::as_column(y.data(), n)});
      return y;
    };
    ck_assert(multiply(1) == multiply(2) && multiply(1) == multiply(5));
  }
}
END_TEST

// ILU(0) drops nothing from a triangle. Its chains cross windows, and some of its columns are far.
START_TEST(sweeps_solve_large_triangles) {
  const Random random(6);
  const size_t n = 40001;
  for (const size_t block : {1, 3})
    for (const CBLAS_UPLO_t triangle : {CblasLower, CblasUpper}) {
      Entries a{n, n};
      for (size_t i = 0; i < n; ++i) {
        a.list.push_back({i, i, 30 + nonzero(random)});
        for (size_t k = i > 0 ? below(random, 9) : 0; k > 0; --k) {
          const size_t j = i - 1 - below(random, k % 2 == 0 ? i : std::min(i, k));
          a.list.push_back(triangle == CblasLower ? Entry{i, j, nonzero(random)}
                                                  : Entry{j, i, nonzero(random)});
        }
      }
      const Operator inverse =
          make_operator(graft_operator_ilu0, sparse_operator(a, Options(block)).get());
      const Values x = random.normals(n);
      Embedded<double> b(a.times(x), 1, 0, 1), y(Values(n, NAN), 1, 0, 1);
      ASSERT_OK(graft_operator_apply(CblasNoTrans, 1, inverse.get(), b.vector(), 0, y.vector()));
      ASSERT_NEAR(largest_difference(y.values(), x), 0, 1e-12);
    }
}
END_TEST

// ILU(0) of a full band is exact.
template <class T>
void assert_inverts_symmetric_band(const Random &random, size_t n, size_t block, double tolerance) {
  Entries a{n, n};
  for (size_t i = 0; i < n; ++i) {
    a.list.push_back({i, i, 100 + nonzero(random)});
    for (size_t j = i + 1; j < std::min(n, (i / block + 3) * block); ++j) {
      const double value = nonzero(random);
      a.list.insert(a.list.end(), {{i, j, value}, {j, i, value}});
    }
  }
  const Operator made = sparse_operator<T>(a, Options(block));
  assert_applies<T>(random, a, made);
  const Operator inverse = make_operator(graft_operator_ilu0, made.get());
  const Values x = whole_numbers(random, n);
  Embedded<T> b(a.times(x), 1, 0, 1), y(Values(n, NAN), 1, 0, 1);
  ASSERT_OK(Api<T>::apply(CblasNoTrans, 1, inverse.get(), b.vector(), 0, y.vector()));
  ASSERT_NEAR(largest_difference(y.values(), x), 0, tolerance);
}

START_TEST(one_triangle_serves_a_symmetric_matrix) {
  const Random random(7);
  for (const size_t block : {2, 3, 4})
    for (const size_t n : {block, block + 1, 300 * block - 1, 300 * block}) {
      assert_inverts_symmetric_band<double>(random, n, block, 1e-13);
      assert_inverts_symmetric_band<float>(random, n, block, 1e-5);
    }
}
END_TEST

const Registration host_formats(
    {"host-formats",
     on_cpu,
     {diagonals_multiply, columns_at_the_limit_of_16_bits_multiply, mirrored_blocks_multiply,
      what_is_not_finite_reaches_only_its_own_rows, the_thread_count_changes_no_bit,
      sweeps_solve_large_triangles, one_triangle_serves_a_symmetric_matrix}});

} // namespace
