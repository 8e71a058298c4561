// The operations and types that the tests put through the legalizer.
#include <bit>

#include "gcnc/ir/diagnostic.h"
#include "gcnc/support/bits.h"
#include "gcnc/tests/legalizer/harness.h"

namespace gcnc::legalizer {
namespace {

using ir::MemoryAccess;
using ir::nameOf;
using ir::Operand;
using isa::Gen;
using enum ir::Op;

constexpr Type s(unsigned bits) { return Type::scalar(bits); }
constexpr Type v(unsigned count, unsigned bits) { return Type::vector(count, s(bits)); }
constexpr Type withElement(Type type, unsigned bits) { return v(type.count(), bits); }

constexpr Type kIntegers[] = {s1,     s(2),   s(7),    s8,      s16,      s(24),    s(31),
                              s32,    s(33),  s(48),   s(63),   s64,      s(65),    s(96),
                              s(128), s(200), v(3, 1), v(4, 8), v(3, 48), v(2, 32), v(5, 16)};
constexpr Type kFloats[] = {s16, s32, s64, v(3, 16), v(2, 64)};
constexpr Input kFloat{Input::Float};
constexpr ir::FloatMode kFlushing{.keepsDenormals32 = false};

std::string nameFor(Op op, Type type, std::string_view detail) {
  return fmt::format("{} {} {}", spellingOf(op), nameOf(type), detail);
}

void addShifts(std::vector<Case>& cases, Type type) {
  const unsigned width = type.elementBits();
  for (const Op op : {Shl, LShr, AShr, UShlSat, SShlSat}) {
    for (const Type amount : {type, withElement(type, 32)}) {
      if (op >= UShlSat && amount != type) continue;
      cases.push_back({nameFor(op, type, "by " + nameOf(amount)), [=](Sketch& k) {
                         k.operation(op, type,
                                     {k.argument(type), k.argument(amount, {Input::Below, width})});
                       }});
    }
  }
  if (type.isVector()) return;
  for (const unsigned amount : {0U, 1U, width / 2, width - 1, 32U, 67U}) {
    cases.push_back({.name = nameFor(Shl, type, fmt::format("and its kin by {}", amount)),
                     .build =
                         [=](Sketch& k) {
                           const Value x = k.argument(type);
                           const Value constant =
                               width <= 64 ? k.fn.constant(type, amount)
                                           : k.emit(ZExt, type, {k.fn.constant(s32, amount)});
                           for (const Op op : {Shl, LShr, AShr})
                             k.operation(op, type, {x, constant});
                           for (const Op op : {FShl, FShr})
                             k.operation(op, type, {x, k.argument(type), constant});
                         },
                     .trials = 4});
  }
  cases.push_back({nameFor(FShl, type, "as a rotation"), [=](Sketch& k) {
                     const Value x = k.argument(type);
                     k.operation(FShl, type, {x, x, k.argument(type)});
                   }});
}

void addQuotientsAndRemainders(Sketch& k, Value a, Value b) {
  for (const Op op : {UDiv, URem, SDiv, SRem}) k.operation(op, k.fn.typeOf(a), {a, b});
}

Case withMode(Case c, ir::FloatMode mode) {
  c.name += mode.isIeee ? ", flushing" : ", not IEEE";
  c.floatMode = mode;
  return c;
}

Case within(double ulps, Case c, double absoluteError = 0) {
  c.ulps = ulps;
  c.absoluteError = absoluteError;
  return c;
}

Case since(Gen gen, Case c) {
  c.since = gen;
  return c;
}

constexpr AddressSpace kSpaces[] = {AddressSpace::Global, AddressSpace::Local,
                                    AddressSpace::Private, AddressSpace::Flat};

Case memoryCase(AddressSpace space, const std::string& name, std::function<void(Sketch&)> build,
                unsigned trials) {
  return {.name = fmt::format("{} in space {}", name, static_cast<int>(space)),
          .build = std::move(build),
          .since = space == AddressSpace::Flat ? Gen::Gfx7 : Gen::Gfx6,
          .trials = trials};
}

// Operands follow the signature, with `type` for each letter that leaves the type open.
Case intrinsicCase(Op op, Type type, std::vector<uint32_t> immediates, Gen gen) {
  const auto typeFor = [=](char letter) {
    const size_t fixed = std::string_view("bhwdq").find(letter);
    return fixed == std::string_view::npos ? type : s(fixed == 0 ? 1 : 8 << fixed);
  };
  const bool crossesLanes = hasTrait(op, ir::kConvergent);
  return {
      .name = nameFor(op, type, ""),
      .build =
          [=](Sketch& k) {
            const std::string_view signature = signatureOf(op);
            std::vector<Operand> uses;
            auto immediate = immediates.begin();
            for (const char letter : signature.substr(2)) {
              if (letter == '#') {
                uses.push_back(Operand::immediate(*immediate++));
              } else if (letter == 'w' && crossesLanes) {
                uses.emplace_back(k.fn.constant(s32, 5));
              } else {
                uses.emplace_back(k.argument(typeFor(letter), letter == 'F' ? kFloat : Input()));
              }
            }
            k.operation(op, typeFor(signature[0]), std::span<const Operand>(uses));
          },
      .since = gen,
      .runsWholeWave = crossesLanes,
      .trials = crossesLanes ? 1U : 24U};
}

}  // namespace

std::vector<Case> integerCases() {
  std::vector<Case> cases;
  for (const Type t : kIntegers) {
    const Type flag = withElement(t, 1);
    for (const Op op : {Add, Sub, Mul, UMulH, SMulH, And, Or, Xor, SMin, SMax, UMin, UMax, UAddSat,
                        USubSat, SAddSat, SSubSat}) {
      cases.push_back(simpleCase(op, {t}, {t, t}));
    }
    for (const Op op : {Abs, Ctlz, Cttz, CtlzZeroUndef, CttzZeroUndef, Ctpop, BitReverse, Freeze})
      cases.push_back(simpleCase(op, {t}, {t}));
    if (t.elementBits() % 16 == 0) cases.push_back(simpleCase(BSwap, {t}, {t}));
    for (const Op op : {UAddO, USubO, SAddO, SSubO, UMulO, SMulO})
      cases.push_back(simpleCase(op, {t, flag}, {t, t}));
    for (const Op op : {UAddE, USubE}) cases.push_back(simpleCase(op, {t, flag}, {t, t, flag}));
    for (const Op op : {FShl, FShr}) cases.push_back(simpleCase(op, {t}, {t, t, t}));
    cases.push_back(simpleCase(Select, {t}, {flag, t, t}));
    cases.push_back(simpleCase(Select, {t}, {s1, t, t}));
    cases.push_back({nameFor(ICmp, t, ""), [=](Sketch& k) {
                       const Value a = k.argument(t);
                       const Value b = k.argument(t);
                       for (unsigned predicate = 0; predicate < 10; ++predicate)
                         k.operation(ICmp, flag, {a, b}, predicate);
                     }});
    addShifts(cases, t);
  }
  for (const Op op : {Mul, UMulH, SAddO, FShl}) {
    const Type widest = s(Type::kMaxElementBits);
    cases.push_back(simpleCase(op, op == SAddO ? std::vector{widest, s1} : std::vector{widest},
                               std::vector<Type>(op == FShl ? 3 : 2, widest)));
    cases.back().trials = 1;
  }
  cases.push_back({.name = "uniform 16-bit operations",
                   .build =
                       [](Sketch& k) {
                         const Value a = k.emit(ReadFirstLane, s16, {k.argument(s16)});
                         const Value b = k.emit(ReadFirstLane, s16, {k.argument(s16)});
                         const Value amount = k.emit(And, s16, {b, k.fn.constant(s16, 15)});
                         for (const Op op : {Add, Sub, Mul, SMin, UMax})
                           k.operation(op, s16, {a, b});
                         for (const Op op : {Shl, LShr, AShr}) k.operation(op, s16, {a, amount});
                         k.operation(ICmp, s1, {a, b}, static_cast<uint64_t>(IntPredicate::Slt));
                       },
                   .widensUniform16BitOps = true});
  return cases;
}

std::vector<Case> divisionCases() {
  std::vector<Case> cases;
  for (const Type t : kIntegers) {
    for (const Op op : {UDiv, URem, SDiv, SRem}) {
      cases.push_back(simpleCase(op, {t}, {t, t}));
      if (t.elementBits() > 64) cases.back().trials = 2;
    }
  }
  // Narrow operands in a wider type, on both sides of each shortcut's limit.
  for (const Type t : {s32, s64}) {
    for (const unsigned bits : {8, 16, 21, 22, 23, 24, 31, 32}) {
      for (const Op extension : {ZExt, SExt}) {
        if (bits == t.bits()) continue;
        cases.push_back({nameFor(UDiv, t, fmt::format("of {} s{}", spellingOf(extension), bits)),
                         [=](Sketch& k) {
                           const Value a = k.emit(extension, t, {k.argument(s(bits))});
                           addQuotientsAndRemainders(k, a,
                                                     k.emit(extension, t, {k.argument(s(bits))}));
                           addQuotientsAndRemainders(k, a, k.argument(t));
                           addQuotientsAndRemainders(k, a, k.fn.constant(t, 7));
                         }});
      }
    }
  }
  for (const Type t : {s8, s16, s32, s(40), s64}) {
    const uint64_t top = uint64_t{1} << (t.bits() - 1);
    std::vector<uint64_t> divisors = {1, 2, 3, 6, 7, 14, 16, 25, 641, 1000, top - 1, top, top + 1};
    for (int i = 0; i < 8; ++i) divisors.push_back(randomBits() >> randomBits() % 63 | 2);
    for (const uint64_t divisor : divisors) {
      cases.push_back({.name = nameFor(UDiv, t, fmt::format("by {}", divisor)),
                       .build =
                           [=](Sketch& k) {
                             const Value a = k.argument(t);
                             const Value b = k.fn.constant(t, divisor);
                             addQuotientsAndRemainders(k, a, b);
                             addQuotientsAndRemainders(k, a, k.fn.constant(t, -divisor));
                             // Just below a multiple is where a multiplier that is too large shows.
                             const Value multiple = k.emit(Sub, t, {a, k.emit(URem, t, {a, b})});
                             addQuotientsAndRemainders(
                                 k, k.emit(Sub, t, {multiple, k.fn.constant(t, 1)}), b);
                             k.operation(UDiv, t, {multiple, b}, 0, ir::kExact);
                             k.operation(SDiv, t, {k.emit(Sub, t, {a, k.emit(SRem, t, {a, b})}), b},
                                         0, ir::kExact);
                           },
                       .trials = 8});
    }
  }
  return cases;
}

std::vector<Case> castCases() {
  std::vector<Case> cases;
  for (const Type from : kIntegers) {
    for (const unsigned bits : {1, 5, 16, 32, 40, 64, 100, 160}) {
      const Type to = withElement(from, bits);
      if (bits == from.elementBits()) continue;
      const auto ops =
          bits < from.elementBits() ? std::vector{Trunc} : std::vector{AnyExt, ZExt, SExt};
      for (const Op op : ops) {
        cases.push_back(simpleCase(op, {to}, {from}));
        cases.back().trials = 4;
      }
      if (bits > from.elementBits()) continue;
      cases.push_back({.name = nameFor(SExtInReg, from, fmt::format("from {}", bits)),
                       .build =
                           [=](Sketch& k) {
                             k.operation(SExtInReg, from,
                                         {k.argument(from), Operand::immediate(bits)});
                           },
                       .trials = 4});
    }
  }
  for (const AddressSpace space : {AddressSpace::Global, AddressSpace::Local}) {
    for (const Type integer : {s1, s16, s32, s64, s(128), v(2, 32)}) {
      const Type pointer = Type::vector(integer.count(), Type::pointer(space));
      cases.push_back(simpleCase(PtrToInt, {integer}, {pointer}));
      cases.push_back(simpleCase(IntToPtr, {pointer}, {integer}));
      cases.push_back(
          simpleCase(PtrAdd, {pointer}, {pointer, withElement(integer, pointer.elementBits())}));
    }
  }
  return cases;
}

std::vector<Case> vectorCases() {
  std::vector<Case> cases;
  for (const Type t :
       {v(5, 1), v(40, 1), v(3, 8), v(16, 8), v(7, 16), v(5, 13), v(4, 32), v(3, 33), v(3, 64),
        v(2, 96), v(40, 32), v(9, 123), Type::vector(2, Type::pointer(AddressSpace::Global))}) {
    const Type element = t.element();
    const std::vector<Type> elements(t.count(), element);
    cases.push_back(simpleCase(BuildVector, {t}, elements));
    cases.push_back(simpleCase(Unmerge, elements, {t}));
    if (t.bits() <= Type::kMaxElementBits && !t.isPointer())
      cases.push_back(simpleCase(Merge, {s(t.bits())}, elements));
    cases.push_back({nameFor(ExtractElement, t, "and insert"), [=](Sketch& k) {
                       Value vector = k.argument(t);
                       const Value index = k.argument(s8, {Input::Below, t.count()});
                       for (const Value at :
                            {k.fn.constant(s32, 0), index, k.fn.constant(s64, t.count() - 1)}) {
                         k.operation(ExtractElement, element, {vector, at});
                         vector = k.emit(InsertElement, t, {vector, k.argument(element), at});
                         k.give(vector);
                       }
                     }});
    cases.push_back({nameFor(Freeze, t, "with undefined elements"), [=](Sketch& k) {
                       const Value partial =
                           k.emit(InsertElement, t,
                                  {k.fn.undef(t), k.argument(element), k.fn.constant(s32, 0)});
                       const Value frozen = k.emit(Freeze, t, {partial});
                       const Value last = k.emit(ExtractElement, element,
                                                 {frozen, k.fn.constant(s32, t.count() - 1)});
                       k.operation(ExtractElement, element, {frozen, k.fn.constant(s32, 0)});
                       k.operation(ICmp, s1, {last, last});
                     }});
  }
  for (const Type t : {v(16, 32), v(15, 32), v(16, 16)}) {
    cases.push_back({nameFor(ExtractElement, t, "with a partly known index"), [=](Sketch& k) {
                       const auto with = [&](Op op, Value x, uint32_t bits) {
                         return k.emit(op, s32, {x, k.fn.constant(s32, bits)});
                       };
                       const Value vector = k.argument(t);
                       const Value quad = with(And, k.argument(s32), 12);
                       k.fn.info(quad).facts = {28, 27, 2};
                       for (const Value at :
                            {quad, with(Or, quad, 2), with(And, with(Add, quad, 13), 15),
                             with(And, with(Add, quad, 7), 5)}) {
                         k.operation(ExtractElement, t.element(), {vector, at});
                         k.operation(InsertElement, t, {vector, k.argument(t.element()), at});
                       }
                     }});
  }
  for (const Type t : {v(3, 1), v(3, 8), v(4, 32), v(2, 64), v(2, 72), s(100), s(128), s8}) {
    cases.push_back({nameFor(Phi, t, "in a loop"), [=](Sketch& k) {
                       const Value start = k.argument(t);
                       const Value step = k.argument(t);
                       ir::Block& loop = k.fn.addBlock();
                       ir::Block& exit = k.fn.addBlock();
                       k.br(loop);
                       k.appendTo(loop);
                       ir::Inst& count = k.phi(s32, 2);
                       ir::Inst& a = k.phi(t, 2);
                       ir::Inst& b = k.phi(t, 2);
                       const Value left = k.emit(Sub, s32, {count.def(), k.fn.constant(s32, 1)});
                       const Value sum = k.emit(Add, t, {b.def(), step});
                       std::ranges::copy(std::array{k.fn.constant(s32, 4), left},
                                         count.uses().begin());
                       std::ranges::copy(std::array{start, sum}, a.uses().begin());
                       std::ranges::copy(std::array{step, a.def()}, b.uses().begin());
                       k.brCond(k.emit(ICmp, s1, {left, k.fn.constant(s32, 0)}), exit, loop);
                       k.appendTo(exit);
                       k.give(a.def());
                       k.operation(Sub, t, {sum, step});
                     }});
  }
  return cases;
}

std::vector<Case> exactFloatCases() {
  std::vector<Case> cases;
  for (const Type t : kFloats) {
    const Type flag = withElement(t, 1);
    for (const Op op : {FNeg, FAbs, FCanonicalize, FSqrt, FFloor, FCeil, FTrunc, FRint, FRound})
      cases.push_back(simpleCase(op, {t}, {t}, kFloat));
    for (const Op op :
         {FAdd, FSub, FMul, FDiv, FRem, FCopySign, FMinNum, FMaxNum, FMinimum, FMaximum})
      cases.push_back(simpleCase(op, {t}, {t, t}, kFloat));
    for (const Op op : {FMinNum, FMaximum})
      cases.push_back(withMode(simpleCase(op, {t}, {t, t}, kFloat), {.isIeee = false}));
    cases.push_back(simpleCase(FMinHw, {t}, {t, t}, {Input::Near, 100}));
    cases.push_back(simpleCase(Fma, {t}, {t, t, t}, kFloat));
    cases.push_back(simpleCase(FFrexp, {t, withElement(t, 32)}, {t}, kFloat));
    cases.push_back({nameFor(FMulAdd, t, "of small integers"), [=](Sketch& k) {
                       const auto whole = [&] {
                         return k.emit(FRint, t, {k.argument(t, {Input::Near, 30})});
                       };
                       k.operation(FMulAdd, t, {whole(), whole(), whole()});
                     }});
    for (const unsigned bits : {8, 16, 32, 64}) {
      cases.push_back({nameFor(FLdexp, t, fmt::format("by s{}", bits)), [=](Sketch& k) {
                         k.operation(FLdexp, t,
                                     {k.argument(t, kFloat), k.argument(withElement(t, bits))});
                       }});
    }
    cases.push_back({nameFor(FCmp, t, "and classes"), [=](Sketch& k) {
                       const Value a = k.argument(t, kFloat);
                       const Value b = k.argument(t, kFloat);
                       for (unsigned predicate = 0; predicate < 16; ++predicate)
                         k.operation(FCmp, flag, {a, b}, predicate);
                       for (unsigned bit = 0; bit < 10; ++bit)
                         k.operation(IsFpClass, flag, {a, Operand::immediate(1U << bit)});
                     }});
  }
  for (const Op op : {FDiv, FRem})
    cases.push_back(withMode(simpleCase(op, {s32}, {s32, s32}, kFloat), kFlushing));
  cases.push_back(withMode(simpleCase(FSqrt, {s32}, {s32}, kFloat), kFlushing));
  const ir::FloatMode flushesOthers{.keepsDenormals16And64 = false};
  for (const Type t : {s16, s64}) {
    for (const Op op : {FSqrt, FFloor, FCeil, FRound})
      cases.push_back(withMode(simpleCase(op, {t}, {t}, kFloat), flushesOthers));
    for (const Op op : {FMul, FDiv, FRem})
      cases.push_back(withMode(simpleCase(op, {t}, {t, t}, kFloat), flushesOthers));
  }
  // 4, the greatest power of two, the least normal one, and 3.
  for (const uint64_t divisor : {0x40800000U, 0x7f000000U, 0x80800000U, 0x40400000U}) {
    cases.push_back({nameFor(FDiv, s32, fmt::format("by {:#x}", divisor)), [=](Sketch& k) {
                       k.operation(FDiv, s32,
                                   {k.argument(s32, kFloat), k.fn.constant(s32, divisor)});
                     }});
  }
  for (Case& c : cases) c.trials = 60;
  return cases;
}

std::vector<Case> approximateFloatCases() {
  std::vector<Case> cases;
  const auto unary = [](Op op, Type t, Input input, uint16_t flags = 0) {
    return simpleCase(op, {t}, {t}, input, 0, flags);
  };
  for (const Type t : {s16, s32, s64}) {
    for (const Input input :
         {kFloat, Input{Input::Near, t == s64 ? 800U : 120U}, Input{Input::Near, 2}}) {
      for (const Op op : {FExp2, FExp, FExp10}) cases.push_back(within(2, unary(op, t, input)));
      for (const Op op : {FLog2, FLog, FLog10}) cases.push_back(within(3, unary(op, t, input)));
      // In f32, the error of the logarithm grows with the size of the result's exponent.
      // Whether a signaling NaN to the power of zero is 1 is left open.
      const auto power = [=](Sketch& k) {
        const auto quiet = [&] { return k.emit(FCanonicalize, t, {k.argument(t, input)}); };
        k.operation(FPow, t, {quiet(), quiet()});
      };
      cases.push_back(within(t == s32 ? 400 : 2, {nameFor(FPow, t, ""), power}));
    }
    for (const Op op : {FSin, FCos}) {
      cases.push_back(within(1, unary(op, t, {Input::Near, 7}), t == s64 ? 0 : 0x1p-20));
      if (t == s64) cases.push_back(within(1, unary(op, t, kFloat)));
    }
    const Case relaxedDivision =
        within(2.5, simpleCase(FDiv, {t}, {t, t}, kFloat, 0, ir::kRelaxedPrecision));
    const Case relaxedRoot = within(2, unary(FSqrt, t, kFloat, ir::kRelaxedPrecision));
    cases.insert(cases.end(), {relaxedDivision, relaxedRoot});
    if (t == s32)
      cases.insert(cases.end(),
                   {withMode(relaxedDivision, kFlushing), withMode(relaxedRoot, kFlushing)});
    cases.push_back(within(
        3, {nameFor(FDiv, t, "approximately, by a root"), [=](Sketch& k) {
              const Value x =
                  k.emit(FCeil, t, {k.emit(FAbs, t, {k.argument(t, {Input::Near, 999})})});
              const Value root = k.emit(FSqrt, t, {x}, 0, ir::kApproximate);
              k.operation(FDiv, t, {k.argument(t, {Input::Near, 99}), root}, 0, ir::kApproximate);
            }}));
  }
  for (const Op op : {FExp2, FExp, FLog2, FLog})
    cases.push_back(within(3, withMode(unary(op, s32, kFloat), kFlushing)));
  for (const Op op : {FExp, FLog10})
    cases.push_back(within(8, unary(op, s32, {Input::Near, 3}, ir::kApproximate)));
  const Case minusReciprocal =
      within(2, {"relaxed -1 / x", [](Sketch& k) {
                   k.operation(FDiv, s32, {k.fn.constant(s32, 0xbf800000), k.argument(s32, kFloat)},
                               0, ir::kRelaxedPrecision);
                 }});
  cases.insert(cases.end(), {minusReciprocal, withMode(minusReciprocal, kFlushing)});
  for (const Op op : {FExp2, FExp, FLog2, FLog, FPow, FSin}) {
    cases.push_back(within(1,
                           {nameFor(op, v(2, 16), ""),
                            [=](Sketch& k) {
                              const Operand x = k.argument(v(2, 16), {Input::Near, 3});
                              const std::array uses{x, x};
                              const Value both =
                                  k.emit(op, v(2, 16), std::span(uses.data(), op == FPow ? 2 : 1));
                              k.operation(ExtractElement, s16, {both, k.fn.constant(s32, 1)});
                            }},
                           0x1p-20));
  }
  for (Case& c : cases) c.trials = 40;
  return cases;
}

std::vector<Case> conversionCases() {
  std::vector<Case> cases;
  for (const Type real : {s16, s32, s64, v(2, 32)}) {
    for (const unsigned bits : {1, 8, 16, 31, 32, 33, 64, 65, 128, 160}) {
      const Type integer = withElement(real, bits);
      for (const Op op : {FPToSI, FPToUI, FPToSISat, FPToUISat})
        cases.push_back(simpleCase(op, {integer}, {real}, kFloat));
      for (const Op op : {SIToFP, UIToFP}) cases.push_back(simpleCase(op, {real}, {integer}));
    }
    for (const unsigned bits : {16, 32, 64}) {
      if (bits == real.elementBits()) continue;
      const Op op = bits < real.elementBits() ? FPTrunc : FPExt;
      for (const Input input : {kFloat, Input{Input::Near, 70000}})
        cases.push_back(simpleCase(op, {withElement(real, bits)}, {real}, input));
    }
  }
  for (const Op extension : {ZExt, SExt}) {
    cases.push_back({nameFor(extension, s64, "to floats"), [=](Sketch& k) {
                       const Value x = k.emit(extension, s64, {k.argument(s32)});
                       for (const Op op : {SIToFP, UIToFP}) k.operation(op, s32, {x});
                     }});
  }
  return cases;
}

std::vector<Case> loadAndStoreCases() {
  std::vector<Case> cases;
  for (const AddressSpace space : kSpaces) {
    for (uint8_t alignLog2 = 0; alignLog2 <= 4; ++alignLog2) {
      const MemoryAccess access{space, alignLog2};
      const unsigned align = 1U << alignLog2;
      cases.push_back(memoryCase(
          space, fmt::format("loads and stores aligned to {}", align),
          [=](Sketch& k) {
            const Value address = k.offset(k.buffer(space), align);
            for (const Type t :
                 {s1,       s(7),     s8,       s16,      s(24),    s32,      s(33),   s(56),
                  s64,      s(96),    s(128),   s(200),   v(11, 1), v(3, 8),  v(4, 8), v(16, 8),
                  v(3, 16), v(3, 32), v(7, 32), v(3, 64), v(2, 96), v(9, 123)}) {
              const Value x = k.argument(t);
              k.inst(Store, 0, {x, address}, access.toAux());
              const Value loaded = k.emit(Load, t, {address}, access.toAux());
              k.operation(Add, t, {loaded, x});
              for (const Op op : {SExt, ZExt})
                k.operation(op, withElement(t, t.elementBits() + 9), {loaded});
            }
            for (const uint8_t bytes : {1, 2, 3, 4}) {
              MemoryAccess narrow = access;
              narrow.narrowBytes = bytes;
              const Type t = bytes < 3 ? s32 : s64;
              k.inst(Store, 0, {k.argument(t), address}, narrow.toAux());
              for (const Op op : {SExtLoad, ZExtLoad})
                k.operation(op, t, {address}, narrow.toAux());
            }
          },
          2));
      if (space != AddressSpace::Global) continue;
      cases.push_back(cases.back());
      cases.back().os = abi::Os::Amdhsa;
    }
  }
  return cases;
}

std::vector<Case> blockAccessCases() {
  std::vector<Case> cases;
  for (const AddressSpace space : kSpaces) {
    for (const uint8_t alignLog2 : {0, 2}) {
      // Zero stands for a size that only the running code knows.
      for (const unsigned size : {0, 7, 46, 96, 275}) {
        cases.push_back(memoryCase(
            space, fmt::format("blocks of {} bytes aligned to {}", size, 1 << alignLog2),
            [=](Sketch& k) {
              const uint64_t aux = MemoryAccess{space, alignLog2}.toAux();
              const Value bytes =
                  size == 0 ? k.argument(s64, {Input::Below, 40}) : k.fn.constant(s32, size);
              const Value base = k.buffer(space);
              const auto at = [&](unsigned units) { return k.offset(base, units << alignLog2); };
              k.inst(MemMove, 0, {at(3), at(1), bytes}, aux);
              k.inst(MemMove, 0, {at(2), at(7), bytes}, aux);
              const Value other = k.buffer(AddressSpace::Local);
              k.inst(MemCpy, 0, {other, at(1), bytes},
                     MemoryAccess{AddressSpace::Local, alignLog2}.toAux());
              k.inst(MemMove, 0, {at(5), other, bytes}, aux);
              k.inst(MemSet, 0, {k.offset(k.buffer(space), 1U << alignLog2), k.argument(s8), bytes},
                     aux);
            },
            size == 0 ? 6 : 1));
      }
    }
  }
  return cases;
}

std::vector<Case> atomicCases() {
  std::vector<Case> cases;
  for (const AddressSpace space : kSpaces) {
    for (const Type t : {s8, s16, s32, s64, v(2, 16)}) {
      cases.push_back(memoryCase(
          space, "atomics of " + nameOf(t),
          [=](Sketch& k) {
            MemoryAccess access{space, static_cast<uint8_t>(std::countr_zero(t.bytes())),
                                Ordering::Sequential};
            const Value base = k.buffer(space);
            unsigned slot = 0;
            for (unsigned op = 0; op <= static_cast<unsigned>(AtomicOp::FMinimum); ++op) {
              access.atomicOp = static_cast<AtomicOp>(op);
              const bool isFloat = access.atomicOp >= AtomicOp::FAdd;
              if (isFloat ? t == s8 : t.isVector()) continue;
              const Value address = k.offset(base, slot++ * t.bytes());
              const Input input = isFloat ? Input{Input::Near, 100} : Input();
              k.inst(Store, 0, {k.argument(t, input), address},
                     MemoryAccess{space, access.alignLog2}.toAux());
              k.operation(AtomicRmw, t, {address, k.argument(t, input)}, access.toAux());
            }
            access.atomicOp = {};
            const Value address = k.offset(base, 27 * t.bytes());
            const Value current = k.emit(Load, t, {address}, access.toAux());
            const Value guess = k.emit(Select, t, {k.argument(s1), current, k.argument(t)});
            k.operation(AtomicCmpXchg, t, {address, guess, k.argument(t)}, access.toAux());
          },
          4));
    }
  }
  return cases;
}

std::vector<Case> bufferCases() {
  std::vector<Case> cases;
  for (uint8_t alignLog2 = 0; alignLog2 <= 4; ++alignLog2) {
    const auto build = [=](Sketch& k) {
      const Value zero = k.fn.constant(s32, 0);
      const Value base = k.emit(PtrToInt, s64, {k.buffer(AddressSpace::Global)});
      const Value descriptor =
          k.emit(Merge, s(128), {base, k.fn.constant(s64, Sketch::kBufferBytes)});
      const Value offset = k.fn.constant(s32, 1U << alignLog2);
      MemoryAccess access{AddressSpace::Global, alignLog2};
      for (const Type t : {s8, s16, s32, s64, v(3, 16), v(3, 32), v(7, 32)}) {
        k.inst(BufferStore, 0, {descriptor, zero, offset, zero, k.argument(t)}, access.toAux());
        k.operation(BufferLoad, t, {descriptor, zero, offset, zero}, access.toAux());
      }
      if (alignLog2 < 2) return;
      access.ordering = Ordering::Relaxed;
      for (const AtomicOp op : {AtomicOp::Add, AtomicOp::Nand}) {
        access.atomicOp = op;
        k.operation(BufferAtomic, s32, {descriptor, zero, offset, zero, k.argument(s32)},
                    access.toAux());
      }
    };
    cases.push_back({.name = fmt::format("a buffer aligned to {}", 1U << alignLog2),
                     .build = build,
                     .trials = 2});
  }
  return cases;
}

std::vector<Case> intrinsicCases() {
  std::vector<Case> cases;
  for (const Type t : {s1, s16, s32, s64, v(3, 16), s(128)}) {
    for (const Op op : {ReadFirstLane, ReadLane, WriteLane, SetInactive, WholeWave})
      cases.push_back(intrinsicCase(op, t, {}, Gen::Gfx6));
    cases.push_back(intrinsicCase(UpdateDpp, t, {0x111, 15, 15, 0}, Gen::Gfx8));
    cases.push_back(intrinsicCase(PermlaneX16, t, {0, 0}, Gen::Gfx10));
  }
  for (const Type t : {s1, s16, s32, v(2, 64)}) {
    const auto exclusiveOr = static_cast<uint32_t>(ReduceOp::Xor);
    cases.push_back(intrinsicCase(Reduce, t, {exclusiveOr, 8}, Gen::Gfx6));
    for (const Op op : {InclusiveScan, ExclusiveScan, QuadPermute})
      cases.push_back(intrinsicCase(op, t, {exclusiveOr}, Gen::Gfx6));
    for (const Op op : {Shuffle, ShuffleXor, WholeQuad})
      cases.push_back(intrinsicCase(op, t, {}, Gen::Gfx6));
  }
  cases.push_back(intrinsicCase(Derivative, s32, {1, 1}, Gen::Gfx6));
  for (const Op op : {QuadAny, IsLive}) cases.push_back(intrinsicCase(op, s1, {}, Gen::Gfx6));
  for (const Type t : {s32, s64}) {
    for (const Op op : {Ballot, Ubfe, Sbfe}) cases.push_back(intrinsicCase(op, t, {}, Gen::Gfx6));
  }
  for (const Type t : {s16, s32}) {
    const Gen gen = t == s16 ? Gen::Gfx8 : Gen::Gfx6;
    for (const Op op : {Fract, Class}) cases.push_back(intrinsicCase(op, t, {}, gen));
    for (const Type exponent : {s16, s32})
      cases.push_back(since(gen, simpleCase(FrexpExp, {exponent}, {t}, kFloat)));
    cases.push_back(simpleCase(FMed3, {t}, {t, t, t}, {Input::Near, 9}));
  }
  cases.push_back(intrinsicCase(QsadPk, s64, {}, Gen::Gfx7));
  cases.push_back(withMode({"multiply-add",
                            [](Sketch& k) {
                              const Value x = k.emit(UIToFP, s32, {k.argument(s8)});
                              k.operation(FMulAdd, s32, {x, x, x});
                            }},
                           kFlushing));
  return cases;
}

}  // namespace gcnc::legalizer
