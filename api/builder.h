// Writes a Shader, one instruction for each call.
//
// No call throws or reports an error. The first misuse is remembered, later calls do nothing, and
// compileShader() returns it. Operations mean what LLVM's of the same name do, and work on each
// element of a vector.
#pragma once

#include <array>
#include <cstdint>

#include "absl/types/span.h"
#include "gcnc/api/operation.h"
#include "gcnc/api/operations.h"
#include "gcnc/api/shader.h"
#include "gcnc/api/type.h"

namespace gcnc {

// Names something in one Shader. A default one names nothing.
template <typename Tag>
class Handle {
 public:
  Handle() = default;
  explicit operator bool() const { return owner_ != nullptr; }
  bool operator==(const Handle&) const = default;

 private:
  friend struct api::ShaderState;
  Handle(const api::ShaderState* owner, uint32_t id) : owner_(owner), id_(id) {}

  const api::ShaderState* owner_ = nullptr;
  uint32_t id_ = 0;
};

// It never changes, and can be used only where it is certain to have been computed.
using Value = Handle<struct ValueTag>;
// It can be written any number of times, and lives in registers.
using Variable = Handle<struct VariableTag>;
// The start of a basic block.
using Label = Handle<struct LabelTag>;

// What float operations may assume and change.
struct FloatFlags {
  bool noNaNs = false;
  bool noInfinities = false;
  bool noSignedZeros = false;
  bool allowReciprocal = false;
  bool allowContraction = false;
  bool allowReassociation = false;
  bool approximate = false;
  bool relaxedPrecision = false;  // fdiv may be off by 2.5 ulp, and sqrt by 2
};

struct Access {
  uint32_t align = 0;                       // in bytes; zero means the size of an element
  Ordering ordering = Ordering::NotAtomic;  // an atomic operation is at least Relaxed
  Scope scope = Scope::Device;
  bool isVolatile = false;
  bool isNonTemporal = false;
  bool isReadOnly = false;  // nothing writes the bytes while the shader runs
};

// A value that a shader part leaves in registers for the next part.
struct Result {
  // NOLINTNEXTLINE(google-explicit-constructor): lets a plain value stand in the list
  Result(Value value, Bank bank = Bank::Vgpr, int firstRegister = -1)
      : value(value), bank(bank), firstRegister(firstRegister) {}

  Value value;
  Bank bank;
  int firstRegister;  // -1: after the previous result in that bank
};

// The bits of SPI_PS_INPUT_ADDR. Barycentrics are two f32, the pull model three, the rest 32 bits.
enum class PixelInput : uint8_t {
  PerspectiveSample,
  PerspectiveCenter,
  PerspectiveCentroid,
  PerspectivePullModel,
  LinearSample,
  LinearCenter,
  LinearCentroid,
  LineStipple,
  PositionX,
  PositionY,
  PositionZ,
  PositionW,
  FrontFace,
  Ancillary,
  SampleCoverage,
  FixedPointPosition,
};

struct ExportTarget {
  static constexpr ExportTarget color(uint32_t index) { return {index < 8 ? index : kInvalid}; }
  static constexpr ExportTarget depth() { return {8}; }
  static constexpr ExportTarget null() { return {9}; }
  static constexpr ExportTarget position(uint32_t index) {
    return {index < 4 ? 12 + index : kInvalid};
  }
  static constexpr ExportTarget parameter(uint32_t index) {
    return {index < 32 ? 32 + index : kInvalid};
  }
  static constexpr uint32_t kInvalid = 64;

