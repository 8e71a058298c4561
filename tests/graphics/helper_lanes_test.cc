// Random pixel shaders that mix derivatives, kills, demotion, stores and waterfalls under any
// control flow. Each statement is written twice: with the builder, and as its effect on a model of
// the wave.
#include <gtest/gtest.h>

#include <bit>
#include <cstdlib>
#include <functional>
#include <random>

#include "gcnc/api/gcnc.h"
#include "gcnc/sim/descriptors.h"
#include "gcnc/sim/simulator.h"
#include "gcnc/tests/graphics/targets.h"

namespace gcnc::test {
namespace {

constexpr uint32_t kInputCount = 4;
constexpr uint32_t kMemorySlots = 8;
constexpr uint32_t kPrivateCells = 4;

template <typename Body>
void forEachLane(uint64_t lanes, Body body) {
  for (; lanes != 0; lanes &= lanes - 1) body(std::countr_zero(lanes));
}

struct WaveModel {
  template <typename Compute>
  sim::Lanes each(Compute compute) const {
    sim::Lanes lanes{};
    forEachLane(running, [&](unsigned lane) { lanes[lane] = compute(lane); });
    return lanes;
  }
  uint64_t where(const sim::Lanes& condition) const {
    uint64_t lanes = 0;
    forEachLane(running, [&](unsigned lane) { lanes |= uint64_t{condition[lane]} << lane; });
    return lanes;
  }

  uint64_t live = 0;
  uint64_t running = ~uint64_t{0};
  std::vector<sim::Lanes> variables;
  std::array<sim::Lanes, kPrivateCells> cells{};
  std::array<sim::Lanes, kMemorySlots> memory{};
  std::array<sim::Lanes, 4> color{};
};

using Effect = std::function<void(WaveModel&)>;

struct Term {
  Value value;
  std::function<sim::Lanes(const WaveModel&)> model;
};

class PixelProgram {
 public:
  explicit PixelProgram(uint32_t seed) : random_(seed + 1), isPart_(seed % 5 == 0), b_(shader) {
    random_.discard(3);
    buffer_ = b_.sgprArgument(Type::vector(4, Type::i32()));
    sampler_ = b_.sgprArgument(Type::vector(4, Type::i32()));
    images_ = b_.sgprArgument(Type::pointer(AddressSpace::Constant));
    std::array<Value, kInputCount> inputs;
    for (uint32_t n = 0; n < kInputCount; ++n) inputs[n] = b_.vgprArgument(Type::i32(), n);
    lane_ = inputs[0];
    variables_.resize(seed % 4 == 3 ? 28 : 5);
    for (uint32_t n = 0; n < variables_.size(); ++n)
      variables_[n] = b_.variable(b_.mul(inputs[1 + n % 3], b_.i32(2 * n + 1)));
    if (seed % 3 == 0) {
      cells_ = b_.privateMemory(4 * kPrivateCells);
      for (uint32_t n = 0; n < kPrivateCells; ++n) b_.store(b_.i32(0), cell(b_.i32(n)));
    }
    const Effect body = block({}, 4 + below(8));
    const Effect end = finish();
    effect_ = [=](WaveModel& wave) {
      body(wave);
      end(wave);
    };
  }

  WaveModel expected(const sim::WaveInputs& inputs) const {
    WaveModel wave{.live = inputs.exec};
    for (uint32_t n = 0; n < variables_.size(); ++n) {
      wave.variables.push_back(
          wave.each([&](unsigned lane) { return inputs.vgprs[1 + n % 3][lane] * (2 * n + 1); }));
    }
    effect_(wave);
    return wave;
  }
  bool isPart() const { return isPart_; }

  Shader shader{Stage::Pixel};

 private:
  struct Region {
    unsigned depth = 0;
    bool hasWholeQuads = true;
    bool mustKeepQuads = false;  // since a loop goes back to a derivative
  };

  uint32_t below(size_t end) { return random_() / 8 % end; }
  bool hasQuads(Region region) const { return region.hasWholeQuads && !hasLostLanes_; }
  Value cell(Value index) { return b_.element(cells_, index, 4); }

  template <typename Combine>
  static Term mapped(Value value, const Term& a, Combine combine) {
    return {value, [=](const WaveModel& wave) {
              const sim::Lanes lanes = a.model(wave);
              return wave.each([&](unsigned lane) { return combine(lanes, lane, wave); });
            }};
  }

  Term variable() {
    const uint32_t n = below(variables_.size());
    return {b_.read(variables_[n]), [=](const WaveModel& wave) { return wave.variables[n]; }};
  }

