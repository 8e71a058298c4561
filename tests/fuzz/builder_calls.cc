// Reads an input as a list of the builder's calls, kCallBytes each. Most operands get the type that
// the call needs, so that shaders reach the passes; a few are anything at all.
#include <algorithm>
#include <functional>
#include <tuple>

#include "gcnc/api/gcnc.h"
#include "gcnc/tests/fuzz/choices.h"
#include "gcnc/tests/fuzz/targets.h"

namespace gcnc::fuzz {
namespace {

using B = Builder;

constexpr size_t kCallBytes = 16;
constexpr size_t kMostCalls = 96;

constexpr Type kWord = Type::i32();
constexpr Type kPointers[] = {
    Type::pointer(AddressSpace::Global),   Type::pointer(AddressSpace::Local),
    Type::pointer(AddressSpace::Private),  Type::pointer(AddressSpace::Flat),
    Type::pointer(AddressSpace::Constant), Type::pointer(AddressSpace::Constant32)};

template <typename T>
struct Make {};

class Script {
 public:
  explicit Script(Stage stage) : shader(stage), stage_(stage) {}

  // False if the call was a misuse, which spoils the shader.
  bool run(std::string_view call);
  void finish();

  Shader shader;

 private:
  struct Construct {
    bool isLoop;
    size_t values;  // how many are known outside it
  };
  struct Target {
    Label label;
    std::vector<Label> sources;
    std::vector<Value> phis;
    bool isPlaced = false;
  };

  // The letters of ir/ops.def, and: E any type, p a pointer, y a byte, 2 two words.
  Type typeFor(char letter);
  Type anyType();
  Value valueOf(Type type);
  Value fresh(Type type);
  Value maybe(Type type) { return in_.oneIn(3) ? valueOf(type) : Value(); }
  Value keep(Value value);
  void forget(size_t count);

  char nextLetter() { return *letters_++; }
  Value make(Make<Value>) { return valueOf(typeFor(nextLetter())); }
  Type make(Make<Type>) { return typeFor(nextLetter()); }
  bool make(Make<bool>) { return in_.oneIn(2); }
  int make(Make<int>) { return in_.oneIn(2) ? static_cast<int>(in_.number()) : -1; }
  uint32_t make(Make<uint32_t>) { return in_.number(); }
  uint64_t make(Make<uint64_t>) { return in_.number(); }
  int64_t make(Make<int64_t>) { return static_cast<int64_t>(-in_.number()); }
  double make(Make<double>) { return static_cast<double>(in_.number()) / -2; }
  IntPredicate make(Make<IntPredicate>) { return in_.upTo(IntPredicate::Sle); }
  FloatPredicate make(Make<FloatPredicate>) { return in_.upTo(FloatPredicate::True); }
  AtomicOp make(Make<AtomicOp>) { return in_.upTo(AtomicOp::FMinimum); }
  ReduceOp make(Make<ReduceOp>) { return in_.upTo(ReduceOp::FMax); }
  Ordering make(Make<Ordering>) { return in_.upTo(Ordering::Sequential); }
  Scope make(Make<Scope>) { return in_.upTo(Scope::System); }
  PixelInput make(Make<PixelInput>) { return in_.upTo(PixelInput::FixedPointPosition); }
  ExportFlags make(Make<ExportFlags>) { return {in_.oneIn(2), in_.oneIn(2)}; }
  ExportTarget make(Make<ExportTarget>) { return {in_.below(stage_ == Stage::Pixel ? 13 : 66)}; }
  BufferFormat make(Make<BufferFormat>) {
    return {in_.upTo(DataFormat::X32Y32Z32W32), in_.upTo(NumberFormat::Float)};
  }
  template <size_t kCount>
  std::array<Value, kCount> make(Make<std::array<Value, kCount>>) {
    std::array<Value, kCount> channels;
    for (Value& channel : channels) channel = in_.oneIn(4) ? Value() : valueOf(kWord);
    return channels;
  }
  FloatFlags make(Make<FloatFlags>);
  Access make(Make<Access>);
  BufferAddress make(Make<BufferAddress>);
  ImageAddress make(Make<ImageAddress>);
  Sampling make(Make<Sampling>);

