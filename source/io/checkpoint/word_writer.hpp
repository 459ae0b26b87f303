// A file of 64-bit words that ends with their digest. What is added is only noted, so that another
// thread can do the writing.
#pragma once

#include "core/digest.hpp"
#include "core/output_file.hpp"

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

namespace graft::io {

using Word = std::uint64_t;

constexpr size_t padding(size_t bytes) {
  return (sizeof(Word) - bytes % sizeof(Word)) % sizeof(Word);
}

// It notes a failure instead of throwing it, since the ranks must finish passing their pieces.
class WordWriter {
public:
  struct Status {
    bool is_written;
    std::string failure; // empty too if it was abandoned
  };

  explicit WordWriter(std::string path) : path_(std::move(path)) {}

  // Returns a reference that lasts as long as the writer.
  template <class Value>
  const Value &keep(Value value) {
    const auto kept = std::make_shared<const Value>(std::move(value));
    kept_.push_back(kept);
    return *kept;
  }

  // The bytes must stay as they are until they are written. They are padded to whole words.
  void add(const void *data, size_t bytes) {
    waiting_.push_back({static_cast<const char *>(data), bytes});
  }
  void add(Word word) { add(&keep(word), sizeof word); }

  template <class Container>
  void add_section(const Container &values) {
    add(values.size() * sizeof values[0]);
    add(values.data(), values.size() * sizeof values[0]);
  }

  // Hands all that was added to the operating system.
  void flush();
  // Replaces the file, unless is_abandoned is set first.
  Status finish(const std::atomic<bool> &is_abandoned);

private:
  struct Span {
    const char *data;
    size_t bytes;
  };

  void write(Span span);
  template <class Action>
  void attempt(Action action);

  std::string path_, failure_;
  std::optional<OutputFile> file_;
  std::vector<std::shared_ptr<const void>> kept_;
  std::vector<Span> waiting_;
  Digest digest_;
};

} // namespace graft::io
