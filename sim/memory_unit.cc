// Loads, stores and atomics: scalar, LDS, buffer and flat. Each kind works out where a lane's bytes
// lie; moving them between there and the registers is common to all.
#include <algorithm>
#include <cstring>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/sim/atomics.h"
#include "gcnc/sim/buffer_descriptor.h"
#include "gcnc/sim/wave.h"
#include "gcnc/support/bits.h"

namespace gcnc::sim {
namespace {

using isa::Feature;
using isa::Gen;
using isa::Reg;
using enum isa::Opcode;

// The bytes of one lane's access, in pieces of a dword or a byte. They need not be neighbours in
// the host's memory, and a piece that fails a range check is null.
struct Pieces {
  Pieces(unsigned pieceCount, unsigned pieceSize) : count(pieceCount), size(pieceSize) {}
  static Pieces whole(uint8_t* bytes, unsigned size) {
    Pieces pieces(1, size);
    pieces.at[0] = bytes;
    return pieces;
  }

  std::array<uint8_t*, 16> at;
  unsigned count;
  unsigned size;
};

// A size that the compiler knows makes this a move, where memcpy would be a call.
void copyBytes(uint8_t* to, const uint8_t* from, unsigned size) {
  for (; size >= 4; size -= 4, to += 4, from += 4) std::memcpy(to, from, 4);
  if (size == 2) std::memcpy(to, from, 2);
  if (size == 1) *to = *from;
}

class MemoryInstruction {
 public:
  MemoryInstruction(Wave& wave, const isa::Instruction& inst)
      : wave_(wave),
        inst_(inst),
        info_(isa::infoOf(inst.opcode)),
        target_(wave.target),
        size_(info_.accessBytes) {}

  void execute() {
    if (!info_.accessesMemory()) return controlCache();
    if (inst_.mods.gds != 0 || inst_.mods.tfe != 0) stopAsUnknown();
    if (info_.has(isa::kFormatted)) return executeFormatted();
    if (size_ == 0) stopAsUnknown();
    if (info_.isSmem()) return executeScalarLoad();
    if (info_.isDs()) return executeLds();
    info_.isBuffer() ? executeBuffer() : executeFlat();
  }

 private:
  // Memory is always coherent here, so caches have nothing to do.
  void controlCache() {
    if (inst_.opcode == S_MEMTIME || inst_.opcode == S_MEMREALTIME) {
      wave_.write(inst_.dst[0], wave_.clock);
    } else if (info_.dstCount != 0) {
      stopAsUnknown();
    }
    if (info_.isSmem()) wave_.start(EventKind::ScalarMemory, inst_.dst[0]);
  }

  uint64_t laneValue(Reg reg, unsigned lane) {
    if (reg.isNone()) return 0;
    const uint64_t high = reg.dwords() > 1 ? wave_.lanes(reg, 1)[lane] : 0;
    return wave_.lanes(reg)[lane] | high << 32;
  }

  bool allowsUnaligned(Feature feature) const {
    return wave_.launch.options.unalignedAccess && target_.has(feature) && !info_.has(isa::kAtomic);
  }
  void checkAlignment(uint64_t address, unsigned alignment) const {
    if ((address & (alignment - 1)) != 0) {
      stop("address {:#x} is misaligned: this access needs a multiple of {}", address, alignment);
    }
  }
  void checkVectorAlignment(uint64_t address, Feature unaligned) const {
    if (allowsUnaligned(unaligned)) return;
    checkAlignment(address, info_.has(isa::kAtomic) ? size_ : std::min(size_, 4U));
  }

  // From `address` to the end of whatever holds it.
  std::span<uint8_t> bytesAt(uint64_t address) {
    if (address < kScratchAddress) return wave_.launch.memory.bytes(address);
    const uint64_t number = (address - kScratchAddress) >> 32;
    if (number >= kRegionCount) return {};
    const auto region = static_cast<Region>(number);
    const bool isScratch = region == Region::Scratch;
    const bool isWritable =
        isScratch || (region == Region::Program && wave_.launch.code.hasWritableData);
    if (!isWritable && !info_.has(isa::kLoads)) stop("address {:#x} is read-only", address);
    const std::span<uint8_t> bytes = isScratch ? wave_.scratch : wave_.launch.region(region);
    const uint64_t offset = address - addressOf(region) - (isScratch ? wave_.scratchOffset : 0);
    return offset < bytes.size() ? bytes.subspan(offset) : std::span<uint8_t>();
  }

