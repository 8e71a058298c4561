// The graphics intrinsics and calling conventions must mean what they do in LLVM.
#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>

#include "gcnc/tests/graphics/llvm_comparison.h"

namespace gcnc::test {
namespace {

using Cases = std::vector<IrCase>;

// `@.` is short for the prefix of the intrinsics, and `v4` for four floats.
std::string spelled(std::string_view body) {
  return absl::StrReplaceAll(std::string(body), {{"@.", "@llvm.amdgcn."}, {"v4 ", "<4 x float> "}});
}

IrCase givesVector(std::string_view body) { return {spelled(body)}; }
IrCase givesFloat(std::string_view body) { return {spelled(body), "float", 1}; }
IrCase givesNothing(std::string_view body) { return {spelled(body), "void", 0}; }

// The body leaves `type` in %v, which has `bits` bits.
IrCase givesBits(std::string_view body, std::string_view type, unsigned bits) {
  return givesVector(
      fmt::format("{} | %bits = bitcast {} %v to i{} | %wide = zext i{} %bits to i160"
                  "| %all = trunc i160 %wide to i128 | %r = bitcast i128 %all to v4 ",
                  body, type, bits, bits));
}

// ---- Images

struct Dimension {
  std::string_view name;
  unsigned coordinates;
  unsigned gradients;
};

// By ImageDim.
constexpr Dimension kDimensions[] = {{"1d", 1, 1},     {"2d", 2, 2},         {"3d", 3, 3},
                                     {"cube", 3, 2},   {"1darray", 2, 1},    {"2darray", 3, 2},
                                     {"2dmsaa", 3, 0}, {"2darraymsaa", 4, 0}};

std::string firstOf(std::initializer_list<std::string_view> operands, unsigned count) {
  std::string text;
  for (const std::string_view operand : std::span(operands).first(count))
    text += fmt::format("{}, ", operand);
  return text;
}

std::string floatsOf(unsigned count, std::string_view element = "float") {
  return count == 1 ? std::string(element) : fmt::format("<{} x {}>", count, element);
}

// Each call takes the next dimension, mask and cache bits, starting elsewhere for each target.
class ImageCases {
 public:
  ImageCases(WaveTarget target, unsigned start) : target_(target), turn_(start) {}

  void addSampling(std::string_view op, std::string_view lod, unsigned options) {
    const bool compares = (options & 1) != 0;
    const bool hasOffset = (options & 2) != 0;
    const bool gathers = op == "gather4";
    const Dimension& dim = nextDimension(gathers ? "135" : "012345");
    const unsigned mask = gathers ? 1U << turn_ % 4 : compares ? 1 : 1 + turn_ * 7 % 15;
    std::string operands = fmt::format("i32 {}, ", mask);
    if (hasOffset) operands += "i32 %offset, ";
    if (lod.starts_with(".b")) operands += "float %w, ";
    if (compares) operands += "float %z, ";
    if (lod.starts_with(".d")) {
      operands += firstOf({"float %w", "float 0.125", "float %x"}, dim.gradients);
      operands += firstOf({"float 0.0625", "float %z", "float %y"}, dim.gradients);
    }
    operands += dim.name == "cube"
                    ? "float %faceX, float %faceY, float %layer, "
                    : firstOf({"float %x", dim.name == "1darray" ? "float %layer" : "float %y",
                               dim.name == "3d" ? "float %z" : "float %layer"},
                              dim.coordinates);
    if (lod == ".l" || lod.ends_with(".cl")) operands += "float %level, ";
    const unsigned count = gathers ? 4 : std::popcount(mask);
    add(givesBits(
        fmt::format("%faceX = fadd float %x, 1.0 | %faceY = fadd float %y, 1.0"
                    "| %layer = uitofp i32 %j to float | %level = fmul float %w, 2.0"
                    "| %offset = mul i32 %j, 81665 | %v = call {} @.image.{}{}{}{}.{}({}"
                    "<8 x i32> %image, <4 x i32> %sampler, i1 {}, i32 0, i32 {})",
                    floatsOf(count), op, compares ? ".c" : "", lod, hasOffset ? ".o" : "", dim.name,
                    operands, turn_ % 11 == 0 && dim.name == "2d", cacheBits(true)),
        floatsOf(count), 32 * count));
  }