  uint32_t number = kInvalid;  // as in the instruction
};

// The hardware needs `done` on the last position of a vertex, and both on the last of a pixel.
struct ExportFlags {
  bool done = false;
  bool validMask = false;
};

// A place in a buffer. Every part but the descriptor has 32 bits, and may be left out.
struct BufferAddress {
  Value descriptor;    // 128 bits
  Value offset;        // in bytes
  Value index;         // of a record, whose stride the descriptor gives
  Value scalarOffset;  // in bytes; the range check may miss it
  bool isNonUniform =
      false;  // whether the descriptor or the scalar offset may differ between lanes
};

struct BufferFormat {
  DataFormat data = DataFormat::FromDescriptor;
  NumberFormat number = NumberFormat::Unorm;
};

// A place in an image: in f32 for a sampler, else in i32.
struct ImageAddress {
  Value descriptor;  // 256 bits
  ImageDim dim = ImageDim::D2;
  Value coordinates;          // a vector that ends with any layer, then any sample
  Value level;                // if left out: zero, or for a sampler what derivatives give
  bool isNonUniform = false;  // whether the descriptor or the sampler may differ between lanes
};

// Every part but the sampler may be left out.
struct Sampling {
  Value sampler;  // 128 bits
  Value bias;
  Value gradientsX;  // of the coordinates but for layer and face
  Value gradientsY;
  Value minLevel;
  Value offset;  // in texels: six signed bits in each of the low three bytes
  Value compare;
  bool isUnnormalized = false;
};

// It holds nothing but its Shader, which must outlive it. Builders of one Shader share all state.
class Builder {
 public:
  struct Pair {
    Value first;
    Value second;
  };

  // It and its handles may be used until the shader is destroyed or assigned to.
  explicit Builder(Shader& shader) : state_(shader.state_.get()) {}

  // An invalid type if `value` is not of this shader.
  Type typeOf(Value value) const;

  // ---- Arguments and results

  // Of a Kernel: each follows the last in the argument segment, at its natural alignment.
  Value kernelArgument(Type type);
  // Of the other stages. Without a register, each follows the last in its bank. Every element of a
  // vector starts a register, but for pairs of 16 bits from gfx8.
  Value sgprArgument(Type type, int firstRegister = -1);
  Value vgprArgument(Type type, int firstRegister = -1);
  // With results, the code falls through to whatever follows it. Every ret() must agree on their
  // types and registers. A shader without results also returns at its end.
  void ret(absl::Span<const Result> results = {});

  // ---- What the hardware provides. An axis is 0 to 2.

  Value workitemId(uint32_t axis);
  Value workgroupId(uint32_t axis);
  Value waveSize();
  Value laneId();
  // Of a Kernel: HSA's dispatch packet and queue, and the hidden arguments of code object 5.
  Value dispatchPointer();
  Value dispatchId();
  Value queuePointer();
  Value hiddenArgumentPointer();
  // Of a Pixel shader. Only the inputs that it reads are enabled.
  Value pixelInput(PixelInput input);
  Value primitiveMask();

  // ---- Constants. For a vector type, every element gets the value.

  Value constant(Type type, uint64_t bits);
  Value signedConstant(Type type, int64_t number);
  Value floatConstant(Type type, double number);
  Value i32(uint32_t bits) { return constant(Type::i32(), bits); }
  Value f32(float number);
  Value undefined(Type type);

  // ---- Integers. Division by zero and oversized shifts give some value, and never trap.

