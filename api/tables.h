// What the compiler's tables say about an operation on a chip.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "gcnc/api/operation.h"
#include "gcnc/api/operations.h"
#include "gcnc/api/options.h"
#include "gcnc/api/type.h"

namespace gcnc {

struct OperationQuery {
  Operation operation = Operation::Add;
  // Of the first result. For a comparison, a class test or a store: of the first operand.
  Type type;
  // Of a conversion's operand, or the pointer of a load or a store. Other operations need none.
  Type sourceType;
  uint32_t align = 4;  // of a load or a store, in bytes
};

// The first step that the legalizer takes. What it makes may need more steps.
enum class Legality : uint8_t {
  Legal,   // the hardware does it as it is
  Widen,   // it is done at a greater width
  Narrow,  // in 32-bit words, or at a smaller width
  Split,   // element by element, or in several memory accesses
  Lower,   // with other operations
  Unsupported,
};

absl::StatusOr<Legality> legalityOf(const OperationQuery& query,
                                    const CompileOptions& options) noexcept;

// Where an operand must be. One that is elsewhere is copied there, and into an SGPR by
// readfirstlane.
enum class OperandBank : uint8_t { Immediate, Sgpr, Vgpr, SgprOrVgpr, Vcc };

struct BankMapping {
  // Whether it can run on the scalar unit, with SGPRs alone, when all operands are uniform. A load
  // must also be read-only, and a few others need certain predicates or constant operands.
  bool hasScalarForm = false;
  // On the vector unit.
  std::vector<Bank> results;
  std::vector<OperandBank> operands;

  bool operator==(const BankMapping&) const = default;
};

// Only a Legal operation has a mapping.
absl::StatusOr<BankMapping> bankMappingOf(const OperationQuery& query,
                                          const CompileOptions& options) noexcept;

}  // namespace gcnc
