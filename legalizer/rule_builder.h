// The notation of rule_table.cc. All of it runs while the library is compiled.
#pragma once

#include <initializer_list>

#include "gcnc/legalizer/rules.h"

namespace gcnc::legalizer {

struct Sizes {
  // NOLINTNEXTLINE(google-explicit-constructor): lets one Size stand for a set
  constexpr Sizes(Size size) : bits(1U << size) {}
  explicit constexpr Sizes(unsigned bits) : bits(bits) {}

  uint8_t bits;
};
constexpr Sizes operator|(Sizes a, Sizes b) { return Sizes(unsigned{a.bits} | b.bits); }
constexpr Sizes operator|(Size a, Size b) { return Sizes(a) | Sizes(b); }

inline constexpr Sizes kAny{0xffU};

struct Row : Rule {
  // Query::secondType must be one of these.
  constexpr Row with(Sizes second) const {
    Row row = *this;
    row.secondSizes = second.bits;
    return row;
  }
  constexpr Row from(isa::Gen gen) const {
    Row row = *this;
    row.generations &= 0xff << static_cast<unsigned>(gen);
    return row;
  }
  constexpr Row before(isa::Gen gen) const {
    Row row = *this;
    row.generations &= lowBits(static_cast<unsigned>(gen));
    return row;
  }
  constexpr Row when(Guard condition) const {
    Row row = *this;
    row.guard = condition;
    return row;
  }
  // For a legal instruction whose operands must also meet a condition that no type expresses.
  constexpr Row after(Lowering preparation) const {
    Row row = *this;
    row.lowering = preparation;
    return row;
  }
};

constexpr Row makeRow(Action action, Sizes sizes, Lowering lowering) {
  return {{.lowering = lowering, .action = action, .sizes = sizes.bits}};
}
constexpr Row legal(Sizes sizes) { return makeRow(Action::Legal, sizes, nullptr); }
constexpr Row widen(Sizes sizes, Lowering how) { return makeRow(Action::Widen, sizes, how); }
constexpr Row narrow(Sizes sizes, Lowering how) { return makeRow(Action::Narrow, sizes, how); }
constexpr Row split(Sizes sizes, Lowering how) { return makeRow(Action::Split, sizes, how); }
constexpr Row lower(Sizes sizes, Lowering how) { return makeRow(Action::Lower, sizes, how); }
constexpr Row refuse(Sizes sizes, const char* why) {
  return {{.refusal = why, .sizes = sizes.bits}};
}

struct TableBuilder {
  // The first row that matches counts. What none matches is unsupported.
  constexpr void define(std::initializer_list<Op> ops, std::initializer_list<Row> rows,
                        TypeSlots slots = {}) {
    const unsigned first = table.count;
    for (const Row& row : rows) table.rules[table.count++] = row;
    table.rules[table.count++] = Rule();

    for (unsigned gen = 0; gen < isa::kGenCount; ++gen) {
      for (unsigned size = 0; size < kSizeCount; ++size) {
        unsigned index = first;
        while (((table.rules[index].sizes >> size) & (table.rules[index].generations >> gen) & 1) ==
               0)
          ++index;
        for (const Op op : ops) table.candidates[gen][static_cast<unsigned>(op)][size] = index;
      }
    }
    for (const Op op : ops) {
      table.firstOfOp[static_cast<unsigned>(op)] = first;
      table.slots[static_cast<unsigned>(op)] = slots;
      ++definitions[static_cast<unsigned>(op)];
    }
  }

  constexpr bool definesEachOpOnce() const {
    for (const unsigned count : definitions) {
      if (count != 1) return false;
    }
    return true;
  }

  RuleTable table;
  std::array<unsigned, ir::kGenericOpCount> definitions{};
};

}  // namespace gcnc::legalizer
