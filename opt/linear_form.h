// An address as a constant plus multiples of a few values, modulo the size of the address.
//
// An extension is looked through only where the narrow operation promises not to wrap, so a form is
// right wherever its address is not poison. That is so wherever the address is accessed.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "gcnc/ir/function.h"

namespace gcnc::opt {

// How a narrower value counts towards the address.
enum class Extension : uint8_t { None, Signed, Unsigned };

// Whether extending the result of `inst` is the same as extending its operands.
bool distributes(const ir::Inst& inst, Extension extension);
uint64_t extend(uint64_t bits, unsigned width, Extension extension);

struct Term {
  bool operator==(const Term&) const = default;

  ir::Value value;
  ir::Value factor;  // none, or a second value to multiply by
  Extension extension = Extension::None;
  uint64_t scale = 0;
};

class LinearForm {
 public:
  static constexpr unsigned kMaxTerms = 6;

  LinearForm(const ir::Function& fn, ir::Value address);

  // In a fixed order, and no two for the same values.
  std::span<const Term> terms() const { return {terms_.data(), termCount_}; }
  uint64_t constant() const { return constant_; }
  uint64_t hashOfTerms() const;
  // What must be added to `other` to give these terms, if that is a single term.
  std::optional<Term> singleTermAbove(std::span<const Term> other) const;

 private:
  void expand(const ir::Function& fn, Term term, unsigned depth);
  bool expandOperands(const ir::Function& fn, const Term& term, unsigned depth);
  void add(const ir::Function& fn, Term term);

  std::array<Term, kMaxTerms> terms_;
  uint32_t termCount_ = 0;
  uint32_t splitsLeft_ = kMaxTerms - 1;
  uint64_t constant_ = 0;
  uint64_t mask_;
};

}  // namespace gcnc::opt