  Value add(Value a, Value b) { return apply(Operation::Add, {a, b}); }
  Value sub(Value a, Value b) { return apply(Operation::Sub, {a, b}); }
  Value mul(Value a, Value b) { return apply(Operation::Mul, {a, b}); }
  Value umulHigh(Value a, Value b) { return apply(Operation::UMulH, {a, b}); }
  Value smulHigh(Value a, Value b) { return apply(Operation::SMulH, {a, b}); }
  Value udiv(Value a, Value b) { return apply(Operation::UDiv, {a, b}); }
  Value sdiv(Value a, Value b) { return apply(Operation::SDiv, {a, b}); }
  Value urem(Value a, Value b) { return apply(Operation::URem, {a, b}); }
  Value srem(Value a, Value b) { return apply(Operation::SRem, {a, b}); }
  Value bitAnd(Value a, Value b) { return apply(Operation::And, {a, b}); }
  Value bitOr(Value a, Value b) { return apply(Operation::Or, {a, b}); }
  Value bitXor(Value a, Value b) { return apply(Operation::Xor, {a, b}); }
  Value bitNot(Value a) { return bitXor(a, signedConstant(typeOf(a), -1)); }
  Value shl(Value a, Value amount) { return apply(Operation::Shl, {a, amount}); }
  Value lshr(Value a, Value amount) { return apply(Operation::LShr, {a, amount}); }
  Value ashr(Value a, Value amount) { return apply(Operation::AShr, {a, amount}); }
  Value fshl(Value high, Value low, Value amount) {
    return apply(Operation::FShl, {high, low, amount});
  }
  Value fshr(Value high, Value low, Value amount) {
    return apply(Operation::FShr, {high, low, amount});
  }
  Value smin(Value a, Value b) { return apply(Operation::SMin, {a, b}); }
  Value smax(Value a, Value b) { return apply(Operation::SMax, {a, b}); }
  Value umin(Value a, Value b) { return apply(Operation::UMin, {a, b}); }
  Value umax(Value a, Value b) { return apply(Operation::UMax, {a, b}); }
  Value abs(Value a) { return apply(Operation::Abs, {a}); }
  Value ctlz(Value a) { return apply(Operation::Ctlz, {a}); }
  Value cttz(Value a) { return apply(Operation::Cttz, {a}); }
  Value ctpop(Value a) { return apply(Operation::Ctpop, {a}); }
  Value bswap(Value a) { return apply(Operation::BSwap, {a}); }
  Value bitReverse(Value a) { return apply(Operation::BitReverse, {a}); }
  Value uaddSat(Value a, Value b) { return apply(Operation::UAddSat, {a, b}); }
  Value usubSat(Value a, Value b) { return apply(Operation::USubSat, {a, b}); }
  Value saddSat(Value a, Value b) { return apply(Operation::SAddSat, {a, b}); }
  Value ssubSat(Value a, Value b) { return apply(Operation::SSubSat, {a, b}); }
  Value ushlSat(Value a, Value amount) { return apply(Operation::UShlSat, {a, amount}); }
  Value sshlSat(Value a, Value amount) { return apply(Operation::SShlSat, {a, amount}); }
  // The result, and an i1 that says whether it carried or overflowed.
  Pair uaddOverflow(Value a, Value b) { return applyPair(Operation::UAddO, {a, b}); }
  Pair usubOverflow(Value a, Value b) { return applyPair(Operation::USubO, {a, b}); }
  Pair saddOverflow(Value a, Value b) { return applyPair(Operation::SAddO, {a, b}); }
  Pair ssubOverflow(Value a, Value b) { return applyPair(Operation::SSubO, {a, b}); }
  Pair umulOverflow(Value a, Value b) { return applyPair(Operation::UMulO, {a, b}); }
  Pair smulOverflow(Value a, Value b) { return applyPair(Operation::SMulO, {a, b}); }
  Pair addWithCarry(Value a, Value b, Value carry) {
    return applyPair(Operation::UAddE, {a, b, carry});
  }
  Pair subWithBorrow(Value a, Value b, Value borrow) {
    return applyPair(Operation::USubE, {a, b, borrow});
  }

  // ---- Floats

