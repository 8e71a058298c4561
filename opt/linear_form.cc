#include "gcnc/opt/linear_form.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "gcnc/opt/hash_table.h"
#include "gcnc/support/bits.h"

namespace gcnc::opt {

using namespace ir;

namespace {

constexpr unsigned kMaxDepth = 12;

bool isNatural(const Function& fn, Value value) {
  return !value || fn.info(value).facts.leadingZeros != 0;
}

auto keyOf(const Term& term) { return std::tuple(term.value.id, term.factor.id, term.extension); }

}  // namespace

bool distributes(const Inst& inst, Extension extension) {
  if (inst.op == Op::Or) return inst.has(kDisjoint);
  return extension == Extension::None ||
         inst.has(extension == Extension::Signed ? kNoSignedWrap : kNoUnsignedWrap);
}

uint64_t extend(uint64_t bits, unsigned width, Extension extension) {
  return extension == Extension::Signed ? signExtend(bits, width) : bits;
}

LinearForm::LinearForm(const Function& fn, Value address)
    : mask_(lowBits(fn.typeOf(address).bits())) {
  expand(fn, {address, {}, Extension::None, 1}, 0);
  constant_ &= mask_;
}

uint64_t LinearForm::hashOfTerms() const {
  uint64_t hash = 0;
  for (const Term& term : terms())
    hash = mix(hash, (uint64_t{term.value.id} << 32 | term.factor.id) + term.scale);
  return hash;
}

std::optional<Term> LinearForm::singleTermAbove(std::span<const Term> other) const {
  std::optional<Term> difference;
  for (Term term : terms()) {
    if (!other.empty() && keyOf(other[0]) == keyOf(term)) {
      term.scale = (term.scale - other[0].scale) & mask_;
      other = other.subspan(1);
    }
    if (term.scale != 0 && std::exchange(difference, term)) return std::nullopt;
  }
  return other.empty() ? difference : std::nullopt;
}

void LinearForm::expand(const Function& fn, Term term, unsigned depth) {
  const Inst& def = fn.defOf(term.value);
  if (def.op == Op::Constant) {
    term.scale *= extend(def.aux, fn.typeOf(term.value).bits(), term.extension);
    if (term.factor) return add(fn, {term.factor, {}, term.extension, term.scale});
    constant_ += term.scale;
  } else if (depth == kMaxDepth || !expandOperands(fn, term, depth + 1)) {
    add(fn, term);
  }
}

bool LinearForm::expandOperands(const Function& fn, const Term& term, unsigned depth) {
  const Inst& def = fn.defOf(term.value);
  Extension extension = term.extension;
  const auto visit = [&](unsigned operand, uint64_t scale, Value factor) {
    expand(fn, {def.use(operand), factor, extension, term.scale * scale}, depth);
    return true;
  };
  if (def.op == Op::ZExt || def.op == Op::SExt) {
    if (term.factor || (def.op == Op::SExt && extension == Extension::Unsigned)) return false;
    extension = def.op == Op::SExt ? Extension::Signed : Extension::Unsigned;
    return visit(0, 1, {});
  }
  const bool isSum = def.op == Op::Add || def.op == Op::PtrAdd || def.op == Op::Or;
  if (!isSum && def.op != Op::Sub && def.op != Op::Mul && def.op != Op::Shl) return false;
  if (!distributes(def, extension)) {
    // Both extensions of a value that is not negative are the same.
    extension = extension == Extension::Signed ? Extension::Unsigned : Extension::Signed;
    if (term.factor || !isNatural(fn, term.value) || !distributes(def, extension)) return false;
  }

  const std::optional<uint64_t> constant = fn.constantOf(def.use(1));
  const unsigned width = fn.typeOf(term.value).bits();
  if (def.op == Op::Shl)
    return constant && *constant < width && visit(0, uint64_t{1} << *constant, term.factor);
  if (def.op == Op::Mul) {
    if (constant) return visit(0, extend(*constant, width, extension), term.factor);
    // The operand that is defined later is the likelier to vary between neighbouring accesses.
    const auto blockOf = [&](unsigned n) {
      const Block* home = fn.defOf(def.use(n)).block;
      return home != nullptr ? home->index : 0;
    };
    const unsigned side = blockOf(1) > blockOf(0) ? 1 : 0;
    return !term.factor && visit(side, 1, def.use(1 - side));
  }
  if (!constant || term.factor) {
    if (splitsLeft_ == 0) return false;
    --splitsLeft_;
  }
  visit(0, 1, term.factor);
  return visit(1, isSum ? 1 : -1, term.factor);
}

void LinearForm::add(const Function& fn, Term term) {
  if (term.extension == Extension::Unsigned && isNatural(fn, term.value) &&
      isNatural(fn, term.factor))
    term.extension = Extension::Signed;
  Term* end = terms_.data() + termCount_;
  Term* place = std::find_if(terms_.data(), end,
                             [&](const Term& other) { return keyOf(other) >= keyOf(term); });
  if (place != end && keyOf(*place) == keyOf(term)) {
    place->scale = (place->scale + term.scale) & mask_;
    return;
  }
  std::copy_backward(place, end, end + 1);
  term.scale &= mask_;
  *place = term;
  ++termCount_;
}

}  // namespace gcnc::opt