  uint8_t* global(uint64_t address, unsigned size) {
    const std::span<uint8_t> rest = bytesAt(address);
    if (size <= rest.size()) return rest.data();
    if (address >> 32 == kScratchAddress >> 32) {
      stop("out of bounds: scratch offset {:#x} is not within this wave's {:#x} bytes at {:#x}",
           address - kScratchAddress, wave_.scratch.size(), wave_.scratchOffset);
    }
    stop("out of bounds: no buffer holds the {} bytes at {:#x}", size, address);
  }

  // Compilers widen an aligned load, which cannot reach another page: its tail may then be junk.
  uint8_t* globalForLoad(uint64_t address, unsigned size) {
    const std::span<uint8_t> rest = bytesAt(address);
    if (size <= rest.size()) return rest.data();
    if (rest.empty() || address % std::bit_ceil(size) != 0) return global(address, size);
    wave_.launch.fillWithJunk(std::as_writable_bytes(std::span(widened_)));
    std::ranges::copy(rest, widened_.begin());
    return widened_.data();
  }

  Pieces globalPieces(uint64_t address) {
    checkVectorAlignment(address, Feature::UnalignedBuffer);
    const bool loads = info_.has(isa::kLoads);
    return Pieces::whole(loads ? globalForLoad(address, size_) : global(address, size_), size_);
  }

  // `locate` gets the offset of each piece within the access, and the size of a piece.
  template <typename Locate>
  Pieces split(uint64_t address, Locate locate) {
    const unsigned dword = std::min(size_, 4U);
    const unsigned piece = address % dword == 0 ? dword : 1;
    Pieces pieces(size_ / piece, piece);
    for (unsigned i = 0; i < pieces.count; ++i) pieces.at[i] = locate(i * piece, piece);
    return pieces;
  }

  Pieces ldsPieces(uint32_t address) {
    const bool hasBug = target_.has(Feature::LdsMisalignedBug) && target_.wgpMode && size_ > 4;
    if (hasBug || !allowsUnaligned(Feature::UnalignedLds)) {
      checkAlignment(address, std::bit_ceil(size_));
    }
    std::vector<uint8_t>& lds = wave_.launch.lds;
    if (uint64_t{address} + size_ > lds.size()) {
      stop("out of bounds: {} bytes at LDS address {:#x}, where the workgroup has {:#x}", size_,
           address, lds.size());
    }
    return Pieces::whole(&lds[address], size_);
  }

  // Lanes take turns dword by dword.
  Pieces privatePieces(uint32_t address, unsigned lane) {
    checkVectorAlignment(address, Feature::UnalignedScratch);
    const uint64_t flatScratch = wave_.read(Reg(isa::kFlatScratchCode, 2));
    uint64_t base = flatScratch;
    if (target_.gen < Gen::Gfx9) {  // a size for each lane, and an offset in units of 256 bytes
      base = kScratchAddress + (flatScratch >> 32 << 8);
      if (uint64_t{address} + size_ > static_cast<uint32_t>(flatScratch)) {
        stop("out of bounds: private address {:#x} is past the size in FLAT_SCRATCH", address);
      }
    }
    return split(address, [&](unsigned at, unsigned size) {
      const uint64_t byte = uint64_t{address} + at;
      return global(base + (byte / 4 * target_.waveSize + lane) * 4 + byte % 4, size);
    });
  }

  static void copyOut(void* to, const Pieces& from) {
    for (unsigned i = 0; i < from.count; ++i) {
      if (from.at[i] == nullptr) continue;
      copyBytes(static_cast<uint8_t*>(to) + i * from.size, from.at[i], from.size);
    }
  }
  static void copyIn(const Pieces& to, const void* from) {
    for (unsigned i = 0; i < to.count; ++i) {
      if (to.at[i] == nullptr) continue;
      copyBytes(to.at[i], static_cast<const uint8_t*>(from) + i * to.size, to.size);
    }
  }

  void load(unsigned lane, const Pieces& pieces, unsigned firstDword = 0) {
    std::array<uint32_t, 4> words{};
    copyOut(words.data(), pieces);
    if (info_.has(isa::kSignExtends)) words[0] = signExtend(words[0], 8 * size_);
    const uint32_t old = wave_.lanes(inst_.dst[0])[lane];
    if (info_.has(isa::kD16)) words[0] = (old & 0xffff0000) | (words[0] & 0xffff);
    if (info_.has(isa::kD16High)) words[0] = words[0] << 16 | (old & 0xffff);
    for (unsigned i = 0; i * 4 < size_; ++i) {
      wave_.lanes(inst_.dst[0], firstDword + i)[lane] = words[i];
    }
  }