  // For all float operations from here on. At first every flag is off.
  void setFloatFlags(const FloatFlags& flags);
  Value fadd(Value a, Value b) { return apply(Operation::FAdd, {a, b}); }
  Value fsub(Value a, Value b) { return apply(Operation::FSub, {a, b}); }
  Value fmul(Value a, Value b) { return apply(Operation::FMul, {a, b}); }
  Value fdiv(Value a, Value b) { return apply(Operation::FDiv, {a, b}); }
  Value frem(Value a, Value b) { return apply(Operation::FRem, {a, b}); }
  Value fma(Value a, Value b, Value c) { return apply(Operation::Fma, {a, b, c}); }
  // Fused or not, whichever is faster.
  Value fmulAdd(Value a, Value b, Value c) { return apply(Operation::FMulAdd, {a, b, c}); }
  Value fneg(Value a) { return apply(Operation::FNeg, {a}); }
  Value fabs(Value a) { return apply(Operation::FAbs, {a}); }
  Value copySign(Value a, Value sign) { return apply(Operation::FCopySign, {a, sign}); }
  Value canonicalize(Value a) { return apply(Operation::FCanonicalize, {a}); }
  Value sqrt(Value a) { return apply(Operation::FSqrt, {a}); }
  Value floor(Value a) { return apply(Operation::FFloor, {a}); }
  Value ceil(Value a) { return apply(Operation::FCeil, {a}); }
  Value roundTowardZero(Value a) { return apply(Operation::FTrunc, {a}); }
  Value roundToEven(Value a) { return apply(Operation::FRint, {a}); }
  Value roundHalfAway(Value a) { return apply(Operation::FRound, {a}); }
  // The first two ignore a NaN, and the others give it.
  Value minNum(Value a, Value b) { return apply(Operation::FMinNum, {a, b}); }
  Value maxNum(Value a, Value b) { return apply(Operation::FMaxNum, {a, b}); }
  Value minimum(Value a, Value b) { return apply(Operation::FMinimum, {a, b}); }
  Value maximum(Value a, Value b) { return apply(Operation::FMaximum, {a, b}); }
  Value ldexp(Value a, Value exponent) { return apply(Operation::FLdexp, {a, exponent}); }
  // The fraction, and the exponent as i32.
  Pair frexp(Value a) {
    return applyPair(Operation::FFrexp, {a}, {}, Type::vector(typeOf(a).count(), Type::i32()));
  }
  Value exp2(Value a) { return apply(Operation::FExp2, {a}); }
  Value exp(Value a) { return apply(Operation::FExp, {a}); }
  Value exp10(Value a) { return apply(Operation::FExp10, {a}); }
  Value log2(Value a) { return apply(Operation::FLog2, {a}); }
  Value log(Value a) { return apply(Operation::FLog, {a}); }
  Value log10(Value a) { return apply(Operation::FLog10, {a}); }
  Value pow(Value a, Value b) { return apply(Operation::FPow, {a, b}); }
  Value sin(Value a) { return apply(Operation::FSin, {a}); }
  Value cos(Value a) { return apply(Operation::FCos, {a}); }

  // ---- Comparisons

  Value icmp(IntPredicate predicate, Value a, Value b);
  Value fcmp(FloatPredicate predicate, Value a, Value b);
  // `classes` has the bits of llvm.is.fpclass.
  Value isFloatClass(Value a, uint32_t classes) {
    return apply(Operation::IsFpClass, {a}, {classes});
  }
  Value select(Value condition, Value ifTrue, Value ifFalse) {
    return apply(Operation::Select, {condition, ifTrue, ifFalse});
  }
  // Some value, but the same at each use, where `a` is undefined.
  Value freeze(Value a) { return apply(Operation::Freeze, {a}); }

  // ---- Conversions

  Value bitcast(Value a, Type to) { return apply(Operation::Bitcast, {a}, {}, to); }
  Value trunc(Value a, Type to) { return apply(Operation::Trunc, {a}, {}, to); }
  Value zext(Value a, Type to) { return apply(Operation::ZExt, {a}, {}, to); }
  Value sext(Value a, Type to) { return apply(Operation::SExt, {a}, {}, to); }
  Value fpext(Value a, Type to) { return apply(Operation::FPExt, {a}, {}, to); }
  Value fptrunc(Value a, Type to) { return apply(Operation::FPTrunc, {a}, {}, to); }
  Value fptosi(Value a, Type to) { return apply(Operation::FPToSI, {a}, {}, to); }
  Value fptoui(Value a, Type to) { return apply(Operation::FPToUI, {a}, {}, to); }
  Value fptosiSat(Value a, Type to) { return apply(Operation::FPToSISat, {a}, {}, to); }
  Value fptouiSat(Value a, Type to) { return apply(Operation::FPToUISat, {a}, {}, to); }
  Value sitofp(Value a, Type to) { return apply(Operation::SIToFP, {a}, {}, to); }
  Value uitofp(Value a, Type to) { return apply(Operation::UIToFP, {a}, {}, to); }
  Value ptrToInt(Value a, Type to) { return apply(Operation::PtrToInt, {a}, {}, to); }
  Value intToPtr(Value a, Type to) { return apply(Operation::IntToPtr, {a}, {}, to); }
  Value addressSpaceCast(Value a, Type to) { return apply(Operation::AddrSpaceCast, {a}, {}, to); }