  Term field(const Term& a, uint32_t mask) {
    const uint32_t shift = below(8);
    return mapped(b_.bitAnd(b_.lshr(a.value, b_.i32(shift)), b_.i32(mask)), a,
                  [=](auto& x, unsigned lane, auto&) { return x[lane] >> shift & mask; });
  }

  Term permuted(const Term& a, uint32_t pattern) {
    return mapped(b_.quadPermute(a.value, pattern), a, [=](auto& x, unsigned lane, auto&) {
      return x[(lane & ~3U) + (pattern >> 2 * (lane % 4) & 3)];
    });
  }

  // The same for the lanes of a quad, if asked.
  Term smallNumber(bool isOfQuad) {
    return field(isOfQuad ? permuted(variable(), 0x55 * below(4)) : variable(), 3);
  }
  Term condition(bool isOfQuad) {
    const Term number = smallNumber(isOfQuad);
    const uint32_t limit = 1 + below(2);
    return mapped(b_.icmp(IntPredicate::Ult, number.value, b_.i32(limit)), number,
                  [=](auto& x, unsigned lane, auto&) { return x[lane] < limit; });
  }

  Term derivative() {
    const Term a = field(variable(), 255);
    const unsigned step = 1 + below(2);
    const bool isFine = below(2) != 0;
    const Value real = b_.uitofp(a.value, Type::f32());
    const Value slope = step == 1 ? b_.derivativeX(real, isFine) : b_.derivativeY(real, isFine);
    return mapped(b_.fptosi(slope, Type::i32()), a, [=](auto& x, unsigned lane, auto&) {
      const unsigned from = lane & ~(isFine ? step : 3);
      return x[from + step] - x[from];
    });
  }

  // Bit 0 of a number moves the coordinate by four texels, and bit 1 may choose the image.
  Term sampled() {
    const Term a = field(variable(), below(2) != 0 ? 3 : 1);
    const Value u = b_.fmul(b_.uitofp(b_.bitAnd(a.value, b_.i32(1)), Type::f32()), b_.f32(0.5));
    const Value image =
        b_.load(Type::vector(8, Type::i32()), b_.element(images_, b_.lshr(a.value, b_.i32(1)), 32));
    const Value texel = b_.imageSample(
        {.descriptor = image, .coordinates = b_.vector({u, b_.f32(0)}), .isNonUniform = true},
        {.sampler = sampler_});
    return mapped(b_.extract(texel, 0U), a, [](auto& x, unsigned lane, auto&) {
      const unsigned first = lane & ~3U;
      const bool moves = (((x[first] ^ x[first + 1]) | (x[first] ^ x[first + 2])) & 1) != 0;
      return x[lane] / 2 * 10 + (moves ? 2 : 0);
    });
  }

  Term term(Region region) {
    switch (below(hasQuads(region) ? 8 : 3)) {
      case 0: return variable();
      case 1:
        return mapped(b_.zext(b_.isHelper(), Type::i32()), variable(),
                      [](auto&, unsigned lane, auto& wave) { return ~wave.live >> lane & 1; });
      case 2: {
        if (!cells_) return variable();
        const Term index = smallNumber(false);
        return mapped(b_.load(Type::i32(), cell(index.value)), index,
                      [](auto& x, unsigned lane, auto& wave) { return wave.cells[x[lane]][lane]; });
      }
      case 3: return permuted(variable(), below(256));
      case 4: return derivative();
      case 5: {
        const Term shared = permuted(variable(), 0);
        return {b_.reduce(ReduceOp::UMax, shared.value, 4), shared.model};
      }
      default: return sampled();
    }
  }

  Effect assignment(Region region) {
    const uint32_t n = below(variables_.size());
    const Term a = term(region);
    b_.write(variables_[n], b_.add(b_.mul(b_.read(variables_[n]), b_.i32(5)), a.value));
    return [=](WaveModel& wave) {
      const sim::Lanes added = a.model(wave);
      sim::Lanes& own = wave.variables[n];
      forEachLane(wave.running, [&](unsigned lane) { own[lane] = own[lane] * 5 + added[lane]; });
    };
  }

