#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "results.glsl"

layout(buffer_reference, buffer_reference_align = 16) readonly buffer Quad { uvec4 value; };
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Dwords { uint at[]; };
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16) buffer Node {
  Node next;
  uint value;
  uint visits;
};
layout(push_constant) uniform Addresses {
  Quad quads;  // the words
  Node nodes;  // the scratch buffer
};

void main() {
  uvec4 n = wordsAt(0);
  same(quads.value);
  same(quads[n.x % 1024].value);
  same((quads + groupId()).value);
  same(Dwords(uint64_t(quads) + n.y % 4000 * 4).at[n.z % 8]);
  same(Dwords(uvec2(quads + 1000)).at[id() % 64]);
  Quad chosen = (n.w & 1) != 0 ? quads + 3 : quads + 900;
  same(chosen.value);

  // A ring in each workgroup.
  Node first = nodes + groupId() * groupSize(), node = nodes + id();
  node.next = first + (gl_LocalInvocationIndex * 5 + 1) % groupSize();
  node.value = n.x;
  memoryBarrierBuffer();
  barrier();
  uint sum = 0;
  for (uint i = 0; i < n.y % 5; ++i, node = node.next) sum += node.value;
  atomicAdd(node.visits, 1);
  same(uvec2(sum, uint64_t(node) - uint64_t(first)));
  barrier();
  nodes[id()].next = Node(0ul);  // addresses differ between the drivers
}