  // Calls one of `methods`, with a letter for each parameter that is a Value or a Type.
  template <typename Result, typename... Parameters>
  void call(const char* letters, std::initializer_list<Result (B::*)(Parameters...)> methods) {
    const auto method = in_.among(methods);
    letters_ = letters;
    const std::tuple arguments{&b_, make(Make<std::decay_t<Parameters>>())...};
    if constexpr (std::is_void_v<Result>) {
      std::apply(method, arguments);
    } else if constexpr (std::is_same_v<Result, Value>) {
      keep(std::apply(method, arguments));
    } else {
      const auto [first, second] = std::apply(method, arguments);
      keep(first);
      keep(second);
    }
  }

  void callIntegers();
  void callFloats();
  void callConversions();
  void callInputs();
  void callMemory();
  void callResources();
  void callLanes();
  void callGraphics();
  void callStructure();
  void callLabels();
  void endConstruct();
  Target& anyTarget() { return targets_[in_.below(targets_.size())]; }
  void leaveFor(Target& target);
  void place(Target& target);

  Builder b_{shader};
  Stage stage_;
  Choices in_{{}};
  const char* letters_ = nullptr;
  Type chosen_;  // what T and F stand for in this call
  ImageDim dim_{};
  std::vector<Value> values_;  // those that are known here
  std::vector<Value> unused_;
  std::vector<Variable> variables_;
  std::vector<Construct> constructs_;
  std::array<Target, 6> targets_;
  size_t valuesBeforeLabels_ = SIZE_MAX;
  Value stray_;  // one that is not known here
};

Type Script::anyType() {
  constexpr unsigned kBits[] = {32, 32, 32, 64, 64, 16, 16, 8, 1, 128};
  constexpr unsigned kCounts[] = {2, 2, 3, 4, 4, 5, 8, 16, 33};
  const uint8_t kind = in_.byte();
  const Type element = kind % 16 < 10   ? Type::scalar(kBits[kind % 16])
                       : kind % 16 < 13 ? Type::scalar(kind % 16 == 10 ? in_.number() : in_.byte())
                                        : in_.among(kPointers);
  return kind < 176 ? element : Type::vector(in_.among(kCounts), element);
}

Type Script::typeFor(char letter) {
  switch (letter) {
    case 'T':
      if (!chosen_.isValid())
        chosen_ = in_.oneIn(2) || values_.empty() ? anyType() : b_.typeOf(values_.back());
      return chosen_;
    case 'F':
      if (!chosen_.isValid())
        chosen_ =
            Type::vector(in_.oneIn(4) ? 2 + in_.below(3) : 1, Type::scalar(16 << in_.below(3)));
      return chosen_;
    case 'U': return Type::vector(chosen_.count(), anyType().element());
    case 'G': return Type::vector(chosen_.count(), Type::scalar(16 << in_.below(3)));
    case 'B': return Type::vector(chosen_.count(), Type::i1());
    case 'P': return chosen_ = in_.among(kPointers);
    case 'I': return Type::scalar(chosen_.bits());
    case 'V': return Type::vector(1 + in_.below(4), kWord);
    case 'b': return Type::i1();
    case 'y': return Type::i8();
    case 'w': return kWord;
    case 'd': return Type::i64();
    case 'q': return Type::vector(4, kWord);
    case 'o': return Type::vector(8, kWord);
    case 'p': return in_.among(kPointers);
    case '2': return Type::vector(2, kWord);
    default: return anyType();
  }
}

// A constant, or what the optimiser cannot see through: for the wave, or for each lane.
Value Script::fresh(Type type) {
  const uint8_t kind = in_.byte();
  if (kind % 4 == 3) return kind > 240 ? b_.undefined(type) : b_.constant(type, in_.number());
  const Value base = b_.constant(Type::pointer(AddressSpace::Constant), kind);
  const Value address = kind % 4 == 2 ? base : b_.element(base, b_.laneId(), 4);
  if (type == Type::i1()) return b_.icmp(IntPredicate::Eq, b_.load(kWord, address), b_.i32(0));
  return b_.load(type, address);
}

Value Script::valueOf(Type type) {
  const uint8_t choice = in_.byte();
  if (choice >= 253) return choice == 255 || values_.empty() ? stray_ : in_.among(values_);
  unsigned skipped = choice % 5;
  for (size_t index = values_.size(); index-- > 0 && choice % 5 != 4;) {
    if (b_.typeOf(values_[index]) == type && skipped-- == 0) {
      std::erase(unused_, values_[index]);
      return values_[index];
    }
  }
  return values_.emplace_back(fresh(type));
}

Value Script::keep(Value value) {
  unused_.push_back(value);
  return values_.emplace_back(value);
}

// Stores what nothing has used, so that it is compiled.
void Script::forget(size_t count) {
  for (; values_.size() > count; values_.pop_back()) {
    stray_ = values_.back();
    if (std::erase(unused_, stray_) != 0)
      b_.store(stray_, b_.constant(kPointers[0], 0), {.isVolatile = true});
  }
}

FloatFlags Script::make(Make<FloatFlags>) {
  const uint8_t bits = in_.byte();
  const auto bit = [&](int index) { return (bits >> index & 1) != 0; };
  return {bit(0), bit(1), bit(2), bit(3), bit(4), bit(5), bit(6), bit(7)};
}

Access Script::make(Make<Access>) {
  const uint8_t bits = in_.byte();
  Access access{
      .isVolatile = bits % 8 == 1, .isNonTemporal = bits % 8 == 2, .isReadOnly = bits % 8 == 3};
  if ((bits & 8) != 0) access.align = in_.number();
  if (bits >= 192) {
    access.ordering = make(Make<Ordering>());
    access.scope = make(Make<Scope>());
  }
  return access;
}

BufferAddress Script::make(Make<BufferAddress>) {
  return {valueOf(typeFor('q')), maybe(kWord), maybe(kWord), maybe(kWord), in_.oneIn(2)};
}

ImageAddress Script::make(Make<ImageAddress>) {
  constexpr unsigned kCoordinates[] = {1, 2, 3, 3, 2, 3, 3, 4};
  dim_ = in_.upTo(ImageDim::D2MsaaArray);
  return {valueOf(typeFor('o')), dim_,
          valueOf(Type::vector(kCoordinates[static_cast<size_t>(dim_) % 8], kWord)), maybe(kWord),
          in_.oneIn(2)};
}

Sampling Script::make(Make<Sampling>) {
  constexpr unsigned kGradients[] = {1, 2, 3, 2, 1, 2, 2, 2};
  const uint8_t bits = in_.byte();
  const auto part = [&](int bit, Type type) {
    return (bits >> bit & 1) != 0 ? valueOf(type) : Value();
  };
  const Type gradients = Type::vector(kGradients[static_cast<size_t>(dim_) % 8], kWord);
  return {valueOf(typeFor('q')), part(0, kWord), part(1, gradients), part(1, gradients),
          part(2, kWord),        part(3, kWord), part(4, kWord),     bits >= 224};
}

void Script::callIntegers() {
  switch (in_.below(14)) {
    case 0:
      return call("T", {&B::abs, &B::ctlz, &B::cttz, &B::ctpop, &B::bswap, &B::bitReverse,
                        &B::bitNot, &B::freeze});
    case 1: return call("TU", {&B::shl, &B::lshr, &B::ashr});
    case 2: return call("TTT", {&B::fshl, &B::fshr});
    case 3:
      return call("TT", {&B::uaddOverflow, &B::usubOverflow, &B::saddOverflow, &B::ssubOverflow,
                         &B::umulOverflow, &B::smulOverflow});
    case 4: return call("TTB", {&B::addWithCarry, &B::subWithBorrow});
    case 5: return call("TT", {&B::icmp});
    case 6: return call(in_.oneIn(2) ? "bTT" : (typeFor('T'), "BTT"), {&B::select});
    case 7: return call("Tww", {&B::ubfe, &B::sbfe});
    case 8:
      return call("ww", {&B::mulU24, &B::mulI24, &B::mulHighU24, &B::mulHighI24, &B::packSint,
                         &B::packUint, &B::mbcntLo, &B::mbcntHi});
    case 9:
      return call("www", {&B::alignByte, &B::permuteBytes, &B::lerpBytes, &B::sadU8, &B::sadHiU8,
                          &B::sadU16, &B::msadU8});
    case 10:
      return call(in_.oneIn(3) ? "dwq" : "dwd",
                  {&B::qsadPkU16U8, &B::mqsadPkU16U8, &B::mqsadU32U8});
    default:
      return call("TT", {&B::add,     &B::sub,     &B::mul,     &B::umulHigh, &B::smulHigh,
                         &B::udiv,    &B::sdiv,    &B::urem,    &B::srem,     &B::bitAnd,
                         &B::bitOr,   &B::bitXor,  &B::shl,     &B::lshr,     &B::ashr,
                         &B::smin,    &B::smax,    &B::umin,    &B::umax,     &B::uaddSat,
                         &B::usubSat, &B::saddSat, &B::ssubSat, &B::ushlSat,  &B::sshlSat});
  }
}

void Script::callFloats() {
  switch (in_.below(16)) {
    case 0: return call("", {&B::setFloatFlags});
    case 1:
      return call("F", {&B::fneg, &B::fabs, &B::canonicalize, &B::sqrt, &B::floor, &B::ceil,
                        &B::roundTowardZero, &B::roundToEven, &B::roundHalfAway});
    case 2:
      return call("F",
                  {&B::exp2, &B::exp, &B::exp10, &B::log2, &B::log, &B::log10, &B::sin, &B::cos});
    case 3:
      return call("F", {&B::rcp, &B::rsq, &B::hardwareSqrt, &B::hardwareExp2, &B::hardwareLog2,
                        &B::hardwareSin, &B::hardwareCos, &B::fract, &B::findSignBit});
    case 4:
      return call("FFF", {&B::fma, &B::fmulAdd, &B::fmed3, &B::divFixup, &B::cubeId, &B::cubeSc,
                          &B::cubeTc, &B::cubeMa});
    case 5: return call("FU", {&B::ldexp, &B::trigPreop});
    case 6: return call("F", {&B::frexp});
    case 7: return call("FF", {&B::fcmp});
    case 8: return call("F", {&B::isFloatClass});
    case 9: return call("FF", {&B::divScale});
    case 10: return call("FFFb", {&B::divFmas});
    case 11: return call("ww", {&B::fmulLegacy, &B::packHalvesRtz, &B::packSnorm, &B::packUnorm});
    case 12: return call("F", {&B::floatConstant});
    default:
      return call("FF", {&B::fadd, &B::fsub, &B::fmul, &B::fdiv, &B::frem, &B::copySign, &B::minNum,
                         &B::maxNum, &B::minimum, &B::maximum, &B::pow});
  }
}

void Script::callConversions() {
  switch (in_.below(12)) {
    case 0: return call(in_.oneIn(2) ? "TI" : "TE", {&B::bitcast});
    case 1: return call("FG", {&B::fpext, &B::fptrunc});
    case 2: return call("FU", {&B::fptosi, &B::fptoui, &B::fptosiSat, &B::fptouiSat});
    case 3: return call("TG", {&B::sitofp, &B::uitofp});
    case 4: return call("TU", {&B::ptrToInt, &B::intToPtr, &B::addressSpaceCast});
    case 5: return call("Pp", {&B::addressSpaceCast});
    case 6:
      return call(in_.oneIn(2) ? "Tw" : "TE",
                  {static_cast<Value (B::*)(Value, Value)>(&B::extract)});
    case 7: {
      const Value vector = valueOf(typeFor('T'));
      const Value element = valueOf(chosen_.element());
      keep(b_.insert(vector, element, valueOf(kWord)));
      return;
    }
    case 8: {
      std::vector<Value> elements(in_.below(6));
      for (Value& element : elements) element = valueOf(typeFor('T').element());
      keep(b_.vector(elements));
      return;
    }
    case 9: {
      const std::array sources{valueOf(typeFor('T')), valueOf(chosen_)};
      std::vector<uint32_t> indices(in_.below(6));
      for (uint32_t& index : indices) index = in_.number();
      keep(b_.shuffle(sources[0], sources[1], indices));
      return;
    }
    default: return call("TU", {&B::trunc, &B::zext, &B::sext});
  }
}

void Script::callInputs() {
  switch (in_.below(7)) {
    case 0: return call("E", {&B::kernelArgument});
    case 1: return call("E", {&B::sgprArgument, &B::vgprArgument});
    case 2: return call("", {&B::workitemId, &B::workgroupId});
    case 3:
      return call("",
                  {&B::waveSize, &B::laneId, &B::dispatchPointer, &B::dispatchId, &B::queuePointer,
                   &B::hiddenArgumentPointer, &B::primitiveMask, &B::isHelper});
    case 4: return call("", {&B::pixelInput});
    case 5: return call("T", {&B::constant});
    default: return call("T", {&B::signedConstant});
  }
}

void Script::callMemory() {
  switch (in_.below(16)) {
    case 0: return call("", {&B::sharedMemory, &B::privateMemory});
    case 1: return call("", {&B::dynamicSharedMemory});
    case 2: {
      const std::vector<uint8_t> bytes(in_.byte(), 7);
      keep(b_.constantTable(bytes, in_.number()));
      return;
    }
    case 3: return call("pE", {&B::element});
    case 4: return call("PI", {&B::ptrAdd});
    case 5: return call("p", {&B::isShared, &B::isPrivate});
    case 6: return call("pT", {&B::atomic});
    case 7: return call("pTT", {&B::compareExchange});
    case 8: return call(in_.oneIn(2) ? "ppw" : "ppE", {&B::copyMemory});
    case 9: return call(in_.oneIn(2) ? "pyw" : "pyE", {&B::fillMemory});
    case 10: return call("", {&B::fence});
    case 11: return call("", {&B::barrier, &B::executionBarrier, &B::trap});
    case 12:
    case 13: return call("Tp", {&B::store});
    default: return call("Ep", {&B::load});
  }
}

void Script::callResources() {
  switch (in_.below(15)) {
    case 0: return call("E", {&B::bufferLoad});
    case 1: return call("T", {&B::bufferStore});
    case 2: return call("", {&B::bufferLoadFormat});
    case 3: return call(in_.oneIn(4) ? "T" : "V", {&B::bufferStoreFormat});
    case 4: return call("T", {&B::bufferAtomic});
    case 5: return call("TT", {&B::bufferCompareExchange});
    case 6: return call("", {&B::imageLoad});
    case 7: return call(in_.oneIn(4) ? "T" : "V", {&B::imageStore});
    case 8: return call("T", {&B::imageAtomic});
    case 9: return call("TT", {&B::imageCompareExchange});
    case 10: return call("", {&B::imageSize});
    case 11: return call("", {&B::imageSample});
    case 12: return call("", {&B::imageGather});
    case 13: return call("q", {&B::imageLevel});
    default: return call("Vw", {&B::cubeCoordinates});
  }
}

void Script::callLanes() {
  switch (in_.below(10)) {
    case 0: return call("bE", {&B::ballot});
    case 1: return call("T", {&B::readFirstLane, &B::wholeWave, &B::wholeQuad});
    case 2:
      return call("Tw",
                  {&B::readLane, &B::shuffleLanes, &B::shuffleLanesXor, &B::permute, &B::bpermute});
    case 3: return call("TwT", {&B::writeLane});
    case 4: return call("TT", {&B::updateDpp});
    case 5: return call("T", {&B::swizzle, &B::quadPermute});
    case 6: return call("TTww", {&B::permlane16, &B::permlaneX16});
    case 7: return call("TT", {&B::setInactive});
    case 8: return call("T", {&B::reduce});
    default: return call("T", {&B::inclusiveScan, &B::exclusiveScan});
  }
}

void Script::callGraphics() {
  switch (in_.below(13)) {
    case 0: return call("F", {&B::derivativeX, &B::derivativeY});
    case 1: return call("b", {&B::killIf, &B::demoteIf});
    case 2: return call("2", {&B::interpolate});
    case 3: return call("", {&B::flatAttribute});
    case 4: return call("w", {&B::interpMov});
    case 5: return call("ww", {&B::interpP1});
    case 6: return call("www", {&B::interpP2});
    case 7: return call("ww", {&B::interpP1F16});
    case 8: return call("www", {&B::interpP2F16});
    case 9: return call("", {&B::exportTo});
    case 10: return call("", {&B::exportPacked});
    default: return call("", {&B::output});
  }
}

void Script::endConstruct() {
  forget(constructs_.back().values);
  constructs_.back().isLoop ? b_.endLoop() : b_.endIf();
  constructs_.pop_back();
}

void Script::callStructure() {
  const uint8_t kind = in_.below(12);
  if (kind < 2) {
    b_.beginIf(valueOf(Type::i1()));
    constructs_.push_back({false, values_.size()});
  } else if (kind == 2) {
    b_.beginLoop();
    constructs_.push_back({true, values_.size()});
    if (!in_.oneIn(4)) b_.breakIf(valueOf(Type::i1()));
  } else if (kind == 3 && !constructs_.empty()) {
    forget(constructs_.back().values);
    b_.beginElse();
  } else if (kind < 6 && !constructs_.empty()) {
    endConstruct();
  } else if (kind == 6) {
    in_.oneIn(2) ? call("b", {&B::breakIf}) : call("", {&B::breakLoop, &B::continueLoop});
  } else if (kind == 7) {
    std::vector<Result> results;
    for (int count = in_.below(3); count > 0; --count)
      results.push_back({valueOf(typeFor('E')), in_.upTo(Bank::Vcc), make(Make<int>())});
    b_.ret(results);
  } else if (kind == 8 || variables_.empty()) {
    const Type type = typeFor('T');
    variables_.push_back(in_.oneIn(4) ? b_.variable(type) : b_.variable(valueOf(type)));
  } else {
    const Variable variable = in_.among(variables_);
    const Value old = b_.read(variable);
    kind == 9 ? void(keep(old)) : b_.write(variable, valueOf(b_.typeOf(old)));
  }
}

void Script::leaveFor(Target& target) {
  if (!target.label) target.label = b_.newLabel();
  valuesBeforeLabels_ =
      std::min(valuesBeforeLabels_, constructs_.empty() ? values_.size() : constructs_[0].values);
  forget(valuesBeforeLabels_);
  b_.executionBarrier();  // opens a block if the last one has ended
  if (std::ranges::count(target.sources, b_.currentLabel()) == 0)
    target.sources.push_back(b_.currentLabel());
}

void Script::place(Target& target) {
  leaveFor(target);
  b_.place(target.label);
  target.isPlaced = true;
  if (in_.oneIn(2)) target.phis.push_back(keep(b_.phi(anyType())));
}

void Script::callLabels() {
  Target& first = anyTarget();
  if (!first.isPlaced && in_.oneIn(2)) return place(first);
  Target& second = anyTarget();
  const Value condition = valueOf(Type::i1());
  leaveFor(first);
  leaveFor(second);
  b_.branchIf(condition, first.label, second.label);
  if (!first.isPlaced) place(first);
}

bool Script::run(std::string_view call) {
  constexpr void (Script::* kGroups[])() = {
      &Script::callIntegers,  &Script::callFloats,   &Script::callConversions,
      &Script::callInputs,    &Script::callMemory,   &Script::callResources,
      &Script::callLanes,     &Script::callGraphics, &Script::callStructure,
      &Script::callStructure, &Script::callIntegers, &Script::callLabels};
  in_ = Choices(call);
  chosen_ = {};
  (this->*in_.among(kGroups))();
  return static_cast<bool>(b_.i32(0));
}

void Script::finish() {
  in_ = Choices({});
  while (!constructs_.empty()) endConstruct();
  for (Target& target : targets_) {
    if (target.label && !target.isPlaced) place(target);
  }
  forget(0);
  for (const Target& target : targets_) {
    for (const Value phi : target.phis) {
      for (size_t index = 0; index < target.sources.size(); ++index) {
        const Type type = b_.typeOf(phi);
        const bool isConstant = !type.isVector() && type.bits() <= 64;
        b_.addIncoming(phi, isConstant ? b_.constant(type, index) : b_.undefined(type),
                       target.sources[index]);
      }
    }
  }
}

}  // namespace

// A misuse must come back as an error. The script then starts again without that call.
absl::Status fuzzBuilder(std::string_view input) {
  Choices choices(input);
  const CompileOptions options = chooseOptions(choices);
  const auto stage = static_cast<Stage>(choices.below(4));
  std::vector<std::string_view> calls;
  for (size_t at = kChoiceBytes; at < input.size() && calls.size() < kMostCalls; at += kCallBytes)
    calls.push_back(input.substr(at, kCallBytes));
  for (Compiler compiler;;) {
    Script script(stage);
    const auto misuse =
        std::ranges::find_if(calls, [&](std::string_view call) { return !script.run(call); });
    script.finish();
    absl::Status status = compiler.compileShader(script.shader, options).status();
    if (misuse == calls.end() || absl::IsInternal(status)) return status;
    if (status.ok()) return absl::InternalError("a misuse was forgotten");
    calls.erase(misuse);
  }
}

}  // namespace gcnc::fuzz