  Effect store() {
    const Term a = variable();
    if (cells_ && below(3) == 0) {
      const Term index = smallNumber(false);
      b_.store(a.value, cell(index.value));
      return [=](WaveModel& wave) {
        const sim::Lanes data = a.model(wave);
        const sim::Lanes at = index.model(wave);
        forEachLane(wave.running, [&](unsigned lane) { wave.cells[at[lane]][lane] = data[lane]; });
      };
    }
    const auto addressOf = [&](uint32_t slot) {
      return BufferAddress{buffer_, b_.shl(b_.add(lane_, b_.i32(64 * slot)), b_.i32(2))};
    };
    const uint32_t slot = below(kMemorySlots);
    const uint32_t counter = below(2 * kMemorySlots);
    b_.bufferStore(counter < kMemorySlots
                       ? b_.bufferAtomic(AtomicOp::Add, addressOf(counter), a.value)
                       : a.value,
                   addressOf(slot));
    return [=](WaveModel& wave) {
      const sim::Lanes data = a.model(wave);
      forEachLane(wave.running & wave.live, [&](unsigned lane) {
        uint32_t word = data[lane];
        if (counter < kMemorySlots)
          word = std::exchange(wave.memory[counter][lane], wave.memory[counter][lane] + word);
        wave.memory[slot][lane] = word;
      });
    };
  }

  Effect demotion() {
    const Term a = condition(false);
    b_.demoteIf(a.value);
    return [=](WaveModel& wave) { wave.live &= ~wave.where(a.model(wave)); };
  }

  // Lanes leave by a kill, by a kill in a block of its own, or by returning.
  Effect departure(Region region) {
    const bool isOfQuad = hasQuads(region) && (region.mustKeepQuads || below(3) != 0);
    if (!isOfQuad && region.mustKeepQuads) return demotion();
    const Term a = condition(isOfQuad);
    hasLostLanes_ |= !isOfQuad;
    const uint32_t way = below(3);
    Effect end;
    if (way == 0) {
      b_.killIf(a.value);
    } else {
      b_.beginIf(a.value);
      if (way == 1) b_.killIf(b_.constant(Type::i1(), 1));
      end = finish();
      b_.endIf();
    }
    return [=](WaveModel& wave) {
      const uint64_t leaving = wave.where(a.model(wave));
      const uint64_t staying = std::exchange(wave.running, leaving) & ~leaving;
      way == 2 ? end(wave) : void(wave.live &= ~leaving);
      wave.running = staying;
    };
  }

  Effect branch(Region region) {
    region.hasWholeQuads = hasQuads(region) && below(3) != 0;
    ++region.depth;
    const Term a = condition(region.hasWholeQuads);
    b_.beginIf(a.value);
    const Effect first = block(region, 1 + below(3));
    b_.beginElse();
    const Effect second = block(region, below(3));
    b_.endIf();
    return [=](WaveModel& wave) {
      const uint64_t taken = wave.where(a.model(wave));
      const uint64_t others = std::exchange(wave.running, taken) & ~taken;
      first(wave);
      const uint64_t done = std::exchange(wave.running, others);
      second(wave);
      wave.running |= done;
    };
  }

  Effect loop(Region region) {
    region.hasWholeQuads = hasQuads(region) && below(3) != 0;
    region.mustKeepQuads |= region.hasWholeQuads;
    ++region.depth;
    const Term trips = smallNumber(region.hasWholeQuads);
    const Variable count = b_.variable(b_.i32(0));
    b_.beginLoop();
    const Effect body = block(region, 1 + below(4));
    b_.breakIf(b_.icmp(IntPredicate::Eq, b_.read(count), trips.value));
    b_.write(count, b_.add(b_.read(count), b_.i32(1)));
    b_.endLoop();
    return [=](WaveModel& wave) {
      const sim::Lanes last = trips.model(wave);
      uint64_t done = 0;
      for (uint32_t trip = 0; wave.running != 0; ++trip) {
        body(wave);
        done |= wave.where(wave.each([&](unsigned lane) { return last[lane] == trip; }));
        wave.running &= ~done;
      }
      wave.running = done;
    };
  }

  Effect statement(Region region) {
    switch (below(region.depth < 3 ? 12 : 9)) {
      case 0:
      case 1: return store();
      case 2: return demotion();
      case 3: return departure(region);
      case 9:
      case 10: return branch(region);
      case 11: return loop(region);
      default: return assignment(region);
    }
  }

  Effect block(Region region, uint32_t length) {
    std::vector<Effect> effects(length);
    for (Effect& effect : effects) effect = statement(region);
    return [=](WaveModel& wave) {
      for (const Effect& effect : effects) effect(wave);
    };
  }

