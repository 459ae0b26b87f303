#include "io/earlier_files.hpp"

#include "io/state_numbers.hpp"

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

void require_same(const std::string &path, const std::string &stored, const Identity &now,
                  const char *advice) {
  if (const std::string change = now.change_since(identity_in(path, stored)); !change.empty())
    throw input_error({path}, "cannot resume, since the problem has changed: ", change, ". ",
                      advice);
}

// max_steps binds in an open stage, and max_stages before one.
bool is_raised(const std::string &path, const Checkpoint &limit, const Identity &now) {
  const Identity then = identity_in(path, limit.record.identity);
  return now.change_since(then).empty() &&
         (from_numbers(limit.numbers).progress.open ? now.has_more_steps_than(then)
                                                    : now.has_more_stages_than(then));
}

// With force, whatever else is there gives way.
std::optional<Verdict> own_verdict(const Request &request, const Identity &identity) {
  try {
    Verdict verdict = read_verdict(request.output);
    require_same(request.output, verdict.identity, identity,
                 "Replace it with --force, or choose another name with -o");
    return verdict;
  } catch (const Error &) {
    if (!request.force)
      throw;
    return std::nullopt;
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

EarlierFiles::EarlierFiles(const Request &request, const Identity &identity)
    : may_replace(request.force) {
  if (!request.resume) {
    if (!request.force)
      require_nothing_to_lose(request);
    return;
  }
  if (exists(request.checkpoint())) {
    const RunRecord &record = checkpoint.emplace(request.checkpoint()).record;
    require_same(request.checkpoint(), record.identity, identity,
                 "Undo that, or start afresh with --force in place of --resume");
    may_replace = may_replace || record.may_replace;
  }
  std::optional<Checkpoint> limit;
  if (const std::string path = request.limit_checkpoint(); exists(path))
    is_limit_raised = is_raised(path, limit.emplace(path), identity);

  if (exists(request.output) && !(checkpoint && may_replace))
    finished = own_verdict(request, identity);
  if (is_limit_raised && (!finished || request.force)) {
    finished.reset();
    checkpoint = std::move(limit);
  }
}

} // namespace graft::io