  // ---- Vectors

  Value vector(absl::Span<const Value> elements);
  Value extract(Value vector, Value index);
  Value extract(Value vector, uint32_t index);
  Value insert(Value vector, Value element, Value index);
  // An index counts through the elements of `a`, and then those of `b`.
  Value shuffle(Value a, Value b, absl::Span<const uint32_t> indices);

  // ---- Memory

  // Each gives a pointer to new memory: for the workgroup, for the lane, or in the binary.
  Value sharedMemory(uint32_t bytes, uint32_t align = 16);
  Value privateMemory(uint32_t bytes, uint32_t align = 4);
  Value constantTable(absl::Span<const uint8_t> bytes, uint32_t align = 16);
  // Shared memory past all other, whose size the dispatch gives.
  Value dynamicSharedMemory(uint32_t align = 16);

  // The address of element `index`, which is unsigned and lies within the array.
  Value element(Value array, Value index, uint32_t stride);
  // `bytes` is as wide as the pointer.
  Value ptrAdd(Value pointer, Value bytes) { return apply(Operation::PtrAdd, {pointer, bytes}); }
  Value isShared(Value flat) { return apply(Operation::IsShared, {flat}); }
  Value isPrivate(Value flat) { return apply(Operation::IsPrivate, {flat}); }

  Value load(Type type, Value pointer, const Access& access = {});
  void store(Value value, Value pointer, const Access& access = {});
  // Both give the old value.
  Value atomic(AtomicOp op, Value pointer, Value value, const Access& access = {});
  Value compareExchange(Value pointer, Value expected, Value value, const Access& access = {});
  // The ranges may overlap. An `align` of zero means one byte.
  void copyMemory(Value to, Value from, Value bytes, const Access& access = {});
  void fillMemory(Value to, Value byte, Value bytes, const Access& access = {});
  void fence(Ordering ordering, Scope scope);
  // Waits for the workgroup, whose lanes then see each other's writes.
  void barrier();
  // Waits for the workgroup, and orders no memory access.
  void executionBarrier();

  // ---- Buffers. Out of range, a load gives zeros and a store does nothing.

  // A read-only load without an index is scalar where it can be; its descriptor needs stride zero.
  Value bufferLoad(Type type, const BufferAddress& address, const Access& access = {});
  void bufferStore(Value value, const BufferAddress& address, const Access& access = {});
  // A load gives four channels of 32 bits, and fetches those that are used. A store takes one to
  // four. The same goes for images.
  Value bufferLoadFormat(const BufferAddress& address, BufferFormat format = {},
                         const Access& access = {});
  void bufferStoreFormat(Value channels, const BufferAddress& address, BufferFormat format = {},
                         const Access& access = {});
  // Of 32 or 64 bits.
  Value bufferAtomic(AtomicOp op, const BufferAddress& address, Value value,
                     const Access& access = {});
  Value bufferCompareExchange(const BufferAddress& address, Value expected, Value value,
                              const Access& access = {});

  // ---- Images. Nothing may write what a sampler reads while the shader runs.

  Value imageLoad(const ImageAddress& address, const Access& access = {});
  void imageStore(Value channels, const ImageAddress& address, const Access& access = {});
  Value imageAtomic(AtomicOp op, const ImageAddress& address, Value value,
                    const Access& access = {});
  Value imageCompareExchange(const ImageAddress& address, Value expected, Value value,
                             const Access& access = {});
  // Width, height, and depth or layers at the level, then the number of levels.
  Value imageSize(const ImageAddress& address);
  // With a comparison it gives one channel.
  Value imageSample(const ImageAddress& address, const Sampling& sampling);
  // One channel of the four texels that a linear filter would blend.
  Value imageGather(const ImageAddress& address, const Sampling& sampling, uint32_t channel);
  // The level that a sample would read, and the same before it is clamped.
  Value imageLevel(const ImageAddress& address, Value sampler);
  // The coordinates for ImageDim::Cube, from three f32 and, for an array, an f32 layer.
  Value cubeCoordinates(Value direction, Value layer = {});

