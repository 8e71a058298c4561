#include "gcnc/api/boundary.h"

#include <exception>
#include <new>

namespace gcnc::api {

isa::Target targetOf(const CompileOptions& options) {
  if (options.chip == Chip{}) fail(ErrorKind::InvalidInput, "set CompileOptions::chip");
  isa::Target target(options.chip);
  if (options.waveSize != 0 && options.waveSize != 32 && options.waveSize != 64)
    fail(ErrorKind::InvalidInput, "waveSize is {}, but must be 32 or 64", options.waveSize);
  if (options.waveSize == 32 && !target.has(isa::Feature::Wave32))
    fail(ErrorKind::Unsupported, "{} has no wave32; it starts at gfx1010", target.chip->name);
  if (options.waveSize != 0) target.waveSize = options.waveSize;
  target.wgpMode &= options.usesWgpMode;
  if (!options.allowsXnack) target.xnack = isa::Xnack::Off;
  return target;
}

abi::PassOptions passOptionsOf(const CompileOptions& options) {
  if (options.optimization > Optimization::Full || options.bankMode > BankMode::Greedy)
    fail(ErrorKind::InvalidInput, "optimization or bankMode is not one of its enumerators");
  const bool optimizes = options.optimization != Optimization::None;
  return {.optimizes = optimizes,
          .usesGreedyBanks = options.bankMode == BankMode::Automatic
                                 ? optimizes
                                 : options.bankMode == BankMode::Greedy,
          .widensUniform16BitOps = options.widensUniform16BitOps,
          .verifies = options.verifies,
          .constant32HighBits = options.constant32HighBits};
}

Failure currentFailure() noexcept {
  try {
    throw;
  } catch (const CompileError& error) {
    return {error.kind, error.message.c_str()};
  } catch (const std::bad_alloc&) {
    return {ErrorKind::OverLimit, "out of memory"};
  } catch (const std::exception& error) {
    return {ErrorKind::Internal, error.what()};
  } catch (...) {
    return {ErrorKind::Internal, "the memory resource threw an exception of an unknown type"};
  }
}

}  // namespace gcnc::api
