#include "gcnc/frontend/spirv/arguments.h"

#include <algorithm>

#include "gcnc/amdgcn/abi/system_inputs.h"
#include "gcnc/frontend/spirv/translator.h"

namespace gcnc::spirv {
namespace {

using Sgpr = UserSgpr::Kind;

constexpr uint32_t kMaxUserSgprs = 16;
constexpr uint32_t kMaxLoadDwords = 16;
constexpr Type kPointer = Type::pointer(AddressSpace::Constant32);

bool isPointer(Sgpr kind) {
  return kind == Sgpr::Table || kind == Sgpr::TablePointers || kind == Sgpr::PushConstants ||
         kind == Sgpr::VertexBuffers || kind == Sgpr::SamplePositions;
}

uint32_t countOf(Values values) {
  return std::ranges::count_if(values, [](Value value) { return static_cast<bool>(value); });
}

}  // namespace

Arguments::Arguments(Translator& t) : t_(t), requests_(t.scratch, 32), places_(t.scratch, 32) {}

Value Arguments::request(Value& value, Type type) {
  if (value) return value;
  ir::Inst& inst = *requests_.push_back(&t_.fn.newInst(Op::Argument, 1, 0));
  inst.block = &t_.fn.entry();
  inst.origin = t_.offset();
  inst.aux = places_.size();
  places_.push_back(&value);
  return value = t_.out.define(inst, 0, type);
}

Value Arguments::userSgpr(Sgpr kind, uint32_t index) {
  return request(kind == Sgpr::Table          ? tables_[index]
                 : kind == Sgpr::PushConstant ? pushConstants_[index]
                                              : otherSgprs_[static_cast<unsigned>(kind)][index],
                 isPointer(kind) ? kPointer : s32);
}

Value Arguments::vgpr(unsigned index) {
  const unsigned dwords = t_.isStage(ir::Convention::Pixel) ? abi::kPixelInputVgprs[index] : 1;
  return request(vgprs_[index], Type::vector(dwords, s32));
}

Value Arguments::primitiveMask() { return request(primitiveMask_, s32); }

Value Arguments::attribute(const Port& port) {
  AttributeUse& use = attributes_[port.location];
  use.isFloat = port.isFloat;
  use.isSigned = port.isSigned;
  hasAttributes_ = true;
  return request(use.components[port.component], s32);
}

void Arguments::placeRequests() {
  Vec<ir::Inst*>& insts = t_.fn.entry().insts;
  insts.append(requests_);
  std::rotate(insts.begin(), insts.end() - requests_.size(), insts.end());
}

void Arguments::pass(Value value, ir::Parameter parameter) {
  parameter.type = t_.fn.typeOf(value);
  t_.out.append(t_.fn.defOf(value)).aux = t_.fn.parameters.size();
  t_.fn.parameters.push_back(parameter);
}

void Arguments::passUserSgpr(Sgpr kind, uint32_t index, Value value) {
  pass(value, {.bank = Bank::Sgpr});
  t_.linkage.userSgprs.push_back({kind, index});
}

void Arguments::passTables(uint32_t room) {
  const bool fits = countOf(tables_) <= room;
  if (!fits) passUserSgpr(Sgpr::TablePointers, 0, userSgpr(Sgpr::TablePointers));
  for (uint32_t index = 0; index < tables_.size(); ++index) {
    if (!tables_[index]) continue;
    if (fits) {
      passUserSgpr(Sgpr::Table, index, tables_[index]);
    } else {
      const Value loaded =
          loadFromTable(t_, userSgpr(Sgpr::TablePointers), {}, 4 * index, kPointer);
      t_.out.redefine(t_.fn.defOf(loaded), 0, tables_[index]);
    }
  }
}

// Neighbours share a load.
void Arguments::loadPushConstants(uint32_t first) {
  for (uint32_t end = first; first < kPushDwords; first = std::max(end, first + 1)) {
    if (!pushConstants_[first]) continue;
    for (uint32_t n = first; n < std::min(first + kMaxLoadDwords, kPushDwords); ++n) {
      if (pushConstants_[n] && n <= std::max(first, end) + 2) end = n + 1;
    }
    std::array<Value, kMaxLoadDwords> all;
    const std::span<Value> dwords = std::span(all).first(end - first);
    const Type type = Type::vector(dwords.size(), s32);
    t_.out.scatter(loadFromTable(t_, userSgpr(Sgpr::PushConstants), {}, 4 * first, type), s32,
                   dwords);
    for (uint32_t n = 0; n < dwords.size(); ++n) {
      if (const Value wanted = pushConstants_[first + n])
        t_.out.redefine(t_.fn.defOf(dwords[n]), n, wanted);
    }
  }
}

void Arguments::passPushConstants(uint32_t room) {
  if (otherSgprs_[static_cast<unsigned>(Sgpr::PushConstants)][0] ||
      countOf(pushConstants_) > room) {
    passUserSgpr(Sgpr::PushConstants, 0, userSgpr(Sgpr::PushConstants));
    --room;
  }
  uint32_t index = 0;
  for (; index < kPushDwords && room != 0; ++index) {
    if (!pushConstants_[index]) continue;
    passUserSgpr(Sgpr::PushConstant, index, pushConstants_[index]);
    --room;
  }
  loadPushConstants(index);
}

void Arguments::settleRequests() {
  ir::Block& entry = t_.fn.entry();
  t_.seek(t_.entryPoint);
  Vec<ir::Inst*> code(t_.scratch);
  t_.out.rewrite(entry, code);
  uint32_t used = 0;
  for (Value* place : places_) *place = {};
  for (; code[used]->op == Op::Argument; ++used) *places_[code[used]->aux] = code[used]->def();

  // Fetching makes requests of its own.
  Vec<ir::Inst*> fetches(t_.scratch);
  if (hasAttributes_) fetchVertex(t_, attributes_);
  t_.out.rewrite(entry, fetches);

  std::vector<UserSgpr>& sgprs = t_.linkage.userSgprs;
  sgprs.reserve(kMaxUserSgprs);
  for (auto kind = static_cast<unsigned>(Sgpr::VertexBuffers); kind < kSgprKinds; ++kind) {
    for (uint32_t index = 0; index < 3; ++index) {
      if (const Value value = otherSgprs_[kind][index])
        passUserSgpr(static_cast<UserSgpr::Kind>(kind), index, value);
    }
  }
  const bool hasPushConstants = t_.linkage.pushConstantBytes != 0;
  passTables(kMaxUserSgprs - sgprs.size() - hasPushConstants);
  if (hasPushConstants) passPushConstants(kMaxUserSgprs - sgprs.size());

  // The hardware provides the mask whether it is used or not.
  const bool isPixel = t_.isStage(ir::Convention::Pixel);
  if (isPixel) pass(primitiveMask(), {.bank = Bank::Sgpr, .isPrimitiveMask = true});
  for (unsigned index = 0; index < vgprs_.size(); ++index) {
    if (!vgprs_[index]) continue;
    pass(vgprs_[index], isPixel ? ir::Parameter{.pixelInput = static_cast<int8_t>(index)}
                                : ir::Parameter{.firstRegister = static_cast<int16_t>(index)});
  }
  entry.insts.append(fetches);
  entry.insts.append(std::span(code).subspan(used));
}

}  // namespace gcnc::spirv
