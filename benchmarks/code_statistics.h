// Static measures of code, read from assembly text so that every compiler is judged alike.
#pragma once

#include <map>
#include <string>

#include "absl/strings/string_view.h"
#include "gcnc/amdgcn/isa/target.h"

namespace gcnc::benchmarks {

struct CodeStatistics {
  int instructions = 0;  // waits and s_nop too
  // One more than the highest that an instruction names.
  int vgprs = 0;
  int sgprs = 0;
  // As many as those registers allow. LDS limits both compilers equally, and is left out.
  int waves = 0;
};

// By the name of each function.
std::map<std::string, CodeStatistics> statisticsOf(absl::string_view assembly,
                                                   const isa::Target& target);

}  // namespace gcnc::benchmarks
