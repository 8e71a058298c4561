// What the driver and the hardware give a shader at its start. Asking for a value only makes a
// request; those that are still used in the end get registers, or loads where SGPRs run out.
#pragma once

#include <array>

#include "gcnc/frontend/spirv/ids.h"

namespace gcnc::spirv {

class Translator;

// The bits of SPI_PS_INPUT_ADDR.
enum PixelVgprs : unsigned {
  kPerspectiveSample = 0,
  kPerspectiveCenter = 1,
  kPerspectiveCentroid = 2,
  kLinearSample = 4,
  kPositionX = 8,
  kFrontFace = 12,
  kAncillary = 13,
  kCoverage = 14,
};

inline constexpr uint32_t kLocations = 32;

// The four components of one location of a vertex shader's inputs; none for those that are unused.
struct AttributeUse {
  std::array<Value, 4> components;
  bool isFloat = false;
  bool isSigned = false;
};

class Arguments {
 public:
  explicit Arguments(Translator& t);

  Value userSgpr(UserSgpr::Kind kind, uint32_t index = 0);
  // A vertex shader's by its number, or a pixel shader's by PixelVgprs.
  Value vgpr(unsigned index);
  Value primitiveMask();
  Value attribute(const Port& port);

  // The first puts the requests at the top of the entry block, for dead code to be removed before
  // the second.
  void placeRequests();
  void settleRequests();

 private:
  static constexpr uint32_t kSgprKinds = static_cast<uint32_t>(UserSgpr::Kind::SamplePositions) + 1;
  static constexpr uint32_t kPushDwords = kMaxPushConstantBytes / 4;

  Value request(Value& value, Type type);
  void passUserSgpr(UserSgpr::Kind kind, uint32_t index, Value value);
  void pass(Value value, ir::Parameter parameter);
  void passTables(uint32_t room);
  void passPushConstants(uint32_t room);
  void loadPushConstants(uint32_t first);

  Translator& t_;
  Vec<ir::Inst*> requests_;
  Vec<Value*> places_;  // of each request's value
  std::array<Value, DescriptorBinding::kMaxTables> tables_{};
  std::array<Value, kPushDwords> pushConstants_{};
  std::array<std::array<Value, 3>, kSgprKinds> otherSgprs_{};
  std::array<Value, 16> vgprs_{};
  Value primitiveMask_;
  std::array<AttributeUse, kLocations> attributes_{};
  bool hasAttributes_ = false;
};

}  // namespace gcnc::spirv
