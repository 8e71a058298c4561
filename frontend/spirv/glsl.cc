// The extended instructions of GLSL.std.450.
#include <spirv/unified1/GLSL.std.450.h>

#include <bit>
#include <numbers>

#include "gcnc/frontend/spirv/translator.h"

namespace gcnc::spirv {
namespace {

using std::numbers::pi;

constexpr uint32_t kFirstOperand = 5;

// The coefficient of the highest power comes first.
Real polynomial(Real x, std::initializer_list<double> coefficients) {
  Real sum = x.with(*coefficients.begin());
  for (const double coefficient : std::span(coefficients).subspan(1)) sum = sum.mad(x, coefficient);
  return sum;
}

Real exp(Real x) { return (x * std::numbers::log2e).apply(Op::FExp2); }
Real log(Real x) { return x.apply(Op::FLog2) * std::numbers::ln2; }

// Hastings's approximation on [0, 1], within 2e-6.
Real atanOfFraction(Real x) {
  return x * polynomial(x * x, {-0.01172120, 0.05265332, -0.11643287, 0.19354346, -0.33262347,
                                0.99997726});
}

// The angle of a point whose coordinates are not negative.
Real firstQuadrantAngle(Real y, Real x) {
  constexpr double kLeastNormal = 0x1p-126;
  const Real smaller = y.min(x);
  const Real angle = atanOfFraction(smaller / y.max(x).max(kLeastNormal));
  const Value isSteep = y > x;
  return angle.unless(isSteep, x.with(pi / 2) - angle);
}

// Abramowitz and Stegun's 4.4.46 on [0, 1].
Real acosOfFraction(Real x) {
  const Real root = (x.with(1.0) - x).sqrt();
  return root * polynomial(x, {-0.0012624911, 0.0066700901, -0.0170881256, 0.0308918810,
                               -0.0501743046, 0.0889789874, -0.2145988016, 1.5707963050});
}

Real power(Real x, Real y) {
  const Scalars& out = *x.out;
  if (out.isExactly(y, 1)) return x;
  if (out.isExactly(y, 0.5)) return x.sqrt();
  if (out.isExactly(y, 2)) return x * x;
  if (out.isExactly(y, 3)) return x * x * x;
  if (!out.isExactly(y, 4)) return (x.apply(Op::FLog2) * y).apply(Op::FExp2);
  const Real square = x * x;
  return square * square;
}

// These are worked out in f32 for halves too.
Real transcendental(GLSLstd450 function, Real x, Real y) {
  switch (function) {
    case GLSLstd450Sin: return x.apply(Op::FSin);
    case GLSLstd450Cos: return x.apply(Op::FCos);
    case GLSLstd450Tan: {
      const Real sine = x.apply(Op::FSin);
      return sine / x.apply(Op::FCos);
    }
    case GLSLstd450Asin: {
      const Real angle = (x.with(pi / 2) - acosOfFraction(x.abs())).withSignOf(x);
      return angle.unless(x.abs() < 0x1p-7, x);  // where the difference has lost its digits
    }
    case GLSLstd450Acos: {
      const Real angle = acosOfFraction(x.abs());
      const Value isNegative = x < 0.0;
      return angle.unless(isNegative, x.with(pi) - angle);
    }
    case GLSLstd450Atan: return firstQuadrantAngle(x.abs(), x.with(1.0)).withSignOf(x);
    case GLSLstd450Atan2: {
      const Real height = x.abs();
      const Real angle = firstQuadrantAngle(height, y.abs());
      const Value isLeft = y < 0.0;
      return angle.unless(isLeft, x.with(pi) - angle).withSignOf(x);
    }
    case GLSLstd450Sinh:
    case GLSLstd450Cosh: {
      const Real rising = exp(x);
      return (function == GLSLstd450Sinh ? rising - exp(-x) : rising + exp(-x)) * 0.5;
    }
    case GLSLstd450Tanh: {
      // Beyond ten it is one, and the quotient would in the end be of infinities.
      const Real square = (x.clamp(-10.0, 10.0) * (2 * std::numbers::log2e)).apply(Op::FExp2);
      const Real numerator = square - 1.0;
      return numerator / (square + 1.0);
    }
    case GLSLstd450Asinh: {
      const Real root = x.mad(x, 1.0).sqrt();
      return log(root + x.abs()).withSignOf(x);
    }
    case GLSLstd450Acosh: return log(x + x.mad(x, -1.0).sqrt());
    case GLSLstd450Atanh: {
      const Real numerator = x + 1.0;
      return (numerator / (x.with(1.0) - x)).apply(Op::FLog2) * (std::numbers::ln2 / 2);
    }
    case GLSLstd450Pow: return power(x, y);
    case GLSLstd450Exp: return exp(x);
    case GLSLstd450Log: return log(x);
    case GLSLstd450Exp2: return x.apply(Op::FExp2);
    default: return x.apply(Op::FLog2);
  }
}

Real ofOne(GLSLstd450 function, Real x) {
  switch (function) {
    case GLSLstd450Round:
    case GLSLstd450RoundEven: return x.apply(Op::FRint);
    case GLSLstd450Trunc: return x.apply(Op::FTrunc);
    case GLSLstd450FAbs: return x.abs();
    case GLSLstd450FSign: {
      const Real atMostOne = x.unless(x > 0.0, 1.0);
      return atMostOne.unless(x < 0.0, -1.0);
    }
    case GLSLstd450Floor: return x.apply(Op::FFloor);
    case GLSLstd450Ceil: return x.apply(Op::FCeil);
    case GLSLstd450Fract:
      return x.out->typeOf(x) == s32 ? x.apply(Op::Fract) : x - x.apply(Op::FFloor);
    case GLSLstd450Radians: return x * (pi / 180);
    case GLSLstd450Degrees: return x * (180 / pi);
    case GLSLstd450Sqrt: return x.sqrt();
    default: return x.with(x.out->rsqrt(x));
  }
}

Real ofTwo(GLSLstd450 function, Real x, Real y) {
  if (function == GLSLstd450Step) return x.with(1.0).unless(y < x, 0.0);
  return function == GLSLstd450FMin || function == GLSLstd450NMin ? x.min(y) : x.max(y);
}

Real ofThree(GLSLstd450 function, Real x, Real y, Real z) {
  Scalars& out = *x.out;
  switch (function) {
    case GLSLstd450FMix: {
      // The shorter form does not give y exactly where z is one.
      if (out.isLoose()) return (y - x).mad(z, x);
      const Real first = x * (x.with(1.0) - z);
      return first + y * z;
    }
    case GLSLstd450SmoothStep: {
      const Real distance = z - x;
      const Real step = (distance / (y - x)).clamp(0.0, 1.0);
      const Real square = step * step;
      return square * step.mad(-2.0, 3.0);
    }
    case GLSLstd450Fma:
      if ((out.floatFlags & ir::kAllowContract) != 0) return x.mad(y, z);
      return x.with(out.emit(Op::Fma, out.typeOf(x), {x.value, y.value, z.value}));
    default: return x.clamp(y, z);
  }
}

// Determinants of the parts of a square matrix, each computed once.
class Minors {
 public:
  Minors(Scalars& out, Values matrix, unsigned size) : out_(out), matrix_(matrix), size_(size) {}

