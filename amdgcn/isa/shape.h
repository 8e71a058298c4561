// What an instruction's opcode, form and modifiers imply for its encoding and its operands.
#pragma once

#include "gcnc/amdgcn/isa/instruction.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::isa {

// Form::Vop3 means nothing for an opcode that has one encoding only.
inline Format formatOf(const Instruction& inst, const Target& target) {
  const OpcodeInfo& info = infoOf(inst.opcode);
  const Format native = info.formatOn(target.gen);
  const bool isPromoted = inst.form == Form::Vop3 && native != Format::Vop3p && !info.has(kNoVop3);
  return isPromoted ? Format::Vop3 : native;
}

inline bool hasLiteral(const Instruction& inst) {
  return inst.src[0].isLiteral() || inst.src[1].isLiteral() || inst.src[2].isLiteral();
}

// Of a VOP3P opcode: the dot products of bytes and nibbles have no op_sel.
inline bool selectsHalves(const OpcodeInfo& info) { return info.src[0].kind != OperandKind::B32; }

// For an opcode that the target has.
bool hasForm(Opcode opcode, Form form, const Target& target);

// The size of the operand in a slot, or 0 if it must be empty. A scalar offset or base may be
// empty anyway. Before gfx10 an image address may be longer, as its dimension is not encoded.
unsigned resultDwords(const Instruction& inst, unsigned slot, const Target& target);
unsigned sourceDwords(const Instruction& inst, unsigned slot, const Target& target);

// Whether assembly text leaves this source out, since the opcode implies it.
bool isImpliedSource(const OpcodeInfo& info, unsigned slot);

}  // namespace gcnc::isa