  void store(unsigned lane, const Pieces& pieces, Reg data) {
    std::array<uint32_t, 4> words{};
    for (unsigned i = 0; i < data.dwords(); ++i) words[i] = wave_.lanes(data, i)[lane];
    if (info_.has(isa::kD16High)) words[0] >>= 16;
    copyIn(pieces, words.data());
  }

  void modify(unsigned lane, const Pieces& pieces) {
    const unsigned dwords = size_ / 4;
    const Reg data = inst_.src[1];
    Reg second = data.dwords() > dwords ? Reg(data.code() + dwords, dwords) : Reg::none();
    if (info_.isDs()) second = inst_.src[2];
    const auto denormals = dwords == 1 ? mode::kDenormals32 : mode::kDenormals16And64;
    uint64_t old = 0;
    copyOut(&old, pieces);
    const uint64_t result =
        atomicResult(inst_.opcode, size_, old, laneValue(Reg(data.code(), dwords), lane),
                     laneValue(second, lane), denormals.get(wave_.mode) != 0);
    copyIn(pieces, &result);
    for (unsigned i = 0; i < dwords && !inst_.dst[0].isNone(); ++i) {
      wave_.lanes(inst_.dst[0], i)[lane] = static_cast<uint32_t>(old >> 32 * i);
    }
  }

  void transfer(unsigned lane, const Pieces& pieces) {
    if (info_.has(isa::kLoads)) return load(lane, pieces);
    info_.has(isa::kStores) ? store(lane, pieces, inst_.src[1]) : modify(lane, pieces);
  }

  BufferDescriptor descriptorIn(Reg reg) const {
    const BufferDescriptor buffer(&wave_.scalars[reg.code()], target_.gen);
    if (!buffer.isBuffer() && (info_.isSmem() || wave_.exec() != 0)) {
      stop("the resource is not a buffer descriptor");
    }
    return buffer;
  }

  void executeScalarLoad() {
    const Reg result = inst_.dst[0];
    if (!result.isScalarRegister() || result.code() == isa::kNullCode) stopAsUnknown();
    const int64_t offset = static_cast<int64_t>(wave_.read(inst_.src[1])) + inst_.mods.imm;
    uint32_t* words = &wave_.scalars[result.code()];
    if (inst_.src[0].dwords() == 2) {
      const uint64_t address = wave_.read(inst_.src[0]) + static_cast<uint64_t>(offset);
      checkAlignment(address, 4);
      std::memcpy(words, globalForLoad(address, size_), size_);
    } else {
      const BufferDescriptor buffer = descriptorIn(inst_.src[0]);
      const uint64_t bytes = uint64_t{buffer.records()} * std::max(buffer.stride(), 1U);
      checkAlignment(buffer.base() | static_cast<uint64_t>(offset), 4);
      for (unsigned i = 0; i < result.dwords(); ++i) {
        const uint64_t at = static_cast<uint64_t>(offset) + 4 * i;
        words[i] = 0;
        if (at < bytes) std::memcpy(&words[i], globalForLoad(buffer.base() + at, 4), 4);
      }
    }
    wave_.start(EventKind::ScalarMemory, result);
  }

  Pieces dsPieces(uint32_t base, uint32_t offset) {
    if (target_.gen == Gen::Gfx6 && offset != 0 && static_cast<int32_t>(base) < 0) {
      stop("gfx6 cannot add an offset to the negative LDS address {:#x}", base);
    }
    const uint32_t address = base + offset;
    if (target_.gen < Gen::Gfx9 && uint64_t{address} + size_ > wave_.m0()) {
      stop("out of bounds: LDS address {:#x} is past the limit in M0, {:#x}", address, wave_.m0());
    }
    return ldsPieces(address);
  }

  void executeLds() {
    if (inst_.src[0].isNone()) stopAsUnknown();
    const isa::DsOffsets offsets = isa::DsOffsets::unpack(inst_.mods.imm);
    const unsigned unit = info_.has(isa::kStride64) ? 64 * size_ : size_;
    forEachLane(wave_.exec(), [&](unsigned lane) {
      const uint32_t base = wave_.lanes(inst_.src[0])[lane];
      if (!info_.has(isa::kTwoOffsets)) return transfer(lane, dsPieces(base, inst_.mods.imm));
      transfer(lane, dsPieces(base, offsets.offset0 * unit));
      const Pieces second = dsPieces(base, offsets.offset1 * unit);
      info_.has(isa::kLoads) ? load(lane, second, size_ / 4) : store(lane, second, inst_.src[2]);
    });
    wave_.start(EventKind::Lds, inst_.dst[0]);
  }