  // ---- Variables

  // Without a first value, it is undefined until it is written.
  Variable variable(Type type);
  Variable variable(Value first);
  Value read(Variable variable);
  void write(Variable variable, Value value);

  // ---- Structured control flow. A condition is an i1, and may differ between lanes.

  void beginIf(Value condition);
  void beginElse();
  void endIf();
  // A loop repeats until a break. Each of these acts on the innermost.
  void beginLoop();
  void breakLoop();
  void breakIf(Value condition);
  void continueLoop();
  void endLoop();
  // Ends the wave with an error.
  void trap();

  // ---- Any other control flow

  Label newLabel();
  // The label of the block that is being written.
  Label currentLabel();
  // Starts the label's block. The current one falls through to it, unless it has ended.
  void place(Label label);
  void branch(Label target);
  void branchIf(Value condition, Label ifTrue, Label ifFalse);
  // Phis come right after place(). Each needs a value for every block that leads there.
  Value phi(Type type);
  void addIncoming(Value phi, Value value, Label from);

  // ---- Single instructions, as the llvm.amdgcn intrinsics define them. They take no vectors.

  Value rcp(Value a) { return apply(Operation::Rcp, {a}); }
  Value rsq(Value a) { return apply(Operation::Rsq, {a}); }
  Value hardwareSqrt(Value a) { return apply(Operation::SqrtHw, {a}); }
  Value hardwareExp2(Value a) { return apply(Operation::Exp2Hw, {a}); }
  Value hardwareLog2(Value a) { return apply(Operation::Log2Hw, {a}); }
  Value hardwareSin(Value turns) { return apply(Operation::SinHw, {turns}); }
  Value hardwareCos(Value turns) { return apply(Operation::CosHw, {turns}); }
  Value fract(Value a) { return apply(Operation::Fract, {a}); }
  Value fmed3(Value a, Value b, Value c) { return apply(Operation::FMed3, {a, b, c}); }
  Value fmulLegacy(Value a, Value b) { return apply(Operation::FMulLegacy, {a, b}); }
  Pair divScale(Value numerator, Value denominator, uint32_t scalesNumerator) {
    return applyPair(Operation::DivScale, {numerator, denominator}, {scalesNumerator});
  }
  Value divFmas(Value a, Value b, Value c, Value scales) {
    return apply(Operation::DivFmas, {a, b, c, scales});
  }
  Value divFixup(Value quotient, Value denominator, Value numerator) {
    return apply(Operation::DivFixup, {quotient, denominator, numerator});
  }
  Value trigPreop(Value a, Value segment) { return apply(Operation::TrigPreop, {a, segment}); }
  Value cubeId(Value x, Value y, Value z) { return apply(Operation::CubeId, {x, y, z}); }
  Value cubeSc(Value x, Value y, Value z) { return apply(Operation::CubeSc, {x, y, z}); }
  Value cubeTc(Value x, Value y, Value z) { return apply(Operation::CubeTc, {x, y, z}); }
  Value cubeMa(Value x, Value y, Value z) { return apply(Operation::CubeMa, {x, y, z}); }
  Value packHalvesRtz(Value low, Value high) { return apply(Operation::PackRtz, {low, high}); }
  Value packSnorm(Value low, Value high) { return apply(Operation::PackSnorm, {low, high}); }
  Value packUnorm(Value low, Value high) { return apply(Operation::PackUnorm, {low, high}); }
  Value packSint(Value low, Value high) { return apply(Operation::PackSint, {low, high}); }
  Value packUint(Value low, Value high) { return apply(Operation::PackUint, {low, high}); }
  Value ubfe(Value a, Value offset, Value width) {
    return apply(Operation::Ubfe, {a, offset, width});
  }
  Value sbfe(Value a, Value offset, Value width) {
    return apply(Operation::Sbfe, {a, offset, width});
  }
  Value findSignBit(Value a) { return apply(Operation::FindSignBit, {a}); }
  Value mulU24(Value a, Value b) { return apply(Operation::MulU24, {a, b}); }
  Value mulI24(Value a, Value b) { return apply(Operation::MulI24, {a, b}); }
  Value mulHighU24(Value a, Value b) { return apply(Operation::MulHiU24, {a, b}); }
  Value mulHighI24(Value a, Value b) { return apply(Operation::MulHiI24, {a, b}); }
  Value alignByte(Value high, Value low, Value bytes) {
    return apply(Operation::AlignByte, {high, low, bytes});
  }
  Value permuteBytes(Value high, Value low, Value selectors) {
    return apply(Operation::Perm, {high, low, selectors});
  }
  Value lerpBytes(Value a, Value b, Value rounding) {
    return apply(Operation::Lerp, {a, b, rounding});
  }
  Value sadU8(Value a, Value b, Value sum) { return apply(Operation::SadU8, {a, b, sum}); }
  Value sadHiU8(Value a, Value b, Value sum) { return apply(Operation::SadHiU8, {a, b, sum}); }
  Value sadU16(Value a, Value b, Value sum) { return apply(Operation::SadU16, {a, b, sum}); }
  Value msadU8(Value a, Value b, Value sum) { return apply(Operation::MsadU8, {a, b, sum}); }
  // `window` has 64 bits, and so has `sums`, but in the last, where it is four i32.
  Value qsadPkU16U8(Value window, Value b, Value sums) {
    return apply(Operation::QsadPk, {window, b, sums});
  }
  Value mqsadPkU16U8(Value window, Value b, Value sums) {
    return apply(Operation::MqsadPk, {window, b, sums});
  }
  Value mqsadU32U8(Value window, Value b, Value sums) {
    return apply(Operation::MqsadU32, {window, b, sums});
  }

