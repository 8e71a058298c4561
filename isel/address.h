// Addressing modes: how much of a pointer's arithmetic a memory instruction can do itself.
#pragma once

#include "gcnc/isel/memory_opcodes.h"
#include "gcnc/isel/selector.h"

namespace gcnc::isel {

// The operands that make up an address. Those that the family lacks, or that are off, are empty.
struct Address {
  Operand vector;
  Operand scalarBase;  // a base address, or a buffer descriptor
  Operand scalarOffset;
  int32_t offset = 0;
};

Family familyOf(const isa::Target& target, AddressSpace space);

// `offsets` are the byte offsets that the instruction can hold.
Address selectAddress(Selector& s, AddressSpace space, Value pointer, isa::OffsetRange offsets);
// For a scalar load that also reads the dword `extraBytes` further on.
Address selectScalarAddress(Selector& s, Value pointer, int32_t extraBytes);

}  // namespace gcnc::isel
