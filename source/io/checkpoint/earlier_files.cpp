#include "io/checkpoint/earlier_files.hpp"

#include "core/links.hpp"

#include <filesystem>

namespace graft::io {
namespace {

// A path that cannot be examined fails later, with its cause, when it is written.
bool exists(const std::string &path) {
  std::error_code ignored;
  return std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
}

Identity identity_in(const std::string &path, const std::string &text) {
  try {
    return Identity(text);
  } catch (const std::runtime_error &) {
    throw input_error({path}, "it does not say which problem it belongs to");
  }
}

Error changed(const std::string &path, const std::string &change) {
  return input_error({path}, "cannot resume, since the problem has changed: ", change,
                     ". Undo that, or start afresh with --force in place of --resume");
}

void require_no_input(const Request &request, const Problem &problem) {
  for (const std::string &path : {request.output, request.checkpoint(), request.limit_checkpoint()})
    for (const Input &input : problem.inputs)
      if (std::error_code ignored; std::filesystem::equivalent(input.path, path, ignored))
        throw input_error({path}, "is an input of this problem; choose another name");
}

void require_nothing_to_lose(const Request &request) {
  const auto require_none = [](const std::string &checkpoint) {
    if (exists(checkpoint))
      throw input_error({checkpoint},
                        "exists; go on from it with --resume, or start afresh with --force");
  };
  require_none(request.checkpoint());
  if (std::error_code ignored; std::filesystem::is_regular_file(request.output, ignored))
    throw input_error({request.output},
                      "exists; replace it with --force, or choose another name with -o");
  require_none(request.limit_checkpoint());
}

// Whatever cannot be read may be a finished result, so not even force replaces it.
StoredVerdict verdict_to_resume(const std::string &path) {
  require_replaceable(path);
  try {
    return read_verdict(path);
  } catch (const Error &error) {
    throw Error(error.status(), error.what(),
                ". To replace it, start afresh with --force in place of --resume");
  }
}

} // namespace

Request::Request(const std::string &path, bool force, bool resume)
    : output(follow_links(path)), force(force), resume(resume) {}

EarlierFiles::EarlierFiles(const Request &request, const Identity &identity, const Problem &problem)
    : may_replace(request.force) {
  require_no_input(request, problem);
  if (!request.resume) {
    if (!request.force)
      require_nothing_to_lose(request);
    return;
  }
  const auto require_same = [&](const std::string &path, const std::string &stored) {
    Identity then = identity_in(path, stored);
    if (const std::string change = identity.change_since(then, problem); !change.empty())
      throw changed(path, change);
    return then;
  };

  if (const std::string path = request.checkpoint(); exists(path)) {
    require_same(path, checkpoint.emplace(path).record.identity);
    may_replace = may_replace || checkpoint->record.may_replace;
  }
  std::error_code ignored;
  const bool is_empty = std::filesystem::file_size(request.output, ignored) == 0;
  if (exists(request.output) && !(may_replace && (checkpoint || is_empty))) {
    const StoredVerdict verdict = verdict_to_resume(request.output);
    const Identity then = identity_in(request.output, verdict.identity);
    const std::string change = identity.change_since(then, problem);
    if (!change.empty() && !request.force)
      throw changed(request.output, change);
    is_limit_raised =
        change.empty() && !verdict.warning.empty() && identity.has_higher_limit_than(then);
    if (change.empty() && !(is_limit_raised && request.force)) {
      finished = verdict;
      return;
    }
  }
  if (const std::string path = request.limit_checkpoint(); exists(path)) {
    Checkpoint limit(path);
    is_limit_raised = identity.has_higher_limit_than(require_same(path, limit.record.identity));
    if (is_limit_raised || !checkpoint)
      checkpoint = std::move(limit);
  }
}

} // namespace graft::io
