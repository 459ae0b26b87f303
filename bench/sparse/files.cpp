// Systems from files: NAME.mtx, with NAME_b.mtx and NAME_x.npy or NAME_x.mtx if they exist.
#include "parts.hpp"

#include "io/arrays/sparse_matrix.hpp"

#include <cmath>
#include <filesystem>
#include <set>
#include <stdexcept>

namespace bench {
namespace {

namespace fs = std::filesystem;

Matrix read_matrix(const std::string &path) {
  auto csr = graft::io::read_sparse(
      path, [&](size_t rows, size_t columns) { graft::io::require_square(path, rows, columns); });
  return {graft::io::narrow_starts(csr),
          {csr.indices.begin(), csr.indices.end()},
          {csr.values.begin(), csr.values.end()}};
}

// Empty if there is no such file.
Values read_vector(const std::string &path, size_t n) {
  if (!fs::exists(path))
    return {};
  Values values = graft::io::read_array(path).values;
  if (values.size() != n)
    throw std::runtime_error(path + " does not fit its matrix");
  return values;
}

System read_system(const std::string &stem) {
  Matrix a = read_matrix(stem + ".mtx");
  const int n = a.rows();
  // Rows this long are taken for elasticity, of which BoomerAMG must be told.
  const int fields = n % 3 == 0 && a.starts.back() / n > 40 ? 3 : 1;
  Values b = read_vector(stem + "_b.mtx", n), x = read_vector(stem + "_x.npy", n);
  if (x.empty())
    x = read_vector(stem + "_x.mtx", n);
  if (!b.empty())
    return {std::move(a), std::move(b), std::move(x), fields};
  if (x.empty())
    for (int i = 0; i < n; ++i)
      x.push_back(2 + std::sin(7.0 * i / n));
  System system = with_solution(std::move(a), std::move(x), fields);
  system.x.clear(); // rounding b has moved the solution
  return system;
}

bool is_matrix(const fs::path &path) {
  const std::string name = path.stem(), end = name.substr(name.size() < 2 ? 0 : name.size() - 2);
  return path.extension() == ".mtx" && end != "_b" && end != "_x";
}

} // namespace

void files(const Request &request) {
  if (request.folders.empty())
    throw std::runtime_error("files needs a folder that exists");
  std::vector<Case> cases;
  for (const std::string &folder : request.folders)
    for (fs::path path : std::set<fs::path>(fs::directory_iterator(folder), {}))
      if (is_matrix(path)) {
        path.replace_extension();
        cases.push_back({path.filename(), [path] { return read_system(path); }});
      }
  compare_with_all(request, cases);
}

} // namespace bench
