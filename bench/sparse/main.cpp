// Whole sparse solves, from the caller's arrays to x:
//   bin/bench-sparse PART [FOLDER...] [FILTER] [--no-peers] [--scale FACTOR] [--runs N]
// FILTER selects the systems whose names contain it.
#include "bench.hpp"
#include "parts.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <unistd.h>

namespace bench {
namespace {

struct SparsePart {
  std::string name, title;
  void (*run)(const Request &);
  bool has_one_core;
};

const std::vector<SparsePart> parts{
    {"files", "Sparse systems from files, on one core", files, true},
    {"kinds", "Sparse systems of several kinds, on one core", kinds, true},
    {"diffusion", "Diffusion beside BoomerAMG, on one core", diffusion, true},
    {"large", "Large sparse systems", large, false},
    {"newton", "New values on the same pattern", newton, false},
    {"beam", "A cantilever with and without coordinates", beam, false}};

// The libraries read these variables when they are loaded, so the program starts again. Only the
// limit holds CHOLMOD, which names its own number of threads.
void use_one_core(char **argv) {
  bool is_changed = false;
  for (const char *name :
       {"OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"}) {
    const char *value = std::getenv(name);
    is_changed = is_changed || value == nullptr || std::string(value) != "1";
    setenv(name, "1", 1);
  }
  setenv("GRAFT_DEVICE", "cpu", 1);
  if (is_changed && execvp(argv[0], argv) != 0)
    throw std::runtime_error("cannot start again with one thread");
}

// Returns false for a faulty command line.
bool parse(const std::vector<std::string> &words, bool takes_folders, Request &request) try {
  for (size_t i = 0; i < words.size(); ++i)
    if (words[i] == "--no-peers")
      request.has_peers = false;
    else if (words[i] == "--scale")
      request.scale = std::stod(words.at(++i));
    else if (words[i] == "--runs")
      request.runs = std::stoi(words.at(++i));
    else if (takes_folders && std::filesystem::is_directory(words[i]))
      request.folders.push_back(words[i]);
    else if (request.filter.empty() && words[i][0] != '-')
      request.filter = words[i];
    else
      return false;
  return request.scale > 0 && request.scale <= 100 && request.runs >= 0;
} catch (const std::logic_error &) {
  return false;
}

int run(int argc, char **argv) {
  const auto part = std::find_if(parts.begin(), parts.end(), [&](const SparsePart &p) {
    return argc > 1 && p.name == argv[1];
  });
  Request request;
  if (part == parts.end() || !parse({argv + 2, argv + argc}, part->run == files, request)) {
    std::fprintf(stderr,
                 "usage: %s PART [FOLDER...] [FILTER] [--no-peers] [--scale FACTOR] [--runs N]\n"
                 "parts:",
                 argv[0]);
    for (const SparsePart &p : parts)
      std::fprintf(stderr, " %s", p.name.c_str());
    std::fputs("\n", stderr);
    return 2;
  }
  if (part->has_one_core)
    use_one_core(argv);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  introduce(part->title);
  std::printf("Columns: median seconds, and the error of x over its largest component.\n");
  part->run(request);
  return 0;
}

} // namespace
} // namespace bench

int main(int argc, char **argv) try {
  return bench::run(argc, argv);
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
  return 1;
}