  // The rows and the columns are masks.
  Value of(unsigned rows, unsigned columns) {
    // Expanding along the odd row out leaves rows 0 and 1, or 2 and 3, whose minors are shared.
    const unsigned row =
        rows == 0b0111 || rows == 0b1011 ? std::bit_width(rows) - 1 : std::countr_zero(rows);
    if (std::has_single_bit(rows)) return matrix_[std::countr_zero(columns) * size_ + row];
    Value& sum = known_[rows][columns];
    if (sum) return sum;
    bool isNegative = std::popcount(rows & ((1U << row) - 1)) % 2 != 0;
    for (unsigned column = 0; column < size_; ++column) {
      if ((columns >> column & 1) == 0) continue;
      const Value minor = of(rows ^ 1U << row, columns ^ 1U << column);
      const Value term = out_.fmul(matrix_[column * size_ + row], minor);
      sum = !sum         ? (isNegative ? out_.fneg(term) : term)
            : isNegative ? out_.fsub(sum, term)
                         : out_.fadd(sum, term);
      isNegative = !isNegative;
    }
    return sum;
  }

 private:
  Scalars& out_;
  Values matrix_;
  unsigned size_;
  std::array<std::array<Value, 16>, 16> known_{};
};

class Extended {
 public:
  explicit Extended(Translator& t)
      : t_(t), out_(t.out), type_(t.resultType()), function_(static_cast<GLSLstd450>(t.word(4))) {}