  struct BufferAddress {
    uint32_t index;
    uint32_t offset;
  };

  BufferAddress bufferAddress(const BufferDescriptor& buffer, unsigned lane) {
    const isa::Modifiers& mods = inst_.mods;
    const uint64_t operand = laneValue(inst_.src[0], lane);
    return {(mods.idxen != 0 ? static_cast<uint32_t>(operand) : 0) + (buffer.addsLane() ? lane : 0),
            mods.offen != 0 ? static_cast<uint32_t>(operand >> 32 * mods.idxen) : 0};
  }

  Pieces bufferPieces(const BufferDescriptor& buffer, uint32_t scalarOffset, unsigned lane) {
    const isa::Modifiers& mods = inst_.mods;
    const uint64_t operand = laneValue(inst_.src[0], lane);
    if (!buffer.isBound()) return Pieces::whole(nullptr, size_);
    if (mods.addr64 != 0) {  // the sum is as narrow as the base, which may then be negative
      return globalPieces((buffer.base() + operand + scalarOffset + mods.imm) & lowBits(48));
    }

    const auto [index, laneOffset] = bufferAddress(buffer, lane);
    const uint32_t offset = laneOffset + static_cast<uint32_t>(mods.imm);
    const uint64_t start = buffer.base() + scalarOffset;
    if (buffer.swizzles()) {
      if (target_.gen < Gen::Gfx9 && static_cast<int32_t>(laneOffset) < 0) {
        stop("out of bounds: the negative offset {:#x} fails the range check", laneOffset);
      }
      if (target_.gen < Gen::Gfx9 && size_ > buffer.elementBytes()) {
        stop("the access is larger than an element of its swizzled buffer");
      }
      checkVectorAlignment(offset, Feature::UnalignedScratch);
    } else {
      checkVectorAlignment(start + buffer.offsetOf(index, offset), Feature::UnalignedBuffer);
    }
    return split(offset, [&](unsigned at, unsigned size) -> uint8_t* {
      const uint64_t end = uint64_t{offset} + at + size;
      if (!buffer.contains(index, end, scalarOffset, mods.idxen != 0)) return nullptr;
      const uint64_t place = buffer.offsetOf(index, offset + at);
      if (buffer.swizzles()) {
        return global(buffer.base() + static_cast<uint32_t>(scalarOffset + place), size);
      }
      return global(start + place, size);
    });
  }

  void executeBuffer() {
    const BufferDescriptor buffer = descriptorIn(inst_.src[2]);
    const auto scalarOffset = static_cast<uint32_t>(wave_.read(inst_.src[3]));
    // gfx6 reaches global memory through a descriptor without a limit.
    const bool isPlain = inst_.src[0].isNone() && buffer.isBound() && !buffer.swizzles() &&
                         !buffer.addsLane() && buffer.records() == UINT32_MAX;
    forEachLane(wave_.exec(), [&](unsigned lane) {
      if (!info_.has(isa::kLoads) && !buffer.addsLane()) wave_.requireLive(lane);
      transfer(lane, isPlain ? globalPieces(buffer.base() + scalarOffset + inst_.mods.imm)
                             : bufferPieces(buffer, scalarOffset, lane));
    });
    wave_.startVectorMemory(inst_);
  }

  // An element is within the range as a whole or not at all.
  uint8_t* element(const BufferDescriptor& buffer, unsigned size, unsigned lane) {
    const auto scalarOffset = static_cast<uint32_t>(wave_.read(inst_.src[3]));
    const auto [index, laneOffset] = bufferAddress(buffer, lane);
    const uint32_t offset = laneOffset + isa::TypedBuffer::unpack(inst_.mods.imm).offset;
    if (!buffer.contains(index, uint64_t{offset} + size, scalarOffset, inst_.mods.idxen != 0)) {
      return nullptr;
    }
    const uint64_t address = buffer.base() + scalarOffset + buffer.offsetOf(index, offset);
    // Unaligned mode does not help a formatted access on gfx10.
    if (!allowsUnaligned(Feature::UnalignedBuffer) || target_.gen >= Gen::Gfx10) {
      checkAlignment(address, std::min(size, 4U));
    }
    return global(address, size);
  }

  // Up to gfx8, but for Stoney, the two bits of alpha are unsigned whatever the format says.
  Texel unpackElement(TexelFormat format, const uint8_t* bytes) const {
    Texel texel = format.unpack(bytes);
    if (format.data == DataFormat::X10Y10Z10W2 && target_.chip->chip < Chip::Gfx810) {
      format.number = static_cast<NumberFormat>(static_cast<unsigned>(format.number) & ~1U);
      texel[3] = format.unpack(bytes)[3];
    }
    return texel;
  }