  // ---- Across lanes, likewise

  Value ballot(Value condition, Type mask) {
    return apply(Operation::Ballot, {condition}, {}, mask);
  }
  Value readFirstLane(Value a) { return apply(Operation::ReadFirstLane, {a}); }
  Value readLane(Value a, Value lane) { return apply(Operation::ReadLane, {a, lane}); }
  Value writeLane(Value a, Value lane, Value others) {
    return apply(Operation::WriteLane, {a, lane, others});
  }
  Value mbcntLo(Value mask, Value sum) { return apply(Operation::MbcntLo, {mask, sum}); }
  Value mbcntHi(Value mask, Value sum) { return apply(Operation::MbcntHi, {mask, sum}); }
  Value updateDpp(Value old, Value a, uint32_t control, uint32_t rowMask, uint32_t bankMask,
                  uint32_t boundControl) {
    return apply(Operation::UpdateDpp, {old, a}, {control, rowMask, bankMask, boundControl});
  }
  Value swizzle(Value a, uint32_t pattern) { return apply(Operation::Swizzle, {a}, {pattern}); }
  Value permute(Value address, Value a) { return apply(Operation::Permute, {address, a}); }
  Value bpermute(Value address, Value a) { return apply(Operation::BPermute, {address, a}); }
  Value permlane16(Value old, Value a, Value low, Value high, uint32_t fetchInactive,
                   uint32_t boundControl) {
    return apply(Operation::Permlane16, {old, a, low, high}, {fetchInactive, boundControl});
  }
  Value permlaneX16(Value old, Value a, Value low, Value high, uint32_t fetchInactive,
                    uint32_t boundControl) {
    return apply(Operation::PermlaneX16, {old, a, low, high}, {fetchInactive, boundControl});
  }
  Value setInactive(Value a, Value inactive) {
    return apply(Operation::SetInactive, {a, inactive});
  }
  Value wholeWave(Value a) { return apply(Operation::WholeWave, {a}); }

  // ---- Across the lanes that run it, on every chip

