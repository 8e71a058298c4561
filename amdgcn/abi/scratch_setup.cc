#include "gcnc/amdgcn/abi/scratch_setup.h"

#include <algorithm>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/support/bits.h"

namespace gcnc::abi {
namespace {

using isa::Gen;
using isa::Opcode;
using isa::Reg;

// The last dword of the descriptor, for wave64: dwords are interleaved by lane, and the lane number
// is added. The formats and the element size differ between generations.
constexpr std::array<uint32_t, isa::kGenCount> kDescriptorWord3{0x00e8f000, 0x00e8f000, 0x00e80000,
                                                                0x00e00000, 0x31e16000, 0x31e16000};
constexpr unsigned kWave64StrideBit = 21;
// Where the descriptor for compute lies in PAL's global information table.
constexpr int32_t kPalComputeOffset = 16;

class ScratchSetup {
 public:
  ScratchSetup(PassContext& ctx, const RegisterLayout& layout)
      : ctx_(ctx), layout_(layout), descriptor_(ctx.frame.scratchDescriptor) {}

  void run() {
    ctx_.frame.scratchPrologue.reserve(12);
    if (descriptor_.isNone()) buildDescriptor();
    addOffset(Reg::sgpr(descriptor_.code(), 2), descriptor_);
    if (ctx_.frame.usesFlatScratch) setUpFlatScratch();
  }

 private:
  isa::Instruction& emit(Opcode opcode, Reg dst, Reg src0 = {}, Reg src1 = {}) {
    return ctx_.frame.scratchPrologue.push_back(
        {.opcode = opcode, .dst = {dst}, .src = {src0, src1}});
  }
  void addOffset(Reg sum, Reg base) {
    emit(Opcode::S_ADD_U32, sum.dword(0), base.dword(0), layout_.scratchOffset);
    emit(Opcode::S_ADDC_U32, sum.dword(1), base.dword(1), Reg::integer(0));
  }

  void buildDescriptor() {
    const ir::Attributes& attributes = ctx_.fn.attributes;
    const Os os = ctx_.options.os;
    const bool isCompute = attributes.convention == ir::Convention::Compute;
    const bool isWave32 = ctx_.target.waveSize == 32;
    descriptor_ = Reg::sgpr(alignUp(std::max(ctx_.frame.inputSgprs, layout_.resultSgprs), 4), 4);
    const Reg address = Reg::sgpr(descriptor_.code(), 2);
    const Reg word3 = descriptor_.dword(3);

    if (attributes.scratchAddressSgpr >= 0) {
      for (unsigned i = 0; i < 2; ++i)
        emit(Opcode::S_MOV_B32, address.dword(i), Reg::sgpr(attributes.scratchAddressSgpr + i));
    } else if (os == Os::Amdpal) {
      // s0 has the low half of the table's address, and the code shares the high half.
      emit(Opcode::S_GETPC_B64, address);
      emit(Opcode::S_MOV_B32, address.dword(0), Reg::sgpr(0));
      emit(Opcode::S_LOAD_DWORDX4, descriptor_, address).mods.imm =
          isCompute ? kPalComputeOffset : 0;
      if (isWave32) emit(Opcode::S_BITSET0_B32, word3, Reg::integer(kWave64StrideBit), word3);
      return;
    } else if (os == Os::Mesa3d) {
      emit(isCompute ? Opcode::S_MOV_B64 : Opcode::S_LOAD_DWORDX2, address, Reg::sgpr(0, 2));
    } else {
      emit(Opcode::S_MOV_B32, address.dword(0), Reg::literal()).fixup =
          isa::Fixup::ScratchAddressLow;
      emit(Opcode::S_MOV_B32, address.dword(1), Reg::literal()).fixup =
          isa::Fixup::ScratchAddressHigh;
    }
    emit(Opcode::S_MOV_B32, descriptor_.dword(2), Reg::integer(-1));
    emit(Opcode::S_MOV_B32, word3, Reg::literal()).literal =
        kDescriptorWord3[static_cast<unsigned>(ctx_.target.gen)] &
        ~(uint32_t{isWave32} << kWave64StrideBit);
  }

  void setUpFlatScratch() {
    const Gen gen = ctx_.target.gen;
    const Reg flatScratch(isa::kFlatScratchCode, 2);
    const Reg init = layout_.flatScratchInit;
    if (gen < Gen::Gfx9) {
      if (init.isNone()) {
        ir::failIn(ctx_.fn, ErrorKind::Unsupported,
                   "before gfx9, only an amdhsa or mesa3d kernel can have a flat pointer to "
                   "private memory");
      }
      // The registers take each lane's size, and the wave's offset in units of 256 bytes.
      emit(Opcode::S_MOV_B32, flatScratch.dword(0), init.dword(1));
      emit(Opcode::S_ADD_U32, init.dword(0), init.dword(0), layout_.scratchOffset);
      emit(Opcode::S_LSHR_B32, flatScratch.dword(1), init.dword(0), Reg::integer(8));
      return;
    }

    // The address is also in the descriptor, under other fields.
    Reg low = descriptor_.dword(0);
    Reg high;
    if (!init.isNone()) {
      addOffset(gen == Gen::Gfx9 ? flatScratch : init, init);
      low = init.dword(0);
      high = init.dword(1);
    } else {
      if (gen == Gen::Gfx9) emit(Opcode::S_MOV_B32, flatScratch.dword(0), low);
      high = gen == Gen::Gfx9 ? flatScratch.dword(1) : Reg::m0();
      emit(Opcode::S_AND_B32, high, descriptor_.dword(1), Reg::literal()).literal = 0xffff;
    }
    if (gen == Gen::Gfx9) return;
    emit(Opcode::S_SETREG_B32, {}, low).mods.imm = isa::HwReg{isa::HwReg::kFlatScratchLow}.pack();
    emit(Opcode::S_SETREG_B32, {}, high).mods.imm = isa::HwReg{isa::HwReg::kFlatScratchHigh}.pack();
  }

  PassContext& ctx_;
  const RegisterLayout& layout_;
  Reg& descriptor_;
};

}  // namespace

void setUpScratch(PassContext& ctx, const RegisterLayout& layout) {
  ScratchSetup(ctx, layout).run();
}

}  // namespace gcnc::abi
