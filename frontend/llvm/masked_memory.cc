// Masked loads, stores, gathers and scatters, as a branch around the access to each element.
#include "gcnc/frontend/llvm/translator.h"

namespace gcnc::llvm_ir {

// A load takes an address, a mask and a default; a store takes a value, an address and a mask.
void Translator::maskedAccess(const llvm::CallInst& inst) {
  const bool isStore = inst.getType()->isVoidTy();
  const unsigned addressIndex = isStore ? 1 : 0;
  const llvm::Value* address = inst.getOperand(addressIndex);
  const llvm::Value* data = inst.getOperand(isStore ? 0 : 2);
  const Type type = typeOf(data->getType());
  if (type.elementBits() % 8 != 0) unsupported("the elements must be whole bytes");
  const llvm::Align align = inst.getParamAlign(addressIndex).valueOrOne();
  const std::span<const ir::Operand> pointers = elementsOf(get(address));
  const std::span<const ir::Operand> mask = elementsOf(get(inst.getOperand(addressIndex + 1)));
  const std::span<ir::Operand> elements = module_.scratch.copy(elementsOf(get(data)));

  const bool isScattered = address->getType()->isVectorTy();
  for (unsigned i = 0; i < elements.size(); ++i) {
    ir::Block& taken = addBlock(*inst.getParent());
    ir::Block& join = addBlock(*inst.getParent());
    out_.brCond(mask[i].value(), taken, join);
    out_.appendTo(taken);
    const uint64_t offset = isScattered ? 0 : i * type.elementBits() / 8;
    const Value pointer = offsetBy(pointers[isScattered ? i : 0].value(), offset, 0);
    const uint64_t access = accessTo(pointer, llvm::commonAlignment(align, offset), false).toAux();
    if (isStore) out_.inst(Op::Store, 0, {elements[i], pointer}, access);
    const Value loaded = isStore ? Value() : out_.emit(Op::Load, type.element(), {pointer}, access);
    out_.br(join);
    out_.appendTo(join);
    if (isStore) continue;
    ir::Inst& phi = out_.phi(type.element(), 2);
    phi.uses()[0] = std::exchange(elements[i], phi.def());
    phi.uses()[1] = loaded;
  }
  if (!isStore) bind(inst, buildVector(type, elements));
}

}  // namespace gcnc::llvm_ir
