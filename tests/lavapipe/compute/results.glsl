// A compute shader lists its results, each with its line and tolerance, and the test compares the
// two lists. It runs in 2 x 2 x 2 workgroups.
#include "../resources.glsl"

#ifndef WORKGROUP
#define WORKGROUP local_size_x = 48
#endif
layout(WORKGROUP) in;

struct Result {
  uvec4 bits;
  uint line;
  uint floatBits;  // zero for integers
  float tolerance;
};
layout(set = 0, binding = 0) writeonly buffer Results { Result results[]; };

uint groupSize() { return gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z; }
uint groupId() { return gl_WorkGroupID.x + 2 * gl_WorkGroupID.y + 4 * gl_WorkGroupID.z; }
uint id() { return groupId() * groupSize() + gl_LocalInvocationIndex; }

// Input `n` of this invocation.
uvec4 wordsAt(uint n) { return words[(id() * (2 * n + 1) + 89 * n) % 1024]; }
vec4 floatsAt(uint n) { return floats[(id() * (2 * n + 1) + 89 * n) % 1024]; }

uint resultCount = 0;
void record(Result result) { results[resultCount++ * 8 * groupSize() + id()] = result; }

#define PADDED(scalar, two, three, four, to) \
  to padded(scalar x) { return to(x, 0, 0, 0); } \
  to padded(two x) { return to(x, 0, 0); } \
  to padded(three x) { return to(x, 0); } \
  to padded(four x) { return to(x); }
PADDED(bool, bvec2, bvec3, bvec4, uvec4)
PADDED(int, ivec2, ivec3, ivec4, uvec4)
PADDED(uint, uvec2, uvec3, uvec4, uvec4)
PADDED(float, vec2, vec3, vec4, vec4)

// Integers and booleans.
#define same(x) record(Result(padded(x), __LINE__, 0, 0))
// Floats may differ by `tolerance` times their size, or times one if they are smaller than that.
#define near(x, tolerance) record(Result(floatBitsToUint(padded(x)), __LINE__, 32, tolerance))
#define nearColumns(m, tolerance) for (int c_ = 0; c_ < m.length(); ++c_) near(m[c_], tolerance)
#define nearDoubles(v, tolerance) record(Result(bitsOfDoubles(v), __LINE__, 64, tolerance))