  // `cluster` is a power of two, or zero for the wave. Floats are combined in any order.
  Value reduce(ReduceOp op, Value a, uint32_t cluster = 0) {
    return apply(Operation::Reduce, {a}, {static_cast<uint32_t>(op), cluster});
  }
  Value inclusiveScan(ReduceOp op, Value a) {
    return apply(Operation::InclusiveScan, {a}, {static_cast<uint32_t>(op)});
  }
  Value exclusiveScan(ReduceOp op, Value a) {
    return apply(Operation::ExclusiveScan, {a}, {static_cast<uint32_t>(op)});
  }
  // These give some value where the lane that they read does not run them.
  Value shuffleLanes(Value a, Value lane) { return apply(Operation::Shuffle, {a, lane}); }
  Value shuffleLanesXor(Value a, Value mask) { return apply(Operation::ShuffleXor, {a, mask}); }
  // Bits 2n and 2n + 1 of `pattern` say which lane of its quad lane n reads.
  Value quadPermute(Value a, uint32_t pattern) {
    return apply(Operation::QuadPermute, {a}, {pattern});
  }

  // ---- Pixels. Helper lanes fill quads up where they are needed, and write no memory.

  Value derivativeX(Value a, bool isFine = false);
  Value derivativeY(Value a, bool isFine = false);
  // `a`, computed in helper lanes too: for derivatives that you take with swizzle() or updateDpp().
  Value wholeQuad(Value a) { return apply(Operation::WholeQuad, {a}); }
  Value isHelper();
  // Both discard the pixel. A killed lane stops, and a demoted one goes on as a helper.
  void killIf(Value condition);
  void demoteIf(Value condition);

  // ---- Graphics

  // Sets 32-bit channels of a position, a parameter, a colour or depth; a default Value leaves one
  // as it is. The compiler exports them at the end, as CompileOptions asks.
  void output(ExportTarget target, const std::array<Value, 4>& channels);

  // One f32 channel of an attribute, at two barycentrics from pixelInput(), or of the first vertex.
  Value interpolate(Value barycentrics, uint32_t attribute, uint32_t channel);
  Value flatAttribute(uint32_t attribute, uint32_t channel);
  // The steps themselves. `mask` is primitiveMask(), or an argument that holds it.
  Value interpMov(uint32_t vertex, uint32_t channel, uint32_t attribute, Value mask) {
    return apply(Operation::InterpMov, {mask}, {vertex, channel, attribute});
  }
  Value interpP1(Value i, uint32_t channel, uint32_t attribute, Value mask) {
    return apply(Operation::InterpP1, {i, mask}, {channel, attribute});
  }
  Value interpP2(Value p1, Value j, uint32_t channel, uint32_t attribute, Value mask) {
    return apply(Operation::InterpP2, {p1, j, mask}, {channel, attribute});
  }
  Value interpP1F16(Value i, uint32_t channel, uint32_t attribute, uint32_t high, Value mask) {
    return apply(Operation::InterpP1F16, {i, mask}, {channel, attribute, high});
  }
  Value interpP2F16(Value p1, Value j, uint32_t channel, uint32_t attribute, uint32_t high,
                    Value mask) {
    return apply(Operation::InterpP2F16, {p1, j, mask}, {channel, attribute, high});
  }

  // The instruction itself, in place of output(). A channel has 32 bits, or is a default Value to
  // leave it out.
  void exportTo(ExportTarget target, const std::array<Value, 4>& channels, ExportFlags flags = {});
  // Each value holds two channels of 16 bits.
  void exportPacked(ExportTarget target, const std::array<Value, 2>& pairs, ExportFlags flags = {});

 private:
  using Values = absl::Span<const Value>;
  using Immediates = absl::Span<const uint32_t>;

  Pair applyPair(Operation operation, Values values, Immediates immediates = {}, Type type = {});
  Value apply(Operation operation, Values values, Immediates immediates = {}, Type type = {}) {
    return applyPair(operation, values, immediates, type).first;
  }

  api::ShaderState* state_;
};

}  // namespace gcnc