  void translate() {
    if (function_ >= GLSLstd450Sin && function_ <= GLSLstd450Log2) return mapTranscendental();
    if (function_ >= GLSLstd450PackSnorm4x8 && function_ <= GLSLstd450PackDouble2x32) return pack();
    if (function_ >= GLSLstd450UnpackSnorm2x16 && function_ <= GLSLstd450UnpackDouble2x32)
      return unpack();
    switch (function_) {
      case GLSLstd450SAbs:
      case GLSLstd450SSign:
      case GLSLstd450UMin:
      case GLSLstd450SMin:
      case GLSLstd450UMax:
      case GLSLstd450SMax:
      case GLSLstd450UClamp:
      case GLSLstd450SClamp: return mapIntegers();
      case GLSLstd450FindILsb:
      case GLSLstd450FindSMsb:
      case GLSLstd450FindUMsb: return findBit();
      case GLSLstd450FMin:
      case GLSLstd450FMax:
      case GLSLstd450NMin:
      case GLSLstd450NMax:
      case GLSLstd450Step: return mapFloats(2);
      case GLSLstd450FClamp:
      case GLSLstd450NClamp:
      case GLSLstd450FMix:
      case GLSLstd450SmoothStep:
      case GLSLstd450Fma: return mapFloats(3);
      case GLSLstd450Determinant:
      case GLSLstd450MatrixInverse: return invert();
      case GLSLstd450Modf:
      case GLSLstd450ModfStruct:
      case GLSLstd450Frexp:
      case GLSLstd450FrexpStruct: return separate();
      case GLSLstd450Ldexp: return scale();
      case GLSLstd450Length:
      case GLSLstd450Distance: return measure();
      case GLSLstd450Cross: return cross();
      case GLSLstd450Normalize: return normalize();
      case GLSLstd450FaceForward:
      case GLSLstd450Reflect:
      case GLSLstd450Refract: return deflect();
      case GLSLstd450InterpolateAtCentroid:
      case GLSLstd450InterpolateAtSample:
      case GLSLstd450InterpolateAtOffset: return interpolateAt();
      case GLSLstd450IMix: t_.invalid("IMix of GLSL.std.450 is reserved");
      default: return mapFloats(1);
    }
  }

 private:
  // An operand of the result's type.
  Values floats(uint32_t n) {
    return t_.operand(kFirstOperand + n, t_.resultType(TypeKind::Float));
  }
  Values integers(uint32_t n) {
    return t_.operand(kFirstOperand + n, t_.resultType(TypeKind::Int));
  }
  Values sized(TypeKind kind, uint32_t count, Type scalar, uint32_t n = 0) {
    const Data data = t_.numbers(kFirstOperand + n, kind, count);
    if (data.type->scalar != scalar) t_.rejectType(kFirstOperand + n);
    return data.values;
  }

  void mapFloats(unsigned arity) {
    if (function_ >= GLSLstd450NMin) out_.floatFlags &= ~ir::kNoNaNs;
    const Values x = floats(0);
    const Values y = arity > 1 ? floats(1) : x;
    const Values z = arity > 2 ? floats(2) : x;
    t_.bindEach([&](uint32_t n) -> Value {
      if (arity == 1) return ofOne(function_, t_.real(x[n]));
      if (arity == 2) return ofTwo(function_, t_.real(x[n]), t_.real(y[n]));
      return ofThree(function_, t_.real(x[n]), t_.real(y[n]), t_.real(z[n]));
    });
  }

  void mapTranscendental() {
    const Values x = floats(0);
    const Values y = function_ == GLSLstd450Atan2 || function_ == GLSLstd450Pow ? floats(1) : x;
    t_.require(type_.scalar != s64, "this function takes no doubles");
    t_.bindEach([&](uint32_t n) {
      const Real first = t_.real(out_.resizeFloat(x[n], s32));
      const Real second = t_.real(out_.resizeFloat(y[n], s32));
      return out_.resizeFloat(transcendental(function_, first, second), type_.scalar);
    });
  }

