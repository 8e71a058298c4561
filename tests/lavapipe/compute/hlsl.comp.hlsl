// HLSL's buffers and matrices. It fills in the Result of results.glsl.
struct Result {
  float4 value;
  uint sourceLine;
  uint floatBits;
  float tolerance;
};
struct Particle {
  float4 position;
  float2 speed;
  float2 size;
};
[[vk::binding(0)]] RWStructuredBuffer<Result> results;
[[vk::binding(1)]] ByteAddressBuffer words;
[[vk::binding(2)]] StructuredBuffer<Particle> particles;
[[vk::binding(3)]] cbuffer Camera {
  float4x4 view;
  row_major float3x4 model;
};
[[vk::binding(4)]] RWByteAddressBuffer scratch;
[[vk::binding(2, 1)]] Texture2D plane;
[[vk::binding(2, 1)]] SamplerState planeSampler;

static uint place;
groupshared uint greatest;

void record(Result result) {
  results[place] = result;
  place += 96;
}
#define near(x, tolerance) { Result result = {x, __LINE__, 32, tolerance}; record(result); }

[numthreads(48, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
  if (any(id.yz != 0)) return;
  place = id.x;
  Particle particle = particles[id.x];
  near(mul(view, float4(mul(model, particle.position), 1)), 2e-6);
  near(mul(particle.position, view), 1e-6);
  near(float4(saturate(particle.speed), rcp(particle.size.x), frac(particle.size.y)), 4e-7);
  near(plane.SampleLevel(planeSampler, particle.speed, 1), 1e-5);

  uint3 bits = words.Load3(12 * id.x);
  scratch.Store2(8 * id.x, bits.zx);
  if (lane == 0) greatest = 0;
  GroupMemoryBarrierWithGroupSync();
  InterlockedMax(greatest, bits.y % 1000);
  GroupMemoryBarrierWithGroupSync();
  near(float4(greatest, countbits(bits.x), f16tof32(bits.z & 0x3fff), 0), 0);
}