  void addLoadAndStore(bool hasLevel) {
    const Dimension& dim = nextDimension(hasLevel ? "012345" : "01234567");
    const unsigned mask = 1 + turn_ * 7 % 15;
    const unsigned count = std::popcount(mask);
    const std::string rest = fmt::format("i32 {}, {}{}<8 x i32> %image, i32 0", mask,
                                         coordinatesOf(dim), hasLevel ? "i32 %k, " : "");
    const std::string name = fmt::format("{}.{}", hasLevel ? ".mip" : "", dim.name);
    add(givesBits(fmt::format("%v = call {} @.image.load{}({}, i32 {})", floatsOf(count), name,
                              rest, cacheBits(true)),
                  floatsOf(count), 32 * count));
    add(
        givesNothing(fmt::format("%many = zext i32 %lane to i160 | %all = mul i160 %many, -1234567"
                                 "| %spread = trunc i160 %all to i{0}"
                                 "| %data = bitcast i{0} %spread to {1} | call void "
                                 "@.image.store{2}({1} %data, {3}, i32 {4})",
                                 32 * count, floatsOf(count), name, rest, cacheBits(false))));
  }

  void addAtomic(std::string_view op, unsigned bits, bool isUsed) {
    const Dimension& dim = nextDimension("01234567");
    const std::string body = fmt::format(
        "%product = mul i32 %lane, 123456789 | %wide64 = sext i32 %product to i96"
        "| %data = trunc i96 %wide64 to i{0} | %old = call i{0} @.image.atomic.swap.{2}(i{0} 5, {3}"
        "<8 x i32> %image, i32 0, i32 0) | %v = call i{0} @.image.atomic.{1}.{2}(i{0} %data, {4}{3}"
        "<8 x i32> %image, i32 0, i32 {5})",
        bits, op, dim.name, coordinatesOf(dim), op == "cmpswap" ? fmt::format("i{} 5, ", bits) : "",
        turn_ & 2);
    add(isUsed ? givesBits(body, fmt::format("i{}", bits), bits) : givesNothing(body));
    cases.back().format = {bits == 32 ? DataFormat::X32 : DataFormat::X32Y32, NumberFormat::Uint};
  }

  void addHalves(unsigned mask) {
    const unsigned count = std::popcount(mask);
    const std::string type = floatsOf(count, "half");
    const std::string sampled = "float %x, float %y, <8 x i32> %image, <4 x i32> %sampler, i1 0";
    dim_ = ImageDim::D2;
    add(givesBits(fmt::format("%v = call {0} @.image.sample.2d(i32 {1}, {2}, i32 0, i32 0)"
                              "| %t = call {0} @.image.load.2d(i32 {1}, i32 %j, i32 %i, {3})"
                              "| call void @.image.store.2d({0} %t, i32 {1}, i32 %i, i32 7, {3})",
                              type, mask, sampled, "<8 x i32> %image, i32 0, i32 0"),
                  type, 16 * count));
    if (target_.chip == Chip::Gfx900 || count != 1) return;
    add(givesBits(fmt::format("%v = call <4 x half> @.image.gather4.2d(i32 {}, {}, i32 0, i32 0)",
                              mask, sampled),
                  "<4 x half>", 64));
  }

  void addQueries() {
    add(givesVector(fmt::format(
        "%r = call v4 @.image.getresinfo.{}(i32 15, i32 %k, <8 x i32> %image, i32 0, i32 0)",
        nextDimension("01234567").name)));
    const Dimension& dim = nextDimension("012345");
    add(givesBits(
        fmt::format("%v = call <2 x float> @.image.getlod.{}(i32 3, {}<8 x i32> %image, "
                    "<4 x i32> %sampler, i1 0, i32 0, i32 0)",
                    dim.name, firstOf({"float %x", "float %y", "float %z"}, dim.coordinates)),
        "<2 x float>", 64));
  }

