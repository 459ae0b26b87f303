#include "support/workers.hpp"

#include <cstdlib>
#include <cstring>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace test {
namespace {

void require(bool succeeded, const char *call) {
  if (!succeeded) {
    std::perror(call);
    std::exit(EXIT_FAILURE);
  }
}

void print(std::FILE *file) {
  require(std::fseek(file, 0, SEEK_SET) == 0, "fseek");
  for (int byte = std::fgetc(file); byte != EOF; byte = std::fgetc(file))
    std::putchar(byte);
}

double seconds(timeval time) {
  return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
}

} // namespace

void Workers::run(const std::string &name, const std::function<Tally()> &group) {
  if (jobs_ <= 1) {
    count(name, group());
    return;
  }
  if (children_.size() == jobs_)
    collect_one();
  const Child child{name, std::tmpfile(), std::tmpfile()};
  require(child.output != nullptr && child.tally != nullptr, "tmpfile");
  std::fflush(stdout);
  const pid_t id = fork();
  require(id >= 0, "fork");
  if (id == 0) {
    dup2(fileno(child.output), STDOUT_FILENO);
    dup2(fileno(child.output), STDERR_FILENO);
    const Tally tally = group();
    require(pwrite(fileno(child.tally), &tally, sizeof tally, 0) == sizeof tally, "pwrite");
    std::exit(EXIT_SUCCESS); // which looks for leaks, under the sanitizer
  }
  children_.emplace(id, child);
}

void Workers::collect_one() {
  int status = 0;
  rusage usage{};
  auto ended = children_.end();
  while (ended == children_.end()) { // a shell may have left other children to this process
    const pid_t id = wait4(-1, &status, 0, &usage);
    require(id > 0, "wait");
    ended = children_.find(id);
  }
  const Child child = ended->second;
  children_.erase(ended);

  print(child.output);
  if (const double cost = seconds(usage.ru_utime) + seconds(usage.ru_stime); cost >= 1)
    std::printf("The group %s took %.1f s of CPU time\n", child.name.c_str(), cost);
  Tally tally;
  if (pread(fileno(child.tally), &tally, sizeof tally, 0) != sizeof tally || status != 0) {
    if (WIFSIGNALED(status))
      std::printf("The group %s crashed: %s\n", child.name.c_str(), strsignal(WTERMSIG(status)));
    else
      std::printf("The group %s exited with %d\n", child.name.c_str(), WEXITSTATUS(status));
    ++tally.failed;
  }
  count(child.name, tally);
  std::fclose(child.output);
  std::fclose(child.tally);
}

void Workers::count(const std::string &name, const Tally &tally) {
  total_ += tally;
  if (tally.failed > 0)
    failures_ += ' ' + name;
}

Tally Workers::finish() {
  for (const auto &[id, child] : children_) // if one hangs, this names it
    std::printf("Waiting for %s\n", child.name.c_str());
  while (!children_.empty())
    collect_one();
  return total_;
}

void Workers::list_failures() const {
  if (!failures_.empty())
    std::printf("Failed on the cpu:%s\n", failures_.c_str());
}

} // namespace test