  void executeFormatted() {
    const BufferDescriptor buffer = descriptorIn(inst_.src[2]);
    if (buffer.swizzles() || inst_.mods.addr64 != 0) stopAsUnknown();
    const bool isTyped = info_.format == isa::Format::Mtbuf;
    const unsigned typeCode = isa::TypedBuffer::unpack(inst_.mods.imm).format;
    const TexelFormat format =
        isTyped ? BufferDescriptor::formatOf(typeCode, target_.gen) : buffer.format();
    Swizzle swizzle = buffer.swizzle();
    if (isTyped) {  // a channel that the format lacks is zero, alpha too
      swizzle = Swizzle::of(format);
      std::ranges::replace(swizzle.selects, Select::One, Select::Zero);
    }
    const bool loads = info_.has(isa::kLoads);
    const Reg data = loads ? inst_.dst[0] : inst_.src[1];
    const bool hasHalves = info_.has(isa::kD16);
    const bool hasPairs = !target_.has(Feature::UnpackedD16);
    forEachLane(wave_.exec(), [&](unsigned lane) {
      if (buffer.isBound() && !format.exists()) stop("the buffer's format does not exist");
      uint8_t* bytes = buffer.isBound() ? element(buffer, format.bytes(), lane) : nullptr;
      Texel texel{};
      if (loads) {
        texel = swizzle.apply(bytes != nullptr ? unpackElement(format, bytes) : Texel{}, format);
        if (hasHalves) texel = format.toHalves(texel, hasPairs);
        for (unsigned i = 0; i < data.dwords(); ++i) wave_.lanes(data, i)[lane] = texel[i];
        return;
      }
      wave_.requireLive(lane);
      for (unsigned i = 0; i < data.dwords(); ++i) texel[i] = wave_.lanes(data, i)[lane];
      if (hasHalves) {
        texel = format.fromHalves(texel, hasPairs);
        std::fill(texel.begin() + dwordsOf(info_.src[1].kind, 1), texel.end(), 0);
      }
      if (bytes != nullptr) format.pack(swizzle.undo(texel), bytes);
    });
    wave_.startVectorMemory(inst_);
  }

  void executeFlat() {
    const bool isFlat = info_.format == isa::Format::Flat;
    if (isFlat && inst_.mods.imm != 0 && target_.has(Feature::FlatOffsetBug)) {
      stop("this chip ignores the offset of a flat access");
    }
    const uint64_t base = wave_.read(inst_.src[2]);
    uint64_t ldsLanes = 0;
    forEachLane(wave_.exec(), [&](unsigned lane) {
      const uint64_t operand = laneValue(inst_.src[0], lane);
      const uint64_t address = base + operand + static_cast<uint64_t>(inst_.mods.imm);
      // The aperture is chosen before the offset is added.
      const uint64_t aperture = isFlat ? operand >> 32 : 0;
      if (aperture == kSharedAperture) {
        ldsLanes |= uint64_t{1} << lane;
        transfer(lane, ldsPieces(static_cast<uint32_t>(address)));
      } else if (aperture == kPrivateAperture || info_.format == isa::Format::Scratch) {
        if (info_.has(isa::kAtomic)) stop("scratch memory has no atomic operations");
        transfer(lane, privatePieces(static_cast<uint32_t>(address), lane));
      } else {
        if (!info_.has(isa::kLoads)) wave_.requireLive(lane);
        transfer(lane, globalPieces(address));
      }
    });
    if (ldsLanes != 0) {
      const bool isOrdered = target_.gen >= Gen::Gfx10;
      wave_.start(isOrdered ? EventKind::Lds : EventKind::UnorderedFlat, inst_.dst[0]);
    } else if (isFlat && target_.gen >= Gen::Gfx10) {
      wave_.start(EventKind::Lds, {});  // it keeps its place in both counters
    }
    if (ldsLanes == 0 || ldsLanes != wave_.exec() || target_.gen >= Gen::Gfx10) {
      wave_.startVectorMemory(inst_);
    }
  }

  Wave& wave_;
  const isa::Instruction& inst_;
  const isa::OpcodeInfo& info_;
  const isa::Target& target_;
  const unsigned size_;
  std::array<uint8_t, 64> widened_;
};

}  // namespace

void executeMemory(Wave& wave, const isa::Instruction& inst) {
  MemoryInstruction(wave, inst).execute();
}

}  // namespace gcnc::sim
