// Storage that is kept between uses. Memory is an executor, or an executor's Pinned.
#pragma once

#include <graft/error.hpp>
#include <graft/view.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace graft {

template <class T>
std::size_t bytes_of(std::size_t rows, std::size_t columns) {
  if (columns != 0 && rows > PTRDIFF_MAX / sizeof(T) / columns)
    throw Error(GRAFT_NO_MEMORY, "a ", rows, " x ", columns, " array is too large to address");
  return rows * columns * sizeof(T);
}

// Refuses early what would fail, or be killed, late. The other arguments name what needs the bytes.
template <class Exec, class... Parts>
void require_memory(double bytes, const Parts &...what) {
  if (bytes < 0x1p20) // asking for the limit would take longer than such work
    return;
  const auto mebibytes = [](double size) { return std::llround(std::ceil(size * 0x1p-20)); };
  if (const auto limit = static_cast<double>(Exec::memory_limit()); bytes > limit)
    throw Error(GRAFT_NO_MEMORY, what..., " need ", mebibytes(bytes), " MiB of ",
                Exec::is_host ? "host" : "GPU", " memory, and there are ", mebibytes(limit),
                " MiB");
}

template <class Memory, class T = double>
class Buffer {
public:
  // Both give uninitialised, contiguous room. The contents survive unless the buffer has to grow.
  T *reserve(std::size_t size) { return matrix(1, size).data; }

  MatrixView<T> matrix(std::size_t rows, std::size_t columns) {
    if (const std::size_t bytes = bytes_of<T>(rows, columns); bytes > capacity_) {
      data_.reset();
      capacity_ = 0;
      data_.reset(static_cast<T *>(Memory::allocate(bytes)));
      capacity_ = bytes;
    }
    return {data_.get(), rows, columns};
  }

  T *data() const { return data_.get(); }

private:
  struct Release {
    void operator()(T *data) const noexcept { Memory::release(data); }
  };

  std::unique_ptr<T, Release> data_;
  std::size_t capacity_ = 0; // in bytes
};

} // namespace graft