  Cases cases;

 private:
  // gfx9 has no 1D images.
  const Dimension& nextDimension(std::string_view choices) {
    do {
      dim_ = static_cast<ImageDim>(choices[++turn_ % choices.size()] - '0');
    } while (target_.chip == Chip::Gfx900 && (dim_ == ImageDim::D1 || dim_ == ImageDim::D1Array));
    return kDimensions[static_cast<unsigned>(dim_)];
  }
  static std::string coordinatesOf(const Dimension& dim) {
    return firstOf({"i32 %i", "i32 %j", "i32 %k", "i32 1"}, dim.coordinates);
  }
  unsigned cacheBits(bool isLoad) const {
    return turn_ / 3 % (isLoad && target_.chip >= Chip::Gfx1010 ? 8 : 4);
  }
  void add(IrCase tested) {
    tested.dim = dim_;
    if (tested.result == "void") tested.stage = "cs";
    cases.push_back(std::move(tested));
  }

  WaveTarget target_;
  unsigned turn_;
  ImageDim dim_{};
};

constexpr std::string_view kAtomicNames[] = {"swap", "cmpswap", "add",  "sub", "smin",
                                             "umin", "smax",    "umax", "and", "or",
                                             "xor",  "inc",     "dec"};

TEST(Intrinsics, Images) {
  unsigned start = 0;
  for (const WaveTarget target : kWaveTargets) {
    ImageCases images(target, start++);
    for (const std::string_view lod : {"", ".cl", ".b", ".b.cl", ".l", ".lz", ".d", ".d.cl"}) {
      for (unsigned options = 0; options < 4; ++options) {
        images.addSampling("sample", lod, options);
        // For gather4.b.cl.o, LLVM 22 forgets to start helper lanes.
        if (!lod.starts_with(".d") && (lod != ".b.cl" || options != 2))
          images.addSampling("gather4", lod, options);
      }
    }
    for (unsigned n = 0; n < 14; ++n) images.addLoadAndStore(n >= 8);
    for (unsigned n = 0; n < 3; ++n) images.addQueries();
    for (const unsigned mask : {2, 9, 14, 15}) {
      if (target.chip >= Chip::Gfx803) images.addHalves(mask);
    }
    unsigned turn = start;
    for (const std::string_view op : kAtomicNames) {
      images.addAtomic(op, turn % 2 == 0 ? 32 : 64, turn % 4 < 3);
      ++turn;
    }
    expectSameAsLlvm(images.cases, target);
  }
}

// ---- Buffers

struct DataType {
  std::string_view name;
  unsigned bits;
};

constexpr DataType kBufferTypes[] = {
    {"i8", 8},           {"i16", 16},        {"float", 32}, {"i64", 64},        {"<2 x i32>", 64},
    {"<3 x float>", 96}, {"<4 x i32>", 128}, {"half", 16},  {"<2 x half>", 32}, {"<4 x i16>", 64},
};

// Each call takes the next form of intrinsic, offset and scalar offset.
class BufferCases {
 public:
  BufferCases(WaveTarget target, unsigned start) : target_(target), turn_(start) {}

  void addLoadAndStore(std::string_view kind, std::string_view suffix, DataType type,
                       std::string_view format = "") {
    const Place from = nextPlace();
    add(givesBits(fmt::format("{} %v = call {} @.{}.{}.load{}({}{}, i32 {})", kOffsets, type.name,
                              from.form, kind, suffix, from.operands, format,
                              turn_ % (target_.chip >= Chip::Gfx1010 ? 8 : 4)),
                  type.name, type.bits));
    const Place to = nextPlace();
    add(givesNothing(fmt::format("{} {} call void @.{}.{}.store{}({} %data, {}{}, i32 {})",
                                 kOffsets, dataOf(type), to.form, kind, suffix, type.name,
                                 to.operands, format, turn_ % 4)));
  }

