// Device memory: buffers at 64-bit addresses, with nothing between them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace gcnc::sim {

// A flat address whose high half is one of these names the workgroup's LDS or the lane's scratch.
inline constexpr uint32_t kSharedAperture = 0x00010000;
inline constexpr uint32_t kPrivateAperture = 0x00020000;

// Copying a Memory copies the contents and keeps the addresses.
class Memory {
 public:
  enum class Placement : uint8_t {
    // Across a multiple of 4 GiB if it is large enough, so that a lost carry in an address shows.
    High,
    Low,  // below 4 GiB, for 32-bit pointers
  };

  // A buffer of zeros, aligned to 256 bytes. It must be under 4 GiB.
  uint64_t allocate(size_t bytes, Placement placement = Placement::High);
  // A buffer that holds a copy of `values`, which may be any contiguous container.
  template <typename Values>
  uint64_t upload(const Values& values, Placement placement = Placement::High) {
    const auto source = std::as_bytes(std::span(values));
    const uint64_t address = allocate(source.size(), placement);
    if (!source.empty()) std::memcpy(bytes(address).data(), source.data(), source.size());
    return address;
  }
  // A copy of everything from `address` to the end of its buffer.
  template <typename T>
  std::vector<T> download(uint64_t address) {
    const std::span<uint8_t> source = bytes(address);
    std::vector<T> values(source.size() / sizeof(T));
    if (!values.empty()) std::memcpy(values.data(), source.data(), values.size() * sizeof(T));
    return values;
  }
  // Frees the buffer that starts at `address`.
  void release(uint64_t address);

  // From `address` to the end of its buffer; empty if it is in none.
  std::span<uint8_t> bytes(uint64_t address) {
    if (!isInRecent(address) && !search(address)) return {};
    return std::span(buffers_[recent_].data).subspan(address - buffers_[recent_].address);
  }
  // The host's copy of a range, or null unless one buffer holds all of it.
  uint8_t* find(uint64_t address, size_t size) {
    const std::span<uint8_t> rest = bytes(address);
    return size <= rest.size() ? rest.data() : nullptr;
  }

 private:
  struct Buffer {
    uint64_t address;
    std::vector<uint8_t> data;
  };

  bool isInRecent(uint64_t address) const {
    return recent_ < buffers_.size() &&
           address - buffers_[recent_].address < buffers_[recent_].data.size();
  }
  // Makes the buffer that holds `address` the recent one, if there is any.
  bool search(uint64_t address);

  std::vector<Buffer> buffers_;  // by address
  size_t recent_ = 0;
};

}  // namespace gcnc::sim
