// The amdhsa metadata, which tells a runtime how to launch each kernel.
#pragma once

#include <cstdint>
#include <string>

#include "gcnc/amdgcn/output/code_object.h"
#include "gcnc/support/vec.h"

namespace gcnc::output {

// Both append the same document.
void writeMetadataYaml(const CodeObject& object, std::string& out);
void writeMetadataMsgpack(const CodeObject& object, Vec<uint8_t>& out);

}  // namespace gcnc::output