  void mapIntegers() {
    const bool isSigned =
        function_ != GLSLstd450UMin && function_ != GLSLstd450UMax && function_ != GLSLstd450UClamp;
    const Op min = isSigned ? Op::SMin : Op::UMin;
    const Op max = isSigned ? Op::SMax : Op::UMax;
    const Values x = integers(0);
    t_.bindEach([&](uint32_t n) {
      switch (function_) {
        case GLSLstd450SAbs: return out_.integer(Op::Abs, x[n]);
        case GLSLstd450SSign: return out_.integer(min, out_.integer(max, x[n], UINT64_MAX), 1);
        case GLSLstd450UMin:
        case GLSLstd450SMin: return out_.integer(min, x[n], integers(1)[n]);
        case GLSLstd450UMax:
        case GLSLstd450SMax: return out_.integer(max, x[n], integers(1)[n]);
        default: return out_.integer(min, out_.integer(max, x[n], integers(1)[n]), integers(2)[n]);
      }
    });
  }

  // All give -1 where there is no such bit.
  void findBit() {
    const Data x = t_.numbers(kFirstOperand, TypeKind::Int, t_.resultType(TypeKind::Int).scalars);
    const bool isSigned = function_ == GLSLstd450FindSMsb;
    t_.bindEach([&](uint32_t n) {
      Value bits = out_.resize(x[n], x.type->has64Bits ? s64 : s32, isSigned);
      const unsigned top = out_.typeOf(bits).bits() - 1;
      if (isSigned) bits = out_.integer(Op::Xor, bits, out_.integer(Op::AShr, bits, top));
      Value index;
      if (function_ != GLSLstd450FindILsb) {
        index = out_.integer(Op::Sub, out_.constantLike(bits, top), out_.integer(Op::Ctlz, bits));
      } else if (top == 31) {
        index = out_.integer(Op::FindLowBit, bits);
      } else {
        const Value isZero = out_.compare(IntPredicate::Eq, bits, 0);
        index = out_.select(isZero, t_.fn.constant(s64, UINT64_MAX), out_.integer(Op::Cttz, bits));
      }
      return out_.resize(index, type_.scalar, true);
    });
  }

  void invert() {
    const Data matrix = t_.numbers(kFirstOperand, TypeKind::Float);
    const unsigned size = matrix.type->count;
    if (matrix.type->kind != TypeKind::Matrix || matrix.size() != size * size)
      t_.rejectType(kFirstOperand);
    Minors minors(out_, matrix.values, size);
    const unsigned all = (1U << size) - 1;
    const Real determinant = t_.real(minors.of(all, all));
    if (function_ == GLSLstd450Determinant) return t_.bind(determinant.value);
    floats(0);
    const Real reciprocal = determinant.with(1.0) / determinant;
    const Real negated = -reciprocal;
    t_.bindEach([&](uint32_t n) -> Value {
      const unsigned column = n / size;
      const unsigned row = n % size;
      return ((row + column) % 2 == 0 ? reciprocal : negated) *
             minors.of(all ^ 1U << column, all ^ 1U << row);
    });
  }

  // The second parts go through a pointer, or into the second member of the result.
  void separate() {
    const Data x = t_.numbers(kFirstOperand, TypeKind::Float);
    const bool isModf = function_ == GLSLstd450Modf || function_ == GLSLstd450ModfStruct;
    const bool hasPointer = function_ == GLSLstd450Modf || function_ == GLSLstd450Frexp;
    const Pointer pointer = hasPointer ? t_.pointerAt(kFirstOperand + 1) : Pointer();
    t_.require(hasPointer || type_.members.size() == 2, "the result must have two members");
    const DataType& second = hasPointer ? *pointer.type : *type_.members[1].type;
    t_.require(second.scalars == x.size() && (isModf ? t_.haveSameScalars(second, *x.type)
                                                     : second.scalarKind == TypeKind::Int),
               "the second result has the wrong type");
    const std::span<Value> parts = t_.fresh(2 * x.size());
    for (uint32_t n = 0; n < x.size(); ++n) {
      Value& other = parts[x.size() + n];
      if (isModf) {
        other = out_.apply(Op::FTrunc, x[n]);
        parts[n] = (t_.real(x[n]) - other).withSignOf(x[n]);
      } else {
        ir::Inst& frexp = out_.inst(Op::FFrexp, 2, {x[n]});
        parts[n] = out_.define(frexp, 0, x.type->scalar);
        other = out_.resize(out_.define(frexp, 1, s32), second.scalar, true);
      }
    }
    if (hasPointer) store(t_, pointer, parts.subspan(x.size()));
    t_.bind(hasPointer ? parts.first(x.size()) : parts);
  }

  void scale() {
    const Values x = floats(0);
    const Data exponents = t_.numbers(kFirstOperand + 1, TypeKind::Int, x.size());
    t_.bindEach([&](uint32_t n) { return out_.apply(Op::FLdexp, x[n], exponents[n]); });
  }

