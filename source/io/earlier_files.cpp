#include "io/earlier_files.hpp"

#include "core/links.hpp"

#include <filesystem>

namespace graft::io {
namespace {

// A path that cannot be examined fails later, with its cause, when it is written.
bool exists(const std::string &path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

Identity identity_in(const std::string &path, const std::string &text) {
  try {
    return Identity(text);
  } catch (const std::runtime_error &) {
    throw input_error({path}, "it does not say which problem it belongs to");
  }
}

void require_nothing_to_lose(const Request &request) {
  if (exists(request.checkpoint()))
    throw input_error({request.checkpoint()},
                      "exists; go on from it with --resume, or start afresh with --force");
  if (std::error_code ignored; std::filesystem::is_regular_file(request.output, ignored))
    throw input_error({request.output},
                      "exists; replace it with --force, or choose another name with -o");
}

} // namespace

Request::Request(const std::string &path, bool force, bool resume)
    : output(follow_links(path)), force(force), resume(resume) {}

EarlierFiles::EarlierFiles(const Request &request, const Identity &identity, const Problem &problem)
    : may_replace(request.force) {
  if (!request.resume) {
    if (!request.force)
      require_nothing_to_lose(request);
    return;
  }
  const auto require_same = [&](const std::string &path, const std::string &stored) {
    Identity then = identity_in(path, stored);
    if (const std::string change = identity.change_since(then, problem); !change.empty())
      throw input_error({path}, "cannot resume, since the problem has changed: ", change,
                        ". Undo that, or start afresh with --force in place of --resume");
    return then;
  };

  if (const std::string path = request.checkpoint(); exists(path)) {
    require_same(path, checkpoint.emplace(path).record.identity);
    may_replace = may_replace || checkpoint->record.may_replace;
  }
  if (exists(request.output) && !(checkpoint && may_replace))
    try {
      const Verdict verdict = read_verdict(request.output);
      const Identity then = require_same(request.output, verdict.identity);
      is_limit_raised = !verdict.warning.empty() && identity.has_higher_limit_than(then);
      if (!(is_limit_raised && request.force)) {
        finished = verdict;
        return;
      }
    } catch (const Error &) {
      if (!request.force) // with which whatever else is there gives way
        throw;
    }
  if (const std::string path = request.limit_checkpoint(); exists(path)) {
    Checkpoint limit(path);
    is_limit_raised = identity.has_higher_limit_than(require_same(path, limit.record.identity));
    if (is_limit_raised || !checkpoint)
      checkpoint = std::move(limit);
  }
}

} // namespace graft::io