  void addAtomic(std::string_view op, DataType type) {
    const Place place = nextPlace();
    const std::string body = fmt::format(
        "{0} {1} call void @.{2}.buffer.store({3} 5, {4}, i32 {7})"
        "| %v = call {3} @.{2}.buffer.atomic.{5}({3} %data, {6}{4}, i32 {7})",
        kOffsets, dataOf(type), place.form, type.name, place.operands, op,
        op == "cmpswap" ? fmt::format("{} 5, ", type.name) : "", turn_ & 2);
    add(turn_ % 3 != 0 ? givesBits(body, type.name, type.bits) : givesNothing(body));
  }

  Cases cases;

 private:
  struct Place {
    std::string form;
    std::string operands;
  };

  static constexpr std::string_view kOffsets =
      "%own = shl i32 %lane, 4 | %near = add i32 %own, 48 | %far = add i32 %own, 7680"
      "| %uniform = shl i32 %s, 4 |";

  static std::string dataOf(DataType type) {
    return fmt::format(
        "%many = zext i32 %lane to i160 | %spread = mul i160 %many, 987654321987654321987654321987"
        "| %cut = trunc i160 %spread to i{0} | %data = bitcast i{0} %cut to {1} |",
        type.bits, type.name);
  }

  Place nextPlace() {
    constexpr std::string_view kVector[] = {"%own", "%near", "0",       "4080",
                                            "%far", "5008",  "%uniform"};
    constexpr std::string_view kScalar[] = {"0", "%uniform", "16", "0", "1024"};
    ++turn_;
    const bool isIndexed = turn_ / 2 % 3 == 0;
    const bool isPointer = turn_ / 2 % 2 == 0;
    return {fmt::format("{}{}", isIndexed ? "struct" : "raw", isPointer ? ".ptr" : ""),
            fmt::format("{} %{}{}, {}i32 {}, i32 {}", isPointer ? "ptr addrspace(8)" : "<4 x i32>",
                        isIndexed ? "records" : "raw", isPointer ? "Ptr" : "",
                        isIndexed ? (turn_ % 5 == 0 ? "i32 0, " : "i32 %i, ") : "",
                        kVector[turn_ % (isIndexed ? 4 : 7)],
                        turn_ % 7 == 4 ? "0" : kScalar[turn_ % 5])};
  }
  void add(IrCase tested) {
    tested.format = {DataFormat::X8Y8Z8W8, NumberFormat::Uint};
    tested.stage = turn_ % 4 == 0 || tested.result == "void" ? "cs" : "ps";
    cases.push_back(std::move(tested));
  }

