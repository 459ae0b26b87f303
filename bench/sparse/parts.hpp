// The parts of the benchmark, and what they share.
#pragma once

#include "peers.hpp"

namespace bench {

// The command line.
struct Request {
  std::vector<std::string> folders;
  std::string filter;
  bool has_peers = true;
  double scale = 1; // multiplies the rows of generated systems
  int runs = 0;     // 0 leaves their number to the part
};

struct Case {
  std::string name;
  std::function<System()> make;
};

// Makes each system that request selects, prints its heading, and gives it to work.
void for_each_system(const Request &request, const std::vector<Case> &cases,
                     const std::function<void(const std::string &name, const System &)> &work);

// Prints Graft's times beside all the peers', and then a summary.
void compare_with_all(const Request &request, const std::vector<Case> &cases);
void compare_with_boomeramg(const Request &request, const std::vector<Case> &cases);

void files(const Request &request);
void kinds(const Request &request);
void diffusion(const Request &request);
void large(const Request &request);
void newton(const Request &request);
void beam(const Request &request);

} // namespace bench
