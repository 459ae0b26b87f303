#include "system.hpp"

#include <algorithm>
#include <atomic>
#include <climits>
#include <cmath>
#include <stdexcept>
#include <thread>

namespace bench {
namespace {

// a x - b by Ogita, Rump and Oishi's compensated dot product.
Values excess(const Matrix &a, const Values &x, Values b) {
  parallel_for(a.rows(), [&](int i) {
    double sum = -b[i], lost = 0;
    for (int k = a.starts[i]; k < a.starts[i + 1]; ++k) {
      const double product = a.values[k] * x[a.indices[k]];
      const double next = sum + product, added = next - sum;
      lost += std::fma(a.values[k], x[a.indices[k]], -product) +
              ((sum - (next - added)) + (product - added));
      sum = next;
    }
    b[i] = sum + lost;
  });
  return b;
}

double entry(const Matrix &a, int row, int column) {
  const int *first = a.indices.data(), *end = first + a.starts[row + 1];
  const int *place = std::lower_bound(first + a.starts[row], end, column);
  return place != end && *place == column ? a.values[place - first] : 0;
}

} // namespace

void Row::add(int column, double value) {
  auto place = entries.end();
  while (place != entries.begin() && place[-1].first >= column)
    --place;
  if (place != entries.end() && place->first == column)
    place->second += value;
  else
    entries.emplace(place, column, value);
}

void parallel_for(int n, const std::function<void(int)> &work) {
  const int share = 1 + n / 256;
  std::atomic<int> next = 0;
  std::vector<std::thread> threads(std::max(std::thread::hardware_concurrency(), 1U));
  for (std::thread &thread : threads)
    thread = std::thread([&] {
      for (int first = next.fetch_add(share); first < n; first = next.fetch_add(share))
        for (int i = first; i < std::min(first + share, n); ++i)
          work(i);
    });
  for (std::thread &thread : threads)
    thread.join();
}

Matrix assemble(int rows, const std::function<void(int, Row &)> &fill) {
  constexpr int height = 4096;
  const int count = (rows + height - 1) / height;
  std::vector<decltype(Row::entries)> strips(count);
  Matrix a{std::vector<int>(rows + 1), {}, {}};
  parallel_for(count, [&](int strip) {
    Row row;
    for (int i = strip * height; i < std::min((strip + 1) * height, rows); ++i) {
      row.entries.clear();
      fill(i, row);
      strips[strip].insert(strips[strip].end(), row.entries.begin(), row.entries.end());
      a.starts[i + 1] = static_cast<int>(row.entries.size());
    }
  });
  for (int i = 0; i < rows; ++i) {
    if (a.starts[i + 1] > INT_MAX - a.starts[i])
      throw std::length_error("the matrix has more than INT_MAX entries");
    a.starts[i + 1] += a.starts[i];
  }
  a.indices.resize(a.starts.back());
  a.values.resize(a.starts.back());
  parallel_for(count, [&](int strip) {
    int k = a.starts[static_cast<size_t>(strip) * height];
    for (const auto &[column, value] : std::exchange(strips[strip], {})) {
      a.indices[k] = column;
      a.values[k++] = value;
    }
  });
  return a;
}

bool is_symmetric(const Matrix &a) {
  for (int i = 0; i < a.rows(); ++i)
    for (int k = a.starts[i]; k < a.starts[i + 1]; ++k)
      if (std::abs(a.values[k] - entry(a, a.indices[k], i)) > 1e-14 * std::abs(a.values[k]))
        return false;
  return true;
}

System with_solution(Matrix a, Values x, int fields) {
  Values b = excess(a, x, Values(x.size()));
  return {std::move(a), std::move(b), std::move(x), fields};
}

double error_of(const Values &x, const Values &reference) {
  double difference = 0, size = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    if (std::isnan(x[i]))
      return NAN;
    difference = std::max(difference, std::abs(x[i] - reference[i]));
    size = std::max(size, std::abs(reference[i]));
  }
  return difference / size;
}

void find_solution(System &system, const std::function<Values(const Values &)> &solve) {
  system.x.assign(system.b.size(), 0);
  for (int step = 0; step < 30; ++step) {
    const Values before = system.x, correction = solve(excess(system.a, before, system.b));
    std::transform(before.begin(), before.end(), correction.begin(), system.x.begin(),
                   std::minus<>());
    if (error_of(system.x, before) < 1e-10)
      return;
  }
  system.x.clear();
}

} // namespace bench