  WaveTarget target_;
  unsigned turn_;
};

TEST(Intrinsics, Buffers) {
  unsigned start = 0;
  for (const WaveTarget target : kWaveTargets) {
    BufferCases buffers(target, start += 11);
    for (const DataType type : kBufferTypes) {
      if (target.chip < Chip::Gfx803 && type.name.ends_with("half>")) continue;  // LLVM fails
      if (target.chip < Chip::Gfx803 && type.name.ends_with("i16>")) continue;
      if (target.chip < Chip::Gfx701 && type.bits == 96) continue;
      buffers.addLoadAndStore("buffer", "", type);
    }
    for (unsigned n = 0; n < (target.chip >= Chip::Gfx803 ? 8 : 4); ++n) {
      const unsigned count = 1 + n % 4;
      const std::string name = floatsOf(count, n < 4 ? "float" : "half");
      const DataType type{name, (n < 4 ? 32 : 16) * count};
      buffers.addLoadAndStore("buffer", ".format", type);
      // Four 16-bit unsigned integers.
      buffers.addLoadAndStore("tbuffer", "", type,
                              target.chip >= Chip::Gfx1010 ? ", i32 69" : ", i32 76");
    }
    unsigned turn = start;
    for (const std::string_view op : kAtomicNames)
      buffers.addAtomic(op, ++turn % 2 == 0 ? DataType{"i32", 32} : DataType{"i64", 64});

    for (const std::string_view offset : {"0", "1020", "4100", "8188", "%s", "%sum", "%own"}) {
      const DataType type = kBufferTypes[2 + 2 * (++turn % 3)];
      buffers.cases.push_back(
          givesBits(fmt::format("%sum = add i32 %s, 1040 | %own = shl i32 %lane, 2"
                                "| %v = call {} @.s.buffer.load(<4 x i32> %raw, i32 {}, i32 0)",
                                type.name, offset),
                    type.name, type.bits));
    }
    buffers.cases.push_back(givesVector(
        "%v = call <16 x float> @.s.buffer.load(<4 x i32> %raw, i32 %s, i32 0) | %r = shufflevector"
        "<16 x float> %v, <16 x float> poison, <4 x i32> <i32 15, i32 0, i32 6, i32 9>"));
    buffers.cases.push_back(givesFloat(
        "%base = load ptr addrspace(1), ptr addrspace(4) %table | %word = extractelement <4 x i32> "
        "%raw, i32 3 | %made = call ptr addrspace(8) @.make.buffer.rsrc(ptr addrspace(4) %table, "
        "i16 8, i64 40, i32 %word) | %r = call float @.struct.ptr.buffer.load(ptr addrspace(8) "
        "%made, i32 %i, i32 4, i32 0, i32 0)"));
    expectSameAsLlvm(buffers.cases, target);
  }
}

// ---- Pixels

constexpr std::string_view kRow =
    "%row = getelementptr [64 x i8], ptr addrspace(4) %table, i32 %j"
    "| %ownImage = load <8 x i32>, ptr addrspace(4) %row"
    "| %other = getelementptr [64 x i8], ptr addrspace(4) %table, i32 %k, i32 32"
    "| %ownSampler = load <4 x i32>, ptr addrspace(4) %other"
    "| %last = getelementptr i8, ptr addrspace(4) %row, i32 48"
    "| %ownBuffer = load <4 x i32>, ptr addrspace(4) %last | %own = shl i32 %lane, 2 |";

std::string sample(std::string_view result, std::string_view x, std::string_view y,
                   std::string_view image = "%image", std::string_view sampler = "%sampler") {
  return fmt::format(
      "| {} = call float @.image.sample.2d(i32 1, float {}, float {}, <8 x i32> {}, <4 x i32> {}, "
      "i1 0, i32 0, i32 0) |",
      result, x, y, image, sampler);
}

std::string store(std::string_view value) {
  return fmt::format(
      "| call void @.struct.buffer.store(float {}, <4 x i32> %records, i32 %lane, i32 0, i32 0, "
      "i32 0) |",
      value);
}

std::string exportColor(std::string_view value) {
  return fmt::format(
      "| call void @.exp(i32 0, i32 3, float {}, float %w, float poison, float poison, i1 1, i1 1) "
      "|",
      value);
}

Cases helperLaneCases() {
  const std::string keeps = "%keeps = icmp ne i32 %j, 0 |";
  const std::string quad = "%bit = and i32 %lane, 12 | %quad = icmp ne i32 %bit, 4 |";
  const std::string row(kRow);
  const std::string moved = "%u = fmul float %x, 0.75 | %v = fadd float %y, %z |";
  return {
      givesFloat(moved + sample("%a", "%u", "%v") + sample("%r", "%a", "%u")),
      givesFloat(store("%x") + moved + sample("%a", "%u", "%v") + store("%a") +
                 sample("%r", "%v", "%a")),
      givesNothing(moved + sample("%a", "%u", "%v") + keeps + "call void @.kill(i1 %keeps)" +
                   store("%a") + exportColor("%a")),
      givesNothing(keeps + "call void @.wqm.demote(i1 %keeps) |" + moved + store("%u") +
                   sample("%a", "%u", "%v") + exportColor("%a")),
      givesNothing(store("%x") + "call void @.kill(i1 false)" + store("%y") + exportColor("%x")),
      givesNothing(keeps + "br i1 %keeps, label %on, label %off | off: call void @.kill(i1 false)" +
                   "| br label %on | on:" + store("%y") + exportColor("%x")),
      givesNothing(keeps + "br i1 %keeps, label %on, label %off | off:" + store("%z") +
                   "call void @.wqm.demote(i1 false) | br label %on | on:" + moved +
                   sample("%a", "%u", "%v") + exportColor("%a")),
      givesFloat(keeps + "call void @.kill(i1 %keeps) | %r = fadd float %x, %y"),
      givesFloat(quad + "call void @.kill(i1 %quad) |" + moved + sample("%r", "%u", "%v")),
      givesFloat(quad + "br i1 %quad, label %then, label %join | then:" + moved +
                 sample("%a", "%u", "%v") + store("%a") +
                 "br label %join | join: %b = phi float [%a, %then], [%z, %entry]" +
                 sample("%r", "%b", "%w")),
      givesFloat(
          "%limit = lshr i32 %lane, 4 | br label %loop | loop:"
          "%n = phi i32 [0, %entry], [%next, %loop] | %u = phi float [%x, %entry], [%r, %loop]" +
          sample("%r", "%u", "%y") + store("%r") +
          "%next = add i32 %n, 1 | %again = icmp ult i32 %n, %limit"
          "| br i1 %again, label %loop, label %done | done:"),
      givesFloat("%live = call i1 @.ps.live() | %a = select i1 %live, float %x, float 0.5" +
                 sample("%r", "%a", "%y")),
      givesFloat(keeps + "call void @.wqm.demote(i1 %keeps) | %live = call i1 @.live.mask()" +
                 "| %a = select i1 %live, float %x, float 0.5" + sample("%r", "%a", "%y")),
      givesFloat(
          "%a = mul i32 %i, %lane | %b = call i32 @.ds.swizzle(i32 %a, i32 32795)"
          "| %c = sub i32 %b, %a | %d = call i32 @.wqm(i32 %c) | %r = bitcast i32 %d to float"),
      givesFloat("%a = icmp eq i32 %i, 0 | %b = call i1 @.wqm.vote(i1 %a)"
                 "| %r = select i1 %b, float %x, float %y"),
      givesFloat("%a = fadd float %x, %y | %r = call float @.softwqm(float %a)" + store("%r")),
      // A sample sees what a store before it has written.
      givesFloat(sample("%a", "%x", "%y") +
                 "call void @.image.store.2d(v4 zeroinitializer, i32 15, i32 %i, i32 %j, <8 x i32> "
                 "%image, i32 0, i32 0)" +
                 sample("%b", "%x", "%y") + "%r = fsub float %a, %b"),

      givesFloat(row + moved + sample("%r", "%u", "%v", "%ownImage")),
      givesFloat(row + moved + sample("%r", "%u", "%v", "%ownImage", "%ownSampler")),
      givesFloat(row +
                 "%r = call float @.raw.buffer.load(<4 x i32> %ownBuffer, i32 %own, i32 0, i32 0)"),
      givesFloat(row +
                 "%old = call i32 @.raw.buffer.atomic.add(i32 %i, <4 x i32> %ownBuffer, i32 %own, "
                 "i32 0, i32 0) | %r = bitcast i32 %old to float" +
                 sample("%a", "%x", "%y") + store("%a")),
      givesNothing(row + keeps +
                   "%chosen = select i1 %keeps, <8 x i32> %ownImage, <8 x i32> %image"
                   "| call void @.image.store.2d(float %x, i32 1, i32 %i, i32 %j, <8 x i32> "
                   "%chosen, i32 0, i32 0)" +
                   exportColor("%x")),
  };
}

Cases interpolationCases(Chip chip) {
  Cases cases;
  for (const auto& [channel, attribute] : {std::pair(0, 0), {3, 1}, {2, 31}}) {
    const std::string place = fmt::format("i32 {}, i32 {}", channel, attribute);
    cases.push_back(
        givesFloat(fmt::format("%a = call float @.interp.p1(float %x, {0}, i32 %mask)"
                               "| %r = call float @.interp.p2(float %a, float %y, {0}, i32 %mask)",
                               place)));
    cases.push_back(givesFloat(fmt::format("%r = call float @.interp.mov(i32 {}, {}, i32 %mask)",
                                           (channel + 1) % 3, place)));
    if (chip < Chip::Gfx803) continue;
    cases.push_back(givesBits(
        fmt::format("%a = call float @.interp.p1.f16(float %x, {0}, i1 {1}, i32 %mask)"
                    "| %v = call half @.interp.p2.f16(float %a, float %y, {0}, i1 {1}, i32 %mask)",
                    place, attribute % 2),
        "half", 16));
    cases.back().hasHalfAttributes = true;
  }
  return cases;
}

Cases packingAndExportCases(Chip chip) {
  const std::string spread =
      "%a = fsub float %x, %y | %b = fmul float %z, 3.0 | %c = fsub float %w, 0.25"
      "| %m = mul i32 %lane, -1500 | %n = shl i32 %lane, 11 |";
  Cases cases;
  for (const std::string_view name : {"cubeid", "cubesc", "cubetc", "cubema", "fmed3"})
    cases.push_back(givesFloat(
        spread + fmt::format("%r = call float @.{}(float %a, float %c, float %w)", name)));
  cases.push_back(
      givesBits(spread + "%v = call <2 x half> @.cvt.pkrtz(float %a, float %b)", "<2 x half>", 32));
  for (const std::string_view call :
       {"pknorm.i16(float %a, float %b)", "pknorm.u16(float %b, float %a)",
        "pk.i16(i32 %m, i32 %n)", "pk.u16(i32 %n, i32 %lane)"}) {
    cases.push_back(
        givesBits(spread + fmt::format("%v = call <2 x i16> @.cvt.{}", call), "<2 x i16>", 32));
  }
  cases.push_back(givesBits(
      spread + "%byte = fmul float %b, 99.0 | %whole = call float @llvm.floor(float %byte)"
               "| %v = call i32 @.cvt.pk.u8.f32(float %whole, i32 %j, i32 %m)",
      "i32", 32));
  cases.push_back(givesNothing(
      spread +
      "%p = call <2 x half> @.cvt.pkrtz(float %a, float %b) | %q = call <2 x half> "
      "@.cvt.pkrtz(float %c, float 1.0)"
      "| call void @.exp(i32 8, i32 1, float %z, float poison, float poison, float poison, i1 0, "
      "i1 0)"
      "| call void @.exp.compr(i32 1, i32 12, <2 x half> poison, <2 x half> %p, i1 0, i1 0)"
      "| call void @.exp.compr(i32 7, i32 15, <2 x half> %p, <2 x half> %q, i1 1, i1 1)"));
  cases.push_back(givesNothing(
      "call void @.exp(i32 12, i32 15, float %x, float 0.0, float 7.5, float 1.0, i1 0, i1 0)"
      "| call void @.exp(i32 13, i32 5, i32 %s, i32 poison, i32 %i, i32 poison, i1 1, i1 0)"
      "| call void @.exp(i32 63, i32 10, float poison, float %y, float poison, float %y, i1 0, i1 "
      "0)"));
  cases.back().stage = "vs";
  if (chip >= Chip::Gfx803) {
    cases.push_back(givesFloat(
        "%a = mul i32 %i, %lane | %b = call i32 @.mov.dpp(i32 %a, i32 245, i32 15, i32 15, i1 1)"
        "| %c = sub i32 %b, %a | %d = call i32 @.wqm(i32 %c) | %r = bitcast i32 %d to float"));
  }
  return cases;
}

TEST(Intrinsics, PixelsAndExports) {
  for (const WaveTarget target : kWaveTargets) {
    Cases cases = helperLaneCases();
    for (const Cases& more : {interpolationCases(target.chip), packingAndExportCases(target.chip)})
      cases.insert(cases.end(), more.begin(), more.end());
    expectSameAsLlvm(cases, target);
  }
}

TEST(Intrinsics, InterpolationWithSixteenLdsBanks) {
  for (const Chip chip : {Chip::Gfx703, Chip::Gfx810})
    expectSameAsLlvm(interpolationCases(chip), {chip});
}

// ---- Calling conventions

IrCase passes(std::string_view stage, std::string_view parameters, std::string_view body,
              std::string_view result, unsigned sgprs, unsigned vgprs) {
  return {.body = std::string(body),
          .result = std::string(result),
          .resultVgprs = vgprs,
          .resultSgprs = sgprs,
          .stage = stage,
          .parameters = parameters};
}

TEST(Intrinsics, ArgumentsAndResultsLieWhereLlvmPutsThem) {
  Cases cases;
  for (const std::string_view stage : {"vs", "ps", "cs"}) {
    cases.push_back(passes(
        stage, "i32 inreg %a, i64 inreg %b, float inreg %c, <3 x i32> inreg %d, float %e, float %f",
        "%0 = insertvalue {float, i64, <3 x i32>, float, i32} poison, float %f, 0"
        "| %1 = insertvalue {float, i64, <3 x i32>, float, i32} %0, i64 %b, 1"
        "| %2 = insertvalue {float, i64, <3 x i32>, float, i32} %1, <3 x i32> %d, 2"
        "| %3 = insertvalue {float, i64, <3 x i32>, float, i32} %2, float %c, 3"
        "| %r = insertvalue {float, i64, <3 x i32>, float, i32} %3, i32 %a, 4",
        "{float, i64, <3 x i32>, float, i32}", 6, 2));
    cases.push_back(
        passes(stage, "i32 inreg %a, double inreg %b", "%r = fneg double %b", "double", 2, 0));
    cases.push_back(passes(stage, "i32 inreg %a, ptr addrspace(8) inreg %b",
                           "%r = ptrtoint ptr addrspace(8) %b to i128", "i128", 4, 0));
    cases.push_back(passes(stage, "i32 %a", "%r = add i32 %a, 1", "i32", 1, 0));
    cases.push_back(passes(
        stage, "i8 inreg %a, i1 inreg %b, i16 %c, double %d",
        "%e = sitofp i8 %a to float | %f = fptrunc double %d to float | %g = uitofp i16 %c to float"
        "| %h = fadd float %f, %g | %r = select i1 %b, float %e, float %h",
        "float", 0, 1));
    cases.push_back(passes(stage, "half %a, half inreg %b",
                           "%c = bitcast half %a to i16 | %d = bitcast half %b to i16"
                           "| %e = xor i16 %c, %d | %r = uitofp i16 %e to float",
                           "float", 0, 1));
  }
  constexpr std::string_view kInputs =
      "<2 x float> %sample, <2 x float> %center, <2 x float> %centroid, <3 x float> %pull, "
      "<2 x float> %l0, <2 x float> %l1, <2 x float> %l2, float %stipple, float %px, float %py, "
      "float %pz, float %pw, i32 %face";
  for (const std::string_view body :
       {"%r = extractelement <2 x float> %center, i32 1", "%r = fadd float %px, %pw",
        "%a = extractelement <2 x float> %l1, i32 0 | %r = fadd float %a, %pz",
        "%r = bitcast i32 %face to float"}) {
    cases.push_back(passes("ps", kInputs, body, "float", 0, 1));
  }
  for (const WaveTarget target : kWaveTargets)
    expectSameAsLlvm(cases, target, target.lanes == 32 ? "amdgcn-mesa-mesa3d" : "amdgcn");
  expectSameAsLlvm(cases, {Chip::Gfx803}, "amdgcn-mesa-mesa3d");
}

}  // namespace
}  // namespace gcnc::test
