// Programs for the checkers, made from assembly text.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "gcnc/amdgcn/isa/program.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::check {

// Runs a command that prints an ELF object, and decodes its code. Blocks are found from branches.
isa::Program programFromObject(const std::string& command, std::string_view input,
                               const isa::Target& target, Arena& arena);
// `|` separates lines.
isa::Program programFromText(std::string_view text, const isa::Target& target, Arena& arena);

// The message of the error that `check` throws, or an empty string.
std::string faultFrom(const std::function<void()>& check);

struct Planted {
  Chip chip;
  // With `{}` where `tooLittle` leaves a fault and `enough` leaves none.
  const char* code;
  const char* tooLittle;
  const char* enough;
  const char* fault;
};

using Checker = void (*)(const isa::Program&, const isa::Target&, Arena&);
void expectCaught(std::span<const Planted> cases, Checker checker);

}  // namespace gcnc::check