  void measure() {
    const Data x = t_.numbers(kFirstOperand, TypeKind::Float);
    Values vector = x.values;
    if (function_ == GLSLstd450Distance) {
      const Values y = t_.operand(kFirstOperand + 1, *x.type);
      const std::span<Value> difference = t_.fresh(x.size());
      for (uint32_t n = 0; n < x.size(); ++n) difference[n] = out_.fsub(x[n], y[n]);
      vector = difference;
    }
    t_.bind(x.size() == 1 ? out_.apply(Op::FAbs, vector[0]) : out_.sqrt(out_.dot(vector, vector)));
  }

  void cross() {
    const Values x = floats(0);
    const Values y = floats(1);
    t_.require(x.size() == 3, "a cross product takes three components");
    t_.bindEach([&](uint32_t n) {
      const Value first = out_.fmul(x[(n + 1) % 3], y[(n + 2) % 3]);
      return out_.fsub(first, out_.fmul(y[(n + 1) % 3], x[(n + 2) % 3]));
    });
  }

  void normalize() {
    const Values x = floats(0);
    const Value factor = out_.rsqrt(out_.dot(x, x));
    t_.bindEach([&](uint32_t n) { return out_.fmul(x[n], factor); });
  }

  // Lighting has both dot(n, l) and reflect(-l, n), which can share the product.
  Value cosineOf(Values normal, Values incident) {
    const std::span<Value> opposite = t_.fresh(incident.size());
    for (uint32_t n = 0; n < incident.size(); ++n) {
      const ir::Inst& def = t_.fn.defOf(incident[n]);
      if (def.op != Op::FNeg || !out_.isLoose()) return out_.dot(normal, incident);
      opposite[n] = def.use(0);
    }
    return out_.fneg(out_.dot(normal, opposite));
  }

  void deflect() {
    const Values x = floats(0);
    const Values y = floats(1);
    if (function_ == GLSLstd450FaceForward) {
      const Value keeps = t_.real(out_.dot(floats(2), y)) < 0.0;
      return t_.bindEach([&](uint32_t n) { return out_.select(keeps, x[n], out_.fneg(x[n])); });
    }
    const Real cosine = t_.real(cosineOf(y, x));
    if (function_ == GLSLstd450Reflect) {
      const Real factor = cosine * -2.0;
      return t_.bindEach([&](uint32_t n) { return out_.mad(factor, y[n], x[n]); });
    }
    const Real eta = t_.real(
        out_.resizeFloat(t_.numbers(kFirstOperand + 2, TypeKind::Float, 1)[0], type_.scalar));
    const Real minusSineSquared = cosine.mad(cosine, -1.0);
    const Real k = (eta * eta).mad(minusSineSquared, 1.0);
    const Real factor = eta.mad(cosine, k.sqrt());
    const Value isReflected = k < 0.0;
    t_.bindEach([&](uint32_t n) -> Value {
      const Real along = eta * x[n];
      return (along - factor * y[n]).unless(isReflected, 0.0);
    });
  }

  struct Packing {
    unsigned count;
    bool isSigned;

    unsigned bits() const { return 32 / count; }
    double largest() const { return (1 << (bits() - isSigned)) - 1; }
  };

  void pack() {
    if (function_ == GLSLstd450PackDouble2x32)
      return t_.bind(out_.join(sized(TypeKind::Int, 2, s32)));
    const Packing packing{
        function_ <= GLSLstd450PackUnorm4x8 ? 4U : 2U,
        function_ == GLSLstd450PackSnorm4x8 || function_ == GLSLstd450PackSnorm2x16};
    const Values x = sized(TypeKind::Float, packing.count, s32);
    if (function_ == GLSLstd450PackHalf2x16)
      return t_.bind(
          out_.join(std::array{out_.resizeFloat(x[0], s16), out_.resizeFloat(x[1], s16)}));
    if (packing.count == 2)
      return t_.bind(out_.apply(packing.isSigned ? Op::PackSnorm : Op::PackUnorm, x[0], x[1]));
    std::array<Value, 4> bytes;
    for (unsigned n = 0; n < bytes.size(); ++n) {
      const Real scaled =
          t_.real(x[n]).clamp(packing.isSigned ? -1.0 : 0.0, 1.0) * packing.largest();
      bytes[n] = out_.resize(out_.apply(Op::FPToSI, scaled.apply(Op::FRint)), ir::s8);
    }
    t_.bind(out_.join(bytes));
  }

