#include "gcnc/sim/memory.h"

#include <algorithm>

#include "gcnc/support/bits.h"

namespace gcnc::sim {
namespace {

constexpr uint64_t kAlignment = 256;
constexpr uint64_t kLowLimit = uint64_t{1} << 32;
constexpr uint64_t kLowSpacing = uint64_t{1} << 16;
// No 32-bit offset leads from one high buffer into another.
constexpr uint64_t kHighSpacing = uint64_t{1} << 34;

}  // namespace

uint64_t Memory::allocate(size_t bytes, Placement placement) {
  const bool low = placement == Placement::Low;
  const auto next =
      low ? std::ranges::lower_bound(buffers_, kLowLimit, {}, &Buffer::address) : buffers_.end();
  const uint64_t used = next == buffers_.begin() ? 0 : next[-1].address + next[-1].data.size();
  const uint64_t address =
      low ? alignUp(used, kLowSpacing) + kLowSpacing
          : alignUp(used + kHighSpacing / 2, kHighSpacing) - bytes / 2 / kAlignment * kAlignment;
  buffers_.insert(next, {address, std::vector<uint8_t>(bytes)});
  return address;
}

void Memory::release(uint64_t address) {
  std::erase_if(buffers_, [&](const Buffer& buffer) { return buffer.address == address; });
}

bool Memory::search(uint64_t address) {
  const auto next = std::ranges::upper_bound(buffers_, address, {}, &Buffer::address);
  recent_ = static_cast<size_t>(next - buffers_.begin()) - 1;
  return isInRecent(address);
}

}  // namespace gcnc::sim
