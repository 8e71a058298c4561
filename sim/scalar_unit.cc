// The scalar ALU and program control.
#include <algorithm>
#include <optional>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/sim/integers.h"
#include "gcnc/sim/wave.h"
#include "gcnc/support/bits.h"

namespace gcnc::sim {
namespace {

using isa::Reg;
using enum isa::Opcode;

// Both widths of an opcode.
#define GCNC_CASES(name) \
  case name##_B32:       \
  case name##_B64

uint64_t wholeQuads(uint64_t x) {
  return ((x | x >> 1 | x >> 2 | x >> 3) & 0x1111'1111'1111'1111) * 15;
}

uint64_t quadMask(uint64_t x) {
  uint64_t mask = 0;
  forEachLane(x, [&](unsigned bit) { mask |= uint64_t{1} << bit / 4; });
  return mask;
}

uint64_t replicateBits(uint64_t x) {
  uint64_t doubled = 0;
  forEachLane(x, [&](unsigned bit) { doubled |= uint64_t{3} << 2 * bit; });
  return doubled;
}

// `field` has the offset in its low bits, and the size from bit 16.
uint64_t extractField(uint64_t x, uint64_t field, unsigned width, bool isSigned) {
  const unsigned offset = field % width;
  const unsigned size = std::min<unsigned>(field >> 16 & 0x7f, 64);
  if (!isSigned || size == 0) return x >> offset & lowBits(size);
  return signExtend(signExtend(x, width) >> offset, size);
}

// The opcodes that set SCC, if at all, to whether the result is not zero.
std::optional<uint64_t> compute(isa::Opcode opcode, uint64_t a, uint64_t b, bool scc,
                                unsigned width) {
  const int64_t signedA = signExtend(a, width);
  const int64_t signedB = signExtend(b, 32);
  switch (opcode) {
    GCNC_CASES(S_MOV) : return a;
    GCNC_CASES(S_CSELECT) : GCNC_CASES(S_CMOV) : return scc ? a : b;
    GCNC_CASES(S_NOT) : return ~a;
    GCNC_CASES(S_AND) : return a & b;
    GCNC_CASES(S_OR) : return a | b;
    GCNC_CASES(S_XOR) : return a ^ b;
    GCNC_CASES(S_ANDN2) : return a & ~b;
    GCNC_CASES(S_ORN2) : return a | ~b;
    GCNC_CASES(S_NAND) : return ~(a & b);
    GCNC_CASES(S_NOR) : return ~(a | b);
    GCNC_CASES(S_XNOR) : return ~(a ^ b);
    GCNC_CASES(S_LSHL) : return a << b % width;
    GCNC_CASES(S_LSHR) : return a >> b % width;
    case S_ASHR_I32:
    case S_ASHR_I64: return signedA >> b % width;
    case S_BFE_U32:
    case S_BFE_U64: return extractField(a, b, width, false);
    case S_BFE_I32:
    case S_BFE_I64: return extractField(a, b, width, true);
    case S_BFM_B32: return lowBits(a % 32) << b % 32;
    case S_BFM_B64: return lowBits(a % 64) << b % 64;
    case S_BITSET0_B32: return b & ~(uint64_t{1} << a % 32);
    case S_BITSET0_B64: return b & ~(uint64_t{1} << a % 64);
    case S_BITSET1_B32: return b | uint64_t{1} << a % 32;
    case S_BITSET1_B64: return b | uint64_t{1} << a % 64;
    case S_ABS_I32: return std::abs(signedA);
    case S_ABSDIFF_I32: return std::abs(signExtend(a - b, 32));
    case S_MUL_I32: return a * b;
    case S_MUL_HI_U32: return a * b >> 32;
    case S_MUL_HI_I32: return signedA * signedB >> 32;
    case S_PACK_LL_B32_B16: return (a & 0xffff) | b << 16;
    case S_PACK_LH_B32_B16: return (a & 0xffff) | (b & 0xffff0000);
    case S_PACK_HH_B32_B16: return a >> 16 | (b & 0xffff0000);
    case S_SEXT_I32_I8: return signExtend(a, 8);
    case S_SEXT_I32_I16: return signExtend(a, 16);
    case S_BITREPLICATE_B64_B32:
      return replicateBits(a);
      GCNC_CASES(S_WQM) : return wholeQuads(a);
      GCNC_CASES(S_QUADMASK) : return quadMask(a);
      GCNC_CASES(S_BREV) : return reverseBits(a, width);
      GCNC_CASES(S_BCNT0_I32) : return width - std::popcount(a);
      GCNC_CASES(S_BCNT1_I32) : return std::popcount(a);
      GCNC_CASES(S_FF0_I32) : return findLowBit(~a & lowBits(width));
      GCNC_CASES(S_FF1_I32) : return findLowBit(a);
      GCNC_CASES(S_FLBIT_I32) : return findHighBit(a, width);
    case S_FLBIT_I32:
    case S_FLBIT_I32_I64: return findHighBit(signedA < 0 ? ~signedA : signedA, width);
    default: return std::nullopt;
  }
}

struct Flagged {
  uint64_t value;
  bool scc;
};

// The opcodes whose SCC is a carry, an overflow or a choice.
std::optional<Flagged> computeFlagged(isa::Opcode opcode, uint64_t a, uint64_t b, bool scc) {
  const int64_t signedA = signExtend(a, 32);
  const int64_t signedB = signExtend(b, 32);
  const auto carry = [](uint64_t x) { return Flagged{x, x >> 32 != 0}; };
  const auto overflow = [](int64_t x) {
    return Flagged{static_cast<uint64_t>(x), x != signExtend(x, 32)};
  };
  const auto choose = [&](bool first) { return Flagged{first ? a : b, first}; };
  switch (opcode) {
    case S_ADD_U32: return carry(a + b);
    case S_SUB_U32: return carry(a - b);
    case S_ADDC_U32: return carry(a + b + (scc ? 1 : 0));
    case S_SUBB_U32: return carry(a - b - (scc ? 1 : 0));
    case S_LSHL1_ADD_U32: return carry((a << 1) + b);
    case S_LSHL2_ADD_U32: return carry((a << 2) + b);
    case S_LSHL3_ADD_U32: return carry((a << 3) + b);
    case S_LSHL4_ADD_U32: return carry((a << 4) + b);
    case S_ADD_I32: return overflow(signedA + signedB);
    case S_SUB_I32: return overflow(signedA - signedB);
    case S_MIN_I32: return choose(signedA < signedB);
    case S_MIN_U32: return choose(a < b);
    case S_MAX_I32: return choose(signedA > signedB);
    case S_MAX_U32: return choose(a > b);
    default: return std::nullopt;
  }
}

std::optional<uint64_t> newExec(isa::Opcode opcode, uint64_t a, uint64_t exec) {
  switch (opcode) {
    GCNC_CASES(S_AND_SAVEEXEC) : return a & exec;
    GCNC_CASES(S_OR_SAVEEXEC) : return a | exec;
    GCNC_CASES(S_XOR_SAVEEXEC) : return a ^ exec;
    GCNC_CASES(S_ANDN2_WREXEC) : GCNC_CASES(S_ANDN2_SAVEEXEC) : return a & ~exec;
    GCNC_CASES(S_ORN2_SAVEEXEC) : return a | ~exec;
    GCNC_CASES(S_NAND_SAVEEXEC) : return ~(a & exec);
    GCNC_CASES(S_NOR_SAVEEXEC) : return ~(a | exec);
    GCNC_CASES(S_XNOR_SAVEEXEC) : return ~(a ^ exec);
    GCNC_CASES(S_ANDN1_WREXEC) : GCNC_CASES(S_ANDN1_SAVEEXEC) : return ~a & exec;
    GCNC_CASES(S_ORN1_SAVEEXEC) : return ~a | exec;
    default: return std::nullopt;
  }
}

void changeExec(Wave& wave, const isa::Instruction& inst, uint64_t a, unsigned width) {
  const Reg exec = Reg::exec(width / 32);
  const uint64_t before = wave.read(exec);
  const std::optional<uint64_t> after = newExec(inst.opcode, a, before);
  if (!after) stopAsUnknown();
  const bool savesNew = inst.opcode == S_ANDN1_WREXEC_B32 || inst.opcode == S_ANDN1_WREXEC_B64 ||
                        inst.opcode == S_ANDN2_WREXEC_B32 || inst.opcode == S_ANDN2_WREXEC_B64;
  wave.write(inst.dst[0], savesNew ? *after : before);
  wave.write(exec, *after);
  wave.scc = (*after & lowBits(width)) != 0;
}

// `row` counts from the first of the twelve: eq, lg, gt, ge, lt and le, signed and then unsigned.
bool compare(unsigned row, uint64_t a, uint64_t b) {
  const auto widen = [&](uint64_t x) { return row < 6 ? signExtend(x, 32) : int64_t(uint32_t(x)); };
  const int64_t x = widen(a);
  const int64_t y = widen(b);
  return std::array{x == y, x != y, x > y, x >= y, (x < y), x <= y}[row % 6];
}

unsigned rowsAfter(isa::Opcode opcode, isa::Opcode first) {
  return static_cast<unsigned>(opcode) - static_cast<unsigned>(first);
}

uint32_t& hardwareRegister(Wave& wave, unsigned id) {
  if (id == isa::HwReg::kMode) return wave.mode;
  const bool isFlatScratch =
      id == isa::HwReg::kFlatScratchLow || id == isa::HwReg::kFlatScratchHigh;
  if (!isFlatScratch || wave.target.gen < isa::Gen::Gfx10) {
    stop("the simulator does not have hardware register {}", id);
  }
  return wave.scalars[isa::kFlatScratchCode + id - isa::HwReg::kFlatScratchLow];
}

uint64_t getRegister(Wave& wave, isa::HwReg field) {
  const bool isApertures = field.id == isa::HwReg::kMemBases && wave.target.gen >= isa::Gen::Gfx9;
  const uint32_t word =
      isApertures ? kSharedAperture | kPrivateAperture >> 16 : hardwareRegister(wave, field.id);
  return word >> field.offset & lowBits(field.size);
}

void setField(uint32_t& word, unsigned offset, unsigned size, uint64_t value) {
  const uint64_t mask = lowBits(size) << offset;
  word = static_cast<uint32_t>((word & ~mask) | (value << offset & mask));
}

void setField(uint32_t& word, abi::RegisterField field, uint64_t value) {
  setField(word, field.shift, field.width, value);
}

bool isTaken(const Wave& wave, isa::Opcode opcode) {
  switch (opcode) {
    case S_CBRANCH_SCC0: return !wave.scc;
    case S_CBRANCH_SCC1: return wave.scc;
    case S_CBRANCH_VCCZ: return wave.read(Reg::vcc(wave.target.maskDwords())) == 0;
    case S_CBRANCH_VCCNZ: return wave.read(Reg::vcc(wave.target.maskDwords())) != 0;
    case S_CBRANCH_EXECZ: return wave.exec() == 0;
    case S_CBRANCH_EXECNZ: return wave.exec() != 0;
    default: return true;
  }
}

// Whatever is not arithmetic on two operands.
void control(Wave& wave, const isa::Instruction& inst, uint64_t a) {
  const int32_t imm = inst.mods.imm;
  const auto waitFor = [&](Counter counter) { wave.wait(counter, (a + imm) & 63); };
  switch (inst.opcode) {
    case S_ENDPGM: wave.state = Wave::State::Ended; break;
    case S_BARRIER: wave.state = Wave::State::AtBarrier; break;
    case S_TRAP: stop("the program trapped");
    case S_CODE_END: stop("the program ran past its end");
    case S_GETPC_B64: wave.write(inst.dst[0], wave.nextAddress()); break;
    case S_SWAPPC_B64: wave.write(inst.dst[0], wave.nextAddress()); [[fallthrough]];
    case S_SETPC_B64: wave.jumpTo(a); break;
    case S_WAITCNT: {
      const isa::Waitcnt counts = isa::Waitcnt::unpack(imm, wave.target.gen);
      wave.wait(Counter::Vm, counts.vm);
      wave.wait(Counter::Exp, counts.exp);
      wave.wait(Counter::Lgkm, counts.lgkm);
      break;
    }
    case S_WAITCNT_VMCNT: waitFor(Counter::Vm); break;
    case S_WAITCNT_EXPCNT: waitFor(Counter::Exp); break;
    case S_WAITCNT_LGKMCNT: waitFor(Counter::Lgkm); break;
    case S_WAITCNT_VSCNT: waitFor(Counter::Vs); break;
    case S_GETREG_B32: wave.write(inst.dst[0], getRegister(wave, isa::HwReg::unpack(imm))); break;
    case S_SETREG_B32:
    case S_SETREG_IMM32_B32: {
      const isa::HwReg field = isa::HwReg::unpack(imm);
      setField(hardwareRegister(wave, field.id), field.offset, field.size, a);
      break;
    }
    case S_ROUND_MODE: setField(wave.mode, mode::kRounding, imm); break;
    case S_DENORM_MODE: setField(wave.mode, mode::kDenormals, imm); break;
    case S_SET_GPR_IDX_ON:
      setField(wave.mode, mode::kIndexing, 1);
      setField(wave.m0(), indexing::kOperands, imm);
      [[fallthrough]];
    case S_SET_GPR_IDX_IDX: setField(wave.m0(), indexing::kIndex, a); break;
    case S_SET_GPR_IDX_OFF: setField(wave.mode, mode::kIndexing, 0); break;
    case S_NOP:
    case S_WAITCNT_DEPCTR:
    case S_SLEEP:
    case S_SETPRIO:
    case S_ICACHE_INV:
    case S_INCPERFLEVEL:
    case S_DECPERFLEVEL:
    case S_INST_PREFETCH:
    case S_CLAUSE:
    case S_TTRACEDATA: break;
    default: stopAsUnknown();
  }
}

}  // namespace

void executeScalar(Wave& wave, const isa::Instruction& inst) {
  const isa::OpcodeInfo& info = isa::infoOf(inst.opcode);
  isa::Opcode opcode = inst.opcode;
  uint64_t a = wave.read(inst, inst.src[0], info.src[0].kind);
  uint64_t b = wave.read(inst, inst.src[1], info.src[1].kind);
  const unsigned width = isa::dwordsOf(info.src[0].kind, 1) == 2 ? 64 : 32;
  const auto constant = static_cast<uint32_t>(signExtend(inst.mods.imm, 16));

  if (info.has(isa::kBranch)) {
    if (isTaken(wave, opcode)) wave.jumpTo(wave.nextAddress() + 4 * signExtend(constant, 32));
    return;
  }
  if (info.has(isa::kWritesExec)) return changeExec(wave, inst, a, width);
  if (const unsigned row = rowsAfter(opcode, S_CMP_EQ_I32); row < 12) {
    wave.scc = compare(row, a, b);
    return;
  }
  if (const unsigned row = rowsAfter(opcode, S_CMPK_EQ_I32); row < 12) {
    wave.scc = compare(row, a, row < 6 ? constant : constant & 0xffff);
    return;
  }

  const auto treatAs = [&](isa::Opcode plain) {
    opcode = plain;
    b = a;
    a = constant;
  };
  switch (opcode) {
    case S_CMP_EQ_U64: wave.scc = a == b; return;
    case S_CMP_LG_U64:
      wave.scc = a != b;
      return;
      GCNC_CASES(S_BITCMP0) : wave.scc = (a >> b % width & 1) == 0;
      return;
      GCNC_CASES(S_BITCMP1) : wave.scc = (a >> b % width & 1) != 0;
      return;
    case S_MOVK_I32: treatAs(S_MOV_B32); break;
    case S_CMOVK_I32: treatAs(S_CMOV_B32); break;
    case S_ADDK_I32: treatAs(S_ADD_I32); break;
    case S_MULK_I32: treatAs(S_MUL_I32); break;
    default: break;
  }
  if (const std::optional<uint64_t> result = compute(opcode, a, b, wave.scc, width)) {
    wave.write(inst.dst[0], *result);
    const unsigned resultWidth = 32 * isa::dwordsOf(info.dst[0].kind, 1);
    if (info.has(isa::kWritesScc)) wave.scc = (*result & lowBits(resultWidth)) != 0;
  } else if (const std::optional<Flagged> flagged = computeFlagged(opcode, a, b, wave.scc)) {
    wave.write(inst.dst[0], flagged->value);
    wave.scc = flagged->scc;
  } else {
    control(wave, inst, a);
  }
}

#undef GCNC_CASES

}  // namespace gcnc::sim
