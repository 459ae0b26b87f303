// FNV-1a over 64-bit words, with a shift that carries high bits down. Results, checkpoints and
// schedules store it, so it must not change.
#pragma once

#include <cstdint>
#include <cstring>

namespace graft {

class Digest {
public:
  void add(std::uint64_t word) {
    state_ = (state_ ^ word) * 0x100000001B3;
    state_ ^= state_ >> 32;
  }

  // The last word is padded with zeros.
  void add_bytes(const void *bytes, std::size_t size) {
    const auto add_word = [&](std::size_t first, std::size_t length) {
      std::uint64_t word = 0;
      std::memcpy(&word, static_cast<const char *>(bytes) + first, length);
      add(word);
    };
    for (std::size_t first = 0; first + 8 <= size; first += 8)
      add_word(first, 8);
    if (size % 8 != 0)
      add_word(size - size % 8, size % 8);
  }

  template <class Values>
  void add_numbers(const Values &values) {
    for (double value : values) {
      value += 0.0; // -0 becomes 0
      add_bytes(&value, sizeof value);
    }
  }

  std::int64_t value() const { return static_cast<std::int64_t>(state_ >> 1); }

private:
  std::uint64_t state_ = 0xCBF29CE484222325;
};

} // namespace graft
