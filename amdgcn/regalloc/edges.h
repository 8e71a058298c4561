// The moves on the edges of both graphs.
#pragma once

#include <span>

#include "gcnc/amdgcn/regalloc/registers.h"

namespace gcnc::regalloc {

// What is in the registers at the two ends of a block.
struct BlockEnds {
  Snapshot entry;  // phis included
  Snapshot exit;
  // The predecessors whose registers the block took over. Their edges have only phis to move.
  const exec::WaveBlock* waveModel = nullptr;
  const exec::WaveBlock* laneModel = nullptr;
};

void writeEdgeMoves(abi::PassContext& ctx, const Units& units, std::span<const BlockEnds> ends,
                    const Spills& spills, CodeWriter& writer);

}  // namespace gcnc::regalloc
