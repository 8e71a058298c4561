#include "gcnc/opt/known_memory.h"

#include <algorithm>

#include "gcnc/opt/rewriter.h"

namespace gcnc::opt {

using namespace ir;

namespace {

constexpr uint32_t kNeverWritten = 0;

unsigned kindOf(AddressSpace space) {
  return space == AddressSpace::Local ? 1 : space == AddressSpace::Private ? 2 : 0;
}

Op loadMatching(const Inst& access) { return access.op == Op::Store ? Op::Load : access.op; }

}  // namespace

KnownMemory::KnownMemory(const Function& fn, Arena& scratch, size_t expectedAccesses)
    : fn_(fn),
      accesses_(scratch, expectedAccesses),
      versions_(scratch.uninitialized<Versions>(fn.blocks.size())) {}

void KnownMemory::enter(const Block& block) {
  block_ = &block;
  Versions& versions = versions_[block.index];
  const uint32_t fresh = ++newestVersion_;
  if (block.preds.empty() || block.isLoopHeader()) return versions.fill(fresh);
  versions = versions_[block.preds[0]->index];
  for (const Block* pred : std::span(block.preds).subspan(1)) {
    for (unsigned kind = 0; kind < versions.size(); ++kind) {
      if (versions[kind] != versions_[pred->index][kind]) versions[kind] = fresh;
    }
  }
}

Inst*& KnownMemory::placeOf(Inst& access) {
  const MemoryAccess how = access.access();
  const Versions& versions = versions_[block_->index];
  if (how.isUnclobbered || isConstantSpace(how.space)) {
    access.mark = kNeverWritten;
  } else {
    access.mark =
        how.space == AddressSpace::Flat ? std::ranges::max(versions) : versions[kindOf(how.space)];
  }
  const unsigned bits = fn_.typeOf(dataOf(access)).bits();
  const uint64_t hash = mix(mix(addressOf(access).id, bits), access.mark);
  return accesses_.placeOf(hash, [&](const Inst& other) {
    return addressOf(other) == addressOf(access) && other.mark == access.mark &&
           loadMatching(other) == loadMatching(access) && other.access().space == how.space &&
           other.access().narrowBytes == how.narrowBytes &&
           fn_.typeOf(dataOf(other)).bits() == bits;
  });
}

void KnownMemory::write(Inst& inst) {
  Versions& versions = versions_[block_->index];
  const MemoryAccess how = inst.access();
  if (isResourceOp(inst.op) && how.isPlain()) {
    versions[kindOf(how.space)] = ++newestVersion_;
    return;
  }
  if (inst.op != Op::Store || !how.isPlain() || how.space == AddressSpace::Flat)
    return versions.fill(++newestVersion_);
  versions[kindOf(how.space)] = ++newestVersion_;
  if (how.narrowBytes == 0 && fn_.stage == Stage::Generic) placeOf(inst) = &inst;
}

Value KnownMemory::read(Inst& load) {
  Inst*& known = placeOf(load);
  if (known != nullptr && isAvailable(known->block, *block_)) return dataOf(*known);
  known = &load;
  return {};
}

Value KnownMemory::readResource(Inst& load) {
  const MemoryAccess how = load.access();
  if (how.cacheBits != 0) return {};
  load.mark = how.isUnclobbered ? kNeverWritten : versions_[block_->index][kindOf(how.space)];
  uint64_t hash = load.mark;
  for (const Operand use : load.uses()) hash = mix(hash, use.bits);
  Inst*& known = accesses_.placeOf(hash, [&](const Inst& other) {
    return other.op == load.op && other.aux == load.aux && other.mark == load.mark &&
           std::ranges::equal(other.uses(), load.uses()) &&
           fn_.typeOf(other.def()) == fn_.typeOf(load.def());
  });
  if (known != nullptr && isAvailable(known->block, *block_)) return known->def();
  known = &load;
  return {};
}

}  // namespace gcnc::opt
