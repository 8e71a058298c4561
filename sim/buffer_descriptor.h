// The four dwords that describe a buffer, and the range check that they ask for.
#pragma once

#include <array>
#include <cstdint>

#include "gcnc/amdgcn/abi/registers.h"
#include "gcnc/amdgcn/isa/target.h"
#include "gcnc/sim/descriptor_words.h"

namespace gcnc::sim {

class BufferDescriptor {
 public:
  BufferDescriptor(const uint32_t* words, isa::Gen gen)
      : words_{words[0], words[1], words[2], words[3]}, gen_(gen) {}

  // As an HSA runtime makes it.
  static std::array<uint32_t, 4> forScratch(uint64_t address, const isa::Target& target) {
    uint32_t flags = kIndexStride.put(target.waveSize == 64 ? 3 : 2) | kAddsLane.put(1);
    if (target.gen < isa::Gen::Gfx9) flags |= kElementSize.put(1);
    if (target.gen >= isa::Gen::Gfx10) flags |= kRangeCheck.put(kCheckNotEmpty);
    const uint32_t high = static_cast<uint32_t>(address >> 32) | kSwizzles.put(1);
    return {static_cast<uint32_t>(address), high, UINT32_MAX, flags};
  }

  // As a graphics driver makes it.
  static std::array<uint32_t, 4> forView(const BufferView& view, isa::Gen gen) {
    uint32_t flags = packSwizzle(view.swizzle.value_or(Swizzle::of(view.format)));
    if (gen >= isa::Gen::Gfx10) {
      flags |= kFormat.put(view.format.unified()) | kResourceLevel.put(1) |
               kRangeCheck.put(view.stride != 0 ? kCheckIndex : kCheckBytes);
    } else {
      flags |= kDataFormat.put(static_cast<uint32_t>(view.format.data)) |
               kNumberFormat.put(static_cast<uint32_t>(view.format.number));
    }
    const bool countsBytes = view.stride == 0 || gen == isa::Gen::Gfx8;
    return {static_cast<uint32_t>(view.address),
            kBaseHigh.put(static_cast<uint32_t>(view.address >> 32)) | kStride.put(view.stride),
            countsBytes ? view.bytes : view.bytes / view.stride, flags};
  }

  uint64_t base() const { return words_[0] | uint64_t{kBaseHigh.get(words_[1])} << 32; }
  uint32_t stride() const { return kStride.get(words_[1]); }
  bool swizzles() const { return kSwizzles.get(words_[1]) != 0; }
  uint32_t records() const { return words_[2]; }
  bool addsLane() const { return kAddsLane.get(words_[3]) != 0; }
  uint32_t elementBytes() const {
    return gen_ < isa::Gen::Gfx9 ? 2U << kElementSize.get(words_[3]) : 4;
  }
  // `code` is as in a typed instruction.
  static TexelFormat formatOf(uint32_t code, isa::Gen gen) {
    if (gen >= isa::Gen::Gfx10) return TexelFormat::fromUnified(code);
    return {static_cast<DataFormat>(code & 15), static_cast<NumberFormat>(code >> 4)};
  }
  TexelFormat format() const {
    const uint32_t split = kDataFormat.get(words_[3]) | kNumberFormat.get(words_[3]) << 4;
    return formatOf(gen_ >= isa::Gen::Gfx10 ? kFormat.get(words_[3]) : split, gen_);
  }
  Swizzle swizzle() const { return unpackSwizzle(words_[3]); }
  bool isBuffer() const { return kType.get(words_[3]) == 0; }
  // A descriptor without a format is unbound: it reads zeros and drops writes.
  bool isBound() const {
    return addsLane() || (gen_ >= isa::Gen::Gfx10 ? kFormat : kDataFormat).get(words_[3]) != 0;
  }

  uint64_t offsetOf(uint32_t index, uint32_t offset) const {
    if (!swizzles()) return uint64_t{index} * stride() + offset;
    const uint32_t element = elementBytes();
    const uint32_t together = 8U << kIndexStride.get(words_[3]);
    return (index / together * stride() + offset / element * element) * together +
           index % together * element + offset % element;
  }

  // `end` is the offset within the record just past the bytes in question.
  bool contains(uint32_t index, uint64_t end, uint32_t scalarOffset, bool isIndexed) const {
    // Before gfx8 the check does not see the scalar offset.
    const bool bytesFit = end + (gen_ >= isa::Gen::Gfx8 ? scalarOffset : 0) <= records();
    const bool indexFits = index < records();
    if (gen_ >= isa::Gen::Gfx10) {
      switch (kRangeCheck.get(words_[3])) {
        case kCheckIndexAndOffset: return indexFits && end <= stride();
        case kCheckIndex: return indexFits;
        case kCheckNotEmpty: return records() != 0;
        default: return swizzles() && stride() != 0 ? indexFits && end <= stride() : bytesFit;
      }
    }
    if (stride() == 0 || (gen_ == isa::Gen::Gfx9 && !isIndexed)) return bytesFit;
    if (gen_ == isa::Gen::Gfx8 && !swizzles()) {
      return uint64_t{index} * stride() + end + scalarOffset <= records();
    }
    return indexFits;
  }

 private:
  enum RangeCheck : uint32_t { kCheckIndexAndOffset, kCheckIndex, kCheckNotEmpty, kCheckBytes };

  // Of the second dword.
  static constexpr abi::RegisterField kBaseHigh{0, 16};
  static constexpr abi::RegisterField kStride{16, 14};
  static constexpr abi::RegisterField kSwizzles{31};
  // Of the fourth.
  static constexpr abi::RegisterField kFormat{12, 7};      // from gfx10
  static constexpr abi::RegisterField kDataFormat{15, 4};  // before gfx10
  static constexpr abi::RegisterField kNumberFormat{12, 3};
  static constexpr abi::RegisterField kElementSize{19, 2};
  static constexpr abi::RegisterField kIndexStride{21, 2};
  static constexpr abi::RegisterField kAddsLane{23};
  static constexpr abi::RegisterField kResourceLevel{24};
  static constexpr abi::RegisterField kRangeCheck{28, 2};
  static constexpr abi::RegisterField kType{30, 2};

  std::array<uint32_t, 4> words_;
  isa::Gen gen_;
};

}  // namespace gcnc::sim
