// <graft/operator.h>
#include "sparse/products/tiles.hpp"

#include <cstdlib>
#include <future>

#include "sparse/products.hpp"

using namespace test;

namespace {

// No size is a multiple of the block's, and the long rows take several tiles on either device.
Entries matrix_for(const Random &random, size_t block) {
  const size_t rows = block <= 4    ? 2300
                      : block <= 16 ? 60
                                    : 4,
               columns = 70000 / (block * block) + 18;
  return uneven_matrix(random, rows * block - block / 2, columns * block - (block - 1), block);
}

START_TEST(every_block_size_multiplies_uneven_rows) {
  const Random random(1);
  std::vector<size_t> sizes{1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 35, 128};
  if (is_on_gpu()) {
    sizes.resize(130);
    std::iota(sizes.begin(), sizes.end(), 1);
    sizes.insert(sizes.end(), {255, 256});
  }
  for (const size_t block : sizes) {
    const Entries a = matrix_for(random, block);
    const Operator made = sparse_operator(a, Options(block));
    ck_assert_uint_eq(graft_operator_block_size(made.get()), block);
    assert_applies(random, a, made);
    assert_applies<float>(random, a, sparse_operator<float>(a, Options(block)));
    if (block % 16 == 3)
      assert_applies(random, a, made, CblasTrans);
  }
}
END_TEST

START_TEST(tiny_and_empty_matrices_multiply) {
  const Random random(2);
  for (const size_t block : {0, 1, 3, 9, 40})
    for (const Entries &a :
         {Entries{1, 1, {{0, 0, 2}}}, Entries{5, 3}, Entries{2, 7, {{1, 6, -1}}}}) {
      const Operator made = sparse_operator(a, Options(block));
      ck_assert(graft_operator_rows(made.get()) == a.rows &&
                graft_operator_columns(made.get()) == a.columns);
      assert_applies(random, a, made);
      assert_applies(random, a, made, CblasTrans);
    }
}
END_TEST

START_TEST(tiles_cover_every_block_once) {
  const Random random(3);
  for (int turn = 0; turn < 50; ++turn) {
    graft::HostArray<std::int64_t> starts{0};
    for (size_t rows = 1 + below(random, 300); rows > 0; --rows)
      starts.push_back(starts.back() +
                       static_cast<int>(below(random, below(random, 20) == 0 ? 500 : 4)));
    const int most_blocks = 1 + static_cast<int>(below(random, 200)), most_rows = 1 + turn;
    std::int64_t block = 0;
    int row = 0;
    for (const graft::Tile &tile : graft::cut_into_tiles(starts, most_blocks, most_rows).tiles) {
      ck_assert(tile.first_block == block && tile.first_row == row && tile.blocks <= most_blocks &&
                tile.rows <= most_rows);
      block += tile.blocks;
      row += tile.piece + 1 == tile.pieces ? tile.rows : 0;
    }
    ck_assert(block == starts.back() && static_cast<size_t>(row) + 1 == starts.size());
  }
}
END_TEST

START_TEST(the_block_size_is_detected) {
  for (const size_t fields : {1, 2, 3, 4, 7, 12, 25}) {
    Entries a = grid_matrix(fields < 5 ? 90 : 6, fields, 0);
    ck_assert_uint_eq(graft_operator_block_size(sparse_operator(a).get()), fields);
    // Without its last row and column, and with a few holes in the blocks.
    const auto is_dropped = [&](const Entry &entry) {
      return std::max(entry.row, entry.column) + 1 == a.rows ||
             (entry.row * 7 + entry.column * 3) % 41 == 0;
    };
    a.list.erase(std::remove_if(a.list.begin(), a.list.end(), is_dropped), a.list.end());
    a.columns = --a.rows;
    ck_assert_uint_eq(graft_operator_block_size(sparse_operator(a).get()), fields);
  }
}
END_TEST

START_TEST(each_format_of_gsl_gives_the_same_operator) {
  const Random random(4);
  const Entries a = uneven_matrix(random, 41, 29, 2);
  gsl_spmatrix *triplets = gsl_spmatrix_alloc(a.rows, a.columns);
  gsl_spmatrix_float *floats = gsl_spmatrix_float_alloc(a.rows, a.columns);
  for (const auto &[i, j, value] : a.list) {
    gsl_spmatrix_set(triplets, i, j, gsl_spmatrix_get(triplets, i, j) + value);
    gsl_spmatrix_float_set(floats, i, j, static_cast<float>(gsl_spmatrix_get(triplets, i, j)));
  }
  for (const int format : {GSL_SPMATRIX_COO, GSL_SPMATRIX_CSC, GSL_SPMATRIX_CSR}) {
    gsl_spmatrix *matrix = gsl_spmatrix_compress(triplets, format);
    const Operator made = make_operator(graft_operator_from_spmatrix, matrix, Options(3));
    gsl_spmatrix_free(matrix);
    assert_applies(random, a, made);
  }
  assert_applies<float>(random, a,
                        make_operator(graft_operator_from_spmatrix_float, floats, nullptr));
  gsl_spmatrix_free(triplets);
  gsl_spmatrix_float_free(floats);
}
END_TEST

START_TEST(blocks_are_row_major_and_may_be_unsorted_repeated_or_cut_off) {
  const std::vector<std::int64_t> starts{0, 3, 4};
  const std::vector<int> indices{1, 0, 1, 0};
  const Values blocks{1, NAN, 2, NAN, 3, 4, 5, 6, 1, NAN, 1, NAN, 7, 8, NAN, NAN};
  const Entries a{
      3,
      3,
      {{0, 0, 3}, {0, 1, 4}, {0, 2, 2}, {1, 0, 5}, {1, 1, 6}, {1, 2, 3}, {2, 0, 7}, {2, 1, 8}}};
  assert_applies(Random(5), a,
                 make_operator(graft_operator_from_bsr, 3, 3, 2, starts.data(), indices.data(),
                               blocks.data(), nullptr));
}
END_TEST

template <class T>
void check_shared(const Random &random, size_t parts) {
  const Options options(0, parts);
  for (const size_t n : {size_t{3}, size_t{is_on_gpu() ? 2100U : 70U}}) {
    const Entries general = full_matrix(random, 37, n), symmetric = full_matrix(random, n, n, true);
    const Operator made =
        make_operator(Api<T>::from_dense, Embedded<T>(general.dense(), n, 1, 1).matrix(), options);
    assert_applies<T>(random, general, made);
    assert_applies<T>(random, general, made, CblasTrans);
    for (const CBLAS_UPLO_t triangle : {CblasLower, CblasUpper})
      assert_applies<T>(random, symmetric,
                        make_operator(Api<T>::from_symmetric, triangle,
                                      triangle_of<T>(symmetric, triangle, 2, 1).matrix(), options));
  }
  for (const size_t block : {1, 7, 50}) {
    const Entries a = uneven_matrix(random, 1501, 803, block);
    const Operator made = sparse_operator<T>(a, Options(block, parts));
    assert_applies<T>(random, a, made);
    assert_applies<T>(random, a, made, CblasTrans);
  }
}

START_TEST(a_matrix_may_be_shared_among_gpus) {
  const Random random(6);
  check_shared<double>(random, 1);
  check_shared<float>(random, 2);
  check_shared<double>(random, 3);
}
END_TEST

START_TEST(threads_share_an_operator_and_get_the_same_bits) {
  const Random random(7);
  Entries a = matrix_for(random, 2);
  for (Entry &entry : a.list)
    entry.value = random.normal();
  const Operator made = sparse_operator(a, Options(2));
  const Padded x(a.columns, 1, random.normals(a.columns));
  const gsl_vector *input = x.vector();
  const auto multiply = [&] {
    const Padded y(a.rows, 1);
    return graft_operator_apply(CblasNoTrans, 1, made.get(), input, 0, y.vector()) == GRAFT_SUCCESS
               ? y.values()
               : Values{};
  };
  std::vector<std::future<Values>> results(4);
  for (auto &result : results)
    result = std::async(std::launch::async, multiply);
  const Values first = multiply();
  ASSERT_NEAR(largest_difference(a.times(x.values()), first), 0, 1e-10);
  for (auto &result : results)
    ck_assert(result.get() == first);
}
END_TEST

// Both are exact for the patterns in which nothing is dropped.
START_TEST(preconditioners_invert_block_diagonal_and_arrow_matrices) {
  const Random random(8);
  for (const size_t block : {1, 2, 3, 9, 40})
    for (const bool is_diagonal : {true, false}) {
      const size_t blocks = 300 / block + 2, n = blocks * block - block / 2;
      Entries a{n, n};
      for (size_t i = 0; i < n; ++i)
        for (size_t j = 0; j < n; ++j) {
          const size_t high = std::max(i, j) / block, low = std::min(i, j) / block;
          // A diagonal block's large entries lie off its diagonal, so it needs pivoting.
          const size_t first = i / block * block,
                       mirror = first + std::min(first + block, n) - 1 - i;
          if (high == low || (!is_diagonal && (high == low + 1 || high == blocks - 1)))
            a.list.push_back({i, j, j == mirror ? 100 : i == j ? 0 : random.normal()});
        }
      const Operator inverse =
          make_operator(is_diagonal ? graft_operator_block_jacobi : graft_operator_ilu0,
                        sparse_operator(a, Options(block)).get());
      const Values x = random.normals(n);
      const Padded b(n, 1, a.times(x)), y(n, 1, x);
      ASSERT_OK(graft_operator_apply(CblasNoTrans, 2, inverse.get(), b.vector(), -1, y.vector()));
      ASSERT_NEAR(largest_difference(y.values(), x), 0, 1e-12);
    }
}
END_TEST

// L U has one entry more than A, at (1, 2): l_10 u_02 = 1/2. The same holds at (2, 1).
START_TEST(ilu_drops_the_fill) {
  const Entries a{
      3, 3, {{0, 0, 2}, {0, 1, 1}, {0, 2, 1}, {1, 0, 1}, {1, 1, 3}, {2, 0, 1}, {2, 2, 4}}};
  Entries product = a;
  product.list.insert(product.list.end(), {{1, 2, 0.5}, {2, 1, 0.5}});
  const Operator inverse = make_operator(graft_operator_ilu0, sparse_operator(a, Options(1)).get());
  const Padded b(3, 1, product.times({1, -2, 3})), x(3, 1);
  ASSERT_OK(graft_operator_apply(CblasNoTrans, 1, inverse.get(), b.vector(), 0, x.vector()));
  ASSERT_NEAR(largest_difference(x.values(), {1, -2, 3}), 0, 1e-15);
  ASSERT_REFUSED(graft_operator_apply(CblasTrans, 1, inverse.get(), b.vector(), 0, x.vector()),
                 GRAFT_INVALID_ARGUMENT, "no transpose");
  b(0) = -std::nan("0x7ffffffffffff"); // all bits set
  ASSERT_OK(graft_operator_apply(CblasNoTrans, 1, inverse.get(), b.vector(), 0, x.vector()));
  ck_assert(all_nan(x.values()));
}
END_TEST

START_TEST(ilu_fills_a_missing_diagonal) {
  const Entries saddle{2, 2, {{0, 0, 2}, {0, 1, 1}, {1, 0, 1}}};
  const Operator inverse =
      make_operator(graft_operator_ilu0, sparse_operator(saddle, Options(1)).get());
  assert_applies(Random(9), {2, 2, {{0, 1, 1}, {1, 0, 1}, {1, 1, -2}}}, inverse);
}
END_TEST

START_TEST(bad_operators_are_refused) {
  graft_operator *a = nullptr;
  const auto from = [&](const std::vector<int> &starts, const std::vector<int> &indices,
                        const Values &values) {
    return graft_operator_from_csr(2, 2, starts.data(), indices.data(), values.data(), nullptr, &a);
  };
  ASSERT_REFUSED(from({1, 2, 3}, {1, 2}, {1, 1}), GRAFT_INVALID_ARGUMENT, "indices count from 0");
  ASSERT_REFUSED(from({0, 2, 1}, {0, 1}, {1, 1}), GRAFT_INVALID_ARGUMENT, "starts[2] is less");
  ASSERT_REFUSED(from({0, 1, 2}, {0, 2}, {1, 1}), GRAFT_INVALID_ARGUMENT,
                 "entry 1 is 2, expected 0 to 1");
  ASSERT_REFUSED(from({0, 1, 2}, {0, 0}, {1, NAN}), GRAFT_NOT_FINITE, "NaN in row 1, column 0");
  ASSERT_REFUSED(graft_operator_from_spmatrix(nullptr, nullptr, &a), GRAFT_INVALID_ARGUMENT,
                 "is NULL");
  ASSERT_REFUSED(graft_product_options_set_block_size(Options(), 257), GRAFT_INVALID_ARGUMENT,
                 "expected 1 to 256");
  const Operator exchange = sparse_operator({2, 2, {{0, 1, 1}, {1, 0, 1}}}, Options(1));
  ASSERT_REFUSED(graft_operator_ilu0(exchange.get(), &a), GRAFT_SINGULAR,
                 "pivot of ILU(0) is zero in row 0");
  ASSERT_REFUSED(
      graft_operator_block_jacobi(
          sparse_operator({4, 4, {{0, 1, 1}, {1, 0, 1}, {2, 2, 1}}}, Options(2)).get(), &a),
      GRAFT_SINGULAR, "rows 2 to 3");
  ASSERT_REFUSED(graft_operator_ilu0(sparse_operator({2, 3}).get(), &a), GRAFT_SHAPE_MISMATCH,
                 "2 x 3");
  ck_assert_ptr_null(a);
  Embedded<float> x({1, 2}, 1, 0, 0), y = x;
  ASSERT_REFUSED(
      graft_operator_apply_float(CblasNoTrans, 1, exchange.get(), x.vector(), 0, y.vector()),
      GRAFT_INVALID_ARGUMENT, "a has double precision, expected single");
  if (is_on_gpu()) {
    const Options options;
    const int missing = 1000;
    ASSERT_OK(graft_product_options_set_gpus(options, 1, &missing));
    ASSERT_REFUSED(graft_operator_from_dense(Padded(1, 1), options, &a), GRAFT_INVALID_ARGUMENT,
                   "there is no GPU 1000");
  }
}
END_TEST

// Row r is r % 5 + 1 times blocks of ones, and the last value stands out.
START_TEST(more_than_two_billion_values_multiply) {
  for (const size_t block : {4, 16, 128}) {
    constexpr size_t per_row = 8;
    const size_t area = block * block, rows = (size_t{1} << 31) / area / per_row + 100,
                 n = rows * block;
    std::vector<std::int64_t> starts(rows + 1);
    std::vector<int> indices(rows * per_row);
    std::vector<float> values(indices.size() * area);
    for (size_t k = 0; k < indices.size(); ++k) {
      const size_t row = k / per_row;
      starts[row + 1] = static_cast<std::int64_t>(k + 1);
      indices[k] = static_cast<int>((row + k % per_row) % rows);
      std::fill_n(&values[k * area], area, row % 5 + 1);
    }
    values.back() += 7;
    const Operator a = make_operator(graft_operator_from_bsr_float, n, n, block, starts.data(),
                                     indices.data(), values.data(), nullptr);
    Embedded<float> x(Values(n, 1), 1, 0, 0), y(Values(n, NAN), 1, 0, 0);
    ASSERT_OK(graft_operator_apply_float(CblasNoTrans, 1, a.get(), x.vector(), 0, y.vector()));
    Values expected(n);
    for (size_t i = 0; i < n; ++i)
      expected[i] =
          static_cast<double>((i / block % 5 + 1) * per_row * block + (i == n - 1 ? 7 : 0));
    ck_assert(y.values() == expected);
  }
}
END_TEST

const char *needs_much_memory() {
  return std::getenv("GRAFT_TEST_HUGE") == nullptr
             ? "it takes 21 GB of memory; set GRAFT_TEST_HUGE=1"
             : nullptr;
}

const Registration
    operators({"operators",
               on_both,
               {every_block_size_multiplies_uneven_rows, tiny_and_empty_matrices_multiply,
                tiles_cover_every_block_once, the_block_size_is_detected,
                each_format_of_gsl_gives_the_same_operator,
                blocks_are_row_major_and_may_be_unsorted_repeated_or_cut_off,
                a_matrix_may_be_shared_among_gpus, threads_share_an_operator_and_get_the_same_bits,
                preconditioners_invert_block_diagonal_and_arrow_matrices, ilu_drops_the_fill,
                ilu_fills_a_missing_diagonal, bad_operators_are_refused}});
const Registration
    huge({"huge", on_both, {more_than_two_billion_values_multiply}, needs_much_memory});

} // namespace
