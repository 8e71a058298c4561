// The part of a driver that all stages share: memory, descriptor tables, compiling, and user SGPRs.
#pragma once

#include <array>
#include <stdexcept>

#include "gcnc/examples/driver/work.h"
#include "gcnc/sim/simulator.h"

namespace driver {

template <typename T>
T valueOf(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

struct LoadedShader {
  gcnc::SpirvBinary binary;
  sim::Program program;
};

// What changes from one dispatch or draw to the next.
struct CallState {
  std::array<uint32_t, 3> workgroups{};
  uint32_t vertexBuffers = 0;    // a pointer
  uint32_t samplePositions = 0;  // too
  uint32_t baseVertex = 0;
  uint32_t baseInstance = 0;
  uint32_t view = 0;
};

class Device {
 public:
  // Uploads the resources, and writes a table of descriptors for each set.
  Device(const gcnc::CompileOptions& options, Environment& environment);

  // Adds the pipeline layout and the specialisation constants to `shader`.
  LoadedShader load(gcnc::SpirvShader shader,
                    const std::array<gcnc::ColorFormat, 8>& colorFormats = {});
  // Gives the 32-bit pointer to a copy.
  uint32_t addTable(const Words& words);
  // Gives the pointer to their descriptors.
  uint32_t bindVertexBuffers(const std::vector<VertexBuffer>& buffers);
  Words userSgprsOf(const LoadedShader& shader, const CallState& call) const;
  // Brings back what shaders have written.
  void finish();

  sim::Memory memory;

 private:
  void addDescriptor(const Resource& resource, uint64_t address, Words& table);
  void copy(Resource& resource, uint64_t address, bool toDevice);

  gcnc::CompileOptions options_;
  Environment& environment_;
  gcnc::Compiler compiler_;
  uint64_t nextTable_;
  std::vector<uint64_t> addresses_;  // of the resources
  std::vector<gcnc::DescriptorBinding> bindings_;
  Words pushConstants_;
  Words tables_;  // the pointer to each
  uint32_t tablesPointer_;
  uint32_t pushConstantsPointer_;
};

}  // namespace driver