  // Each variable goes into one channel.
  Effect finish() {
    std::array<Value, 4> sums;
    sums.fill(b_.i32(0));
    for (size_t n = 0; n < variables_.size(); ++n)
      sums[n % 4] = b_.bitXor(sums[n % 4], b_.read(variables_[n]));
    if (isPart_) {
      b_.ret({sums[0], sums[1], sums[2], sums[3]});
    } else {
      b_.output(ExportTarget::color(0), sums);
      b_.ret();
    }
    return [](WaveModel& wave) {
      for (size_t n = 0; n < wave.variables.size(); ++n) {
        forEachLane(wave.running,
                    [&](unsigned lane) { wave.color[n % 4][lane] ^= wave.variables[n][lane]; });
      }
    };
  }

  std::minstd_rand random_;
  const bool isPart_;
  Builder b_;
  Value buffer_, sampler_, images_, lane_, cells_;
  std::vector<Variable> variables_;
  bool hasLostLanes_ = false;
  Effect effect_;
};

// Two images, whose texels hold their level, plus 10 in the second.
uint64_t uploadLevelImages(sim::Memory& memory, Chip chip) {
  std::vector<std::array<uint32_t, 8>> descriptors;
  for (const uint32_t base : {0, 10}) {
    sim::ImageView view{
        .format = {DataFormat::X32, NumberFormat::Uint}, .width = 8, .height = 8, .levels = 4};
    std::vector<uint32_t> texels(view.bytes() / 4);
    for (uint32_t level = 0; level < view.levels; ++level)
      std::fill_n(&texels[view.offsetOf(chip, level, 0) / 4], view.bytesOf(level) / 4,
                  base + level);
    view.address = memory.upload(texels);
    descriptors.push_back(describe(chip, view));
  }
  return memory.upload(descriptors);
}

void checkPixelProgram(uint32_t seed) {
  const WaveTarget target = kWaveTargets[seed / 4 % std::size(kWaveTargets)];
  const PixelProgram program(seed);
  CompileOptions options = target.options();
  options.optimization = seed % 7 == 0 ? Optimization::None : Optimization::Full;
  options.maxVgprs = 24;
  options.reservedPixelInputs = 3;
  options.wantsAssembly = true;
  const absl::StatusOr<ShaderBinary> binary = compileShader(program.shader, options);
  ASSERT_TRUE(binary.ok()) << binary.status();
  SCOPED_TRACE(binary->assembly);

  std::mt19937_64 random(seed);
  sim::Memory memory;
  const uint64_t buffer = memory.allocate(sizeof(WaveModel::memory));
  const auto raw = describe(target.chip, sim::BufferView{buffer, sizeof(WaveModel::memory)});
  const auto sampler = describe(target.chip, sim::Sampler());
  const auto images =
      std::bit_cast<std::array<uint32_t, 2>>(uploadLevelImages(memory, target.chip));
  sim::WaveInputs inputs{.sgprs = {raw[0], raw[1], raw[2], raw[3], sampler[0], sampler[1],
                                   sampler[2], sampler[3], images[0], images[1], 0},
                         .vgprs = std::vector<sim::Lanes>(kInputCount),
                         .exec = (random() | 1) & (seed % 11 == 0 ? 0x3f : target.allLanes())};
  for (uint32_t lane = 0; lane < 64; ++lane) {
    for (uint32_t n = 0; n < kInputCount; ++n) inputs.vgprs[n][lane] = n == 0 ? lane : random();
  }
  const absl::StatusOr<sim::WaveOutputs> outputs =
      sim::Program::load(*binary)->runWave(memory, inputs, {.junkSeed = seed, .stepLimit = 200000});
  ASSERT_TRUE(outputs.ok()) << outputs.status();

  const WaveModel wave = program.expected(inputs);
  ASSERT_EQ(outputs->exports.size(), program.isPart() ? 0 : 1);
  ASSERT_EQ(program.isPart() ? outputs->exec : outputs->exports[0].exec, wave.live);
  const sim::Lanes* color =
      program.isPart() ? outputs->vgprs.data() : outputs->exports[0].channels.data();
  for (unsigned n = 0; n < 4; ++n) {
    uint64_t wrong = 0;
    forEachLane(wave.live, [&](unsigned lane) {
      wrong |= uint64_t{color[n][lane] != wave.color[n][lane]} << lane;
    });
    ASSERT_EQ(wrong, 0) << "lanes of channel " << n;
  }
  ASSERT_TRUE(std::ranges::equal(memory.download<sim::Lanes>(buffer), wave.memory));
}

TEST(HelperLanes, RandomPixelShadersMatchTheModel) {
  const char* wanted = std::getenv("GCNC_PIXEL_SHADERS");
  const uint32_t count = wanted != nullptr ? std::stoul(wanted) : 600;
  for (uint32_t seed = 0; seed < count; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    checkPixelProgram(seed);
  }
}

}  // namespace
}  // namespace gcnc::test
