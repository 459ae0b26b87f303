// The block-sparse product, against cuSPARSE.
#include "api/device.hpp"
#include "cusparse.cuh"
#include "io/arrays/sparse_matrix.hpp"

#include <filesystem>

namespace bench {
namespace {

using graft::Bsr;

class Comparison {
public:
  Comparison(const std::string &name, const std::string &caption, std::vector<double> &gains)
      : table_(name, caption + ", with blocks of size n, in microseconds",
               {"floor", "Graft", "best BSR", "best CSR"}, {"share, %", "gain"}),
        gains_(gains) {}

  template <class T>
  void add(const Bsr<T> &a) {
    const Operator ours = operator_of(a);
    SparsePeers<T> peers(a);
    DeviceBuffer<T> input, output, peer_output;
    auto x = gsl_vector_of(scattered(input, a.rows), a.rows),
         y = gsl_vector_of(output.reserve(a.rows), a.rows);
    const double seconds = seconds_per_queued_call([&](size_t) {
      require_success(for_precision<T>(graft_operator_apply_float_device,
                                       graft_operator_apply_device)(CblasNoTrans, 1, ours.get(), &x,
                                                                    0, &y, handles().gpu.stream()));
    });
    const auto best_of = [&](const auto &ways) {
      double best = none;
      for (const auto &multiply : ways) {
        best = std::fmin(best, seconds_per_queued_call(
                                   [&](size_t) { multiply(x.data, peer_output.reserve(a.rows)); }));
        require_close(peer_output.data(), y.data, a.rows, rounding<T>, "a sparse product");
      }
      return best;
    };
    const double blocks = best_of(peers.with_blocks()), rows = best_of(peers.with_rows());
    const double floor = graft::product_bytes(a) / read_bandwidth();
    gains_.push_back(std::fmin(blocks, rows) / seconds);
    table_.row(a.block, {floor, seconds, blocks, rows}, {100 * floor / seconds, gains_.back()});
  }

private:
  Table table_;
  std::vector<double> &gains_;
};

void summarise(const std::vector<double> &gains) {
  double logarithms = 0;
  for (const double gain : gains)
    logarithms += std::log(gain);
  std::printf("gain over the best of cuSPARSE in %zu cases: least %.2f, geometric mean %.2f\n",
              gains.size(), *std::min_element(gains.begin(), gains.end()),
              std::exp(logarithms / gains.size()));
}

template <class T>
void time_stencils_in(const std::vector<int> &sizes) {
  std::vector<double> gains;
  Comparison comparison("BSR " + precision<T>, "Stencils of 1 GB in " + precision<T>, gains);
  for (const int block : sizes)
    comparison.add(graft::make_stencil<T>(block, 1e9, graft::thread_share()));
  summarise(gains);
}

Bsr<double> promoted(const graft::Csr<double> &pattern, int block) {
  return graft::assemble<double>(
      {pattern.rows * block, pattern.columns * block, block}, graft::thread_share(),
      [&](size_t row, auto add) {
        std::for_each(&pattern.indices[0] + pattern.starts[row],
                      &pattern.indices[0] + pattern.starts[row + 1], add);
      },
      graft::scatter_values<double>);
}

} // namespace

void time_stencils() {
  if (!introduce_on_gpu("Block-sparse products of stencils"))
    return;
  std::vector<int> every(64);
  std::iota(every.begin(), every.end(), 1);
  every.insert(every.end(), {127, 128});
  time_stencils_in<double>(every);
  time_stencils_in<float>(every);
}

void time_real_matrices() {
  const char *data = std::getenv("GRAFT_TEST_DATA");
  if (data == nullptr)
    return void(std::puts("\n== Real sparse matrices: skipped without GRAFT_TEST_DATA"));
  if (!introduce_on_gpu("Block-sparse products of real matrices"))
    return;
  std::vector<double> gains;
  for (const auto &file :
       std::filesystem::directory_iterator(std::filesystem::path(data) / "sparse"))
    if (file.path().extension() == ".mtx") {
      const graft::Csr<double> pattern = graft::io::read_sparse(file.path());
      Comparison comparison(file.path().stem(), file.path().stem(), gains);
      for (const int block : {1, 2, 3, 4, 5, 7, 8, 12, 16, 24, 32, 45, 64})
        comparison.add(promoted(pattern, block));
    }
  summarise(gains);
}

} // namespace bench