  void unpack() {
    const bool isDouble = function_ == GLSLstd450UnpackDouble2x32;
    const Value x = sized(isDouble ? TypeKind::Float : TypeKind::Int, 1, isDouble ? s64 : s32)[0];
    const Packing packing{
        function_ >= GLSLstd450UnpackSnorm4x8 && !isDouble ? 4U : 2U,
        function_ == GLSLstd450UnpackSnorm4x8 || function_ == GLSLstd450UnpackSnorm2x16};
    const std::span<Value> parts = t_.fresh(packing.count);
    if (isDouble || function_ == GLSLstd450UnpackHalf2x16) {
      out_.split(x, isDouble ? s32 : s16, parts);
      for (Value& part : parts) part = out_.resizeFloat(part, s32);
      return t_.bind(parts);
    }
    for (unsigned n = 0; n < parts.size(); ++n) {
      const Value field = out_.field(x, n * packing.bits(), packing.bits(), packing.isSigned);
      const Real scaled = t_.real(out_.apply(packing.isSigned ? Op::SIToFP : Op::UIToFP, field)) *
                          (1 / packing.largest());
      parts[n] = packing.isSigned ? scaled.max(-1.0) : scaled;
    }
    t_.bind(parts);
  }

  // From the pixel's centre.
  std::array<Value, 2> interpolationOffset() {
    std::array<Value, 2> offset;
    if (function_ == GLSLstd450InterpolateAtOffset) {
      const Data given = t_.numbers(kFirstOperand + 1, TypeKind::Float, 2);
      for (unsigned axis = 0; axis < 2; ++axis) offset[axis] = out_.resizeFloat(given[axis], s32);
      return offset;
    }
    const Value table = t_.arguments.userSgpr(UserSgpr::Kind::SamplePositions);
    const Value sample = out_.scaled(t_.dwordAt(kFirstOperand + 1), 8);
    out_.scatter(loadFromTable(t_, table, sample, 0, Type::vector(2, s32)), s32, offset);
    for (Value& position : offset) position = t_.real(position) - 0.5;
    return offset;
  }

  void interpolateAt() {
    const Pointer pointer = t_.pointerAt(kFirstOperand);
    t_.require(t_.isStage(ir::Convention::Pixel) && pointer.space == Space::Input &&
                   pointer.type->scalarKind == TypeKind::Float,
               "only a fragment shader's inputs of floats can be interpolated");
    const std::span<const Port> ports = pointer.variable->ports;
    const bool isAtCentroid = function_ == GLSLstd450InterpolateAtCentroid;
    const uint16_t perspective = ports[pointer.offset].qualifiers & kNoPerspective;
    const Values start = barycentricsOf(t_, perspective | (isAtCentroid ? kCentroid : 0));
    std::array<Value, 2> moved{start[0], start[1]};
    if (!isAtCentroid) {
      const std::array<Value, 2> offset = interpolationOffset();
      for (unsigned n = 0; n < 2; ++n) {
        for (unsigned axis = 0; axis < 2; ++axis)
          moved[n] = out_.mad(out_.derivative(start[n], axis, false), offset[axis], moved[n]);
      }
    }
    t_.bind(selectSlots(t_, pointer, [&](uint32_t index) {
      t_.require(ports[index].builtIn == kAbsent, "a built-in cannot be interpolated");
      return interpolate(t_, ports[index], pointer.type->scalar, moved);
    }));
  }

  Translator& t_;
  Scalars& out_;
  const DataType& type_;
  const GLSLstd450 function_;
};

}  // namespace

void translateExtended(Translator& t) {
  const Entry& set = t.available(t.word(3));
  if (set.kind == Entry::Kind::IgnoredSet) return;
  if (set.kind == Entry::Kind::OtherSet) {
    t.seek(set.word);
    t.unsupported("the instructions of '{}' are not supported", t.stringAt(2));
  }
  t.require(set.kind == Entry::Kind::GlslSet, "the operand is not a set of instructions");
  if (t.word(4) == GLSLstd450Bad || t.word(4) >= GLSLstd450Count)
    t.invalid("GLSL.std.450 has no instruction {}", t.word(4));
  t.beginFloats();
  Extended(t).translate();
}

}  // namespace gcnc::spirv
