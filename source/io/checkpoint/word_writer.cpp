#include "io/checkpoint/word_writer.hpp"

#include <graft/error.hpp>

#include <algorithm>

namespace graft::io {

template <class Action>
void WordWriter::attempt(Action action) {
  if (!failure_.empty())
    return;
  try {
    action(file_ ? *file_ : file_.emplace(path_));
  } catch (const Error &error) {
    failure_ = error.what();
  }
}

void WordWriter::write(Span span) {
  attempt([&](OutputFile &file) {
    const Word zeros = 0;
    digest_.add_bytes(span.data, span.bytes);
    file.write(span.data, span.bytes);
    file.write(&zeros, padding(span.bytes));
  });
}

void WordWriter::flush() {
  for (const Span span : waiting_)
    write(span);
  waiting_.clear();
}

// A wait for the disk cannot be cut short, so it is done chunk by chunk.
WordWriter::Status WordWriter::finish(const std::atomic<bool> &is_abandoned) {
  constexpr size_t chunk = size_t{16} << 20;
  size_t unsynced = 0;
  for (const Span span : waiting_)
    for (size_t first = 0; first < span.bytes; first += chunk) {
      if (is_abandoned)
        return {false, failure_};
      const size_t bytes = std::min(chunk, span.bytes - first);
      write({span.data + first, bytes});
      unsynced += bytes;
      if (unsynced >= chunk) {
        attempt([](OutputFile &file) { file.sync(); });
        unsynced = 0;
      }
    }
  attempt([&](OutputFile &file) {
    const std::int64_t digest = digest_.value();
    file.write(&digest, sizeof digest);
    file.commit(path_);
  });
  return {failure_.empty(), failure_};
}

} // namespace graft::io
