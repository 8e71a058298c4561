// Allocated code, reduced to what it does with the places that hold values.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "gcnc/amdgcn/abi/pass_context.h"
#include "gcnc/amdgcn/check/contents.h"

namespace gcnc::check {

// A register's operand code. Spill slots in scratch memory follow, then single lanes of VGPRs.
using PlaceId = uint32_t;
inline constexpr PlaceId kFirstSlotPlace = isa::kFirstVgprCode + isa::kVgprCount;
inline constexpr uint32_t kNoInstruction = UINT32_MAX;

struct Step {
  enum class Kind : uint8_t {
    Use,     // `place` must hold `content`
    Define,  // `place` gets `content`
    Move,    // `place` gets what `source` holds
    Swap,
    WriteLane,  // one lane of the VGPR `place` changes
  };

  Kind kind;
  Lanes lanes;  // that are read or written
  PlaceId place;
  PlaceId source = 0;
  Content content;
  uint32_t instruction;  // in WaveGraph::code
};

struct BlockSteps {
  std::span<const Step> body;
  std::span<const Step> branch;  // after the lane moves, and before the wave moves
  std::array<std::span<const Step>, 2> laneMoves;
  std::array<std::span<const Step>, 2> waveMoves;
};

struct Places {
  bool isLane(PlaceId place) const { return place >= firstLane; }
  bool isScalar(PlaceId place) const { return place < isa::kFirstVgprCode || isLane(place); }
  PlaceId vgprOf(PlaceId lane) const { return laneVgprs[(lane - firstLane) / 64]; }
  std::string nameOf(PlaceId place, isa::Gen gen) const;

  uint32_t firstSlotOffset;
  PlaceId firstLane;
  Vec<PlaceId> laneVgprs;  // each has 64 places
  // For each place: whether something writes it in lanes that are inactive, as with any scalar.
  Vec<bool> followsWave;
};

struct Steps {
  Places places;
  std::span<const Step> prologue;
  std::span<BlockSteps> blocks;
};

// Refuses code that drops or reorders selected instructions, runs them under the wrong EXEC, or
// adds something other than moves, spills and reloads.
Steps findSteps(const abi::PassContext& ctx, const Contents& contents);

[[noreturn]] void reportAllocationFault(const abi::PassContext& ctx, uint32_t block,
                                        uint32_t instruction, std::string_view fault);

}  // namespace gcnc::check
