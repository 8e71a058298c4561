#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require
#include "results.glsl"

// Ten bytes, so every other one is not aligned to a dword.
struct Block {
  uint16_t scale;
  i8vec3 steps;
  uint8_t flags;
  i16vec2 range;
};
layout(set = 0, binding = 1, scalar) readonly buffer Blocks { Block blocks[]; };
layout(set = 0, binding = 1) readonly buffer Bytes { int8_t bytes[]; };
layout(set = 0, binding = 1) readonly buffer Longs { u64vec2 longs[]; };
struct Written {
  Block block;
  f16vec3 halves;
  uint8_t marks[6];
};
layout(set = 0, binding = 4, scalar) buffer Output { Written written[]; };

void show(Block block) {
  same(ivec4(block.steps, block.flags));
  same(ivec3(block.scale, block.range));
}

void main() {
  uvec4 n = wordsAt(0);
  show(blocks[n.x % 1000]);
  show(blocks[groupId()]);
  same(ivec3(bytes[n.y % 16384], bytes[groupId()], bytes[7]));
  same(unpack32(longs[n.z % 1024].y));
  written[id()].block = blocks[n.w % 1000];
  written[id()].halves = f16vec3(n.xyz >> 22);
  written[id()].marks[n.x % 6] = uint8_t(n.y);
  near(vec3(written[id()].halves), 0);
}
