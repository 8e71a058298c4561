// What every shader can use. inputs.cc fills it with the same random contents for both drivers.

// Where lavapipe lacks a feature, it gets the same result a longer way.
layout(constant_id = 0) const bool kIsLavapipe = false;

layout(set = 0, binding = 1) readonly buffer Words { uvec4 words[1024]; };  // many are edge values
layout(set = 0, binding = 2) readonly buffer Floats { vec4 floats[1024]; };  // from -1 to 1
// Binding 3 is a uniform buffer of such floats.
layout(set = 0, binding = 4) buffer Scratch { uint scratch[16384]; };  // zeros; it must end up equal
layout(set = 0, binding = 5) readonly buffer Lists { uint items[]; } lists[4];
layout(set = 0, binding = 6) uniform Palettes { vec4 colors[16]; } palettes[3];

// All have levels, and all but the first two filter linearly within and between them.
layout(set = 1, binding = 0) uniform usampler2D integers;
layout(set = 1, binding = 1) uniform sampler2D blocky;  // mirrored in x, with a white border in y
layout(set = 1, binding = 2) uniform sampler2D plane;
layout(set = 1, binding = 3) uniform sampler2DArray planes;
layout(set = 1, binding = 4) uniform sampler3D volume;
layout(set = 1, binding = 5) uniform samplerCube cube;
layout(set = 1, binding = 6) uniform samplerCubeArray cubes;
layout(set = 1, binding = 7) uniform sampler1D row;
layout(set = 1, binding = 8) uniform sampler1DArray rows;
layout(set = 1, binding = 9) uniform sampler2DShadow shadow;
layout(set = 1, binding = 10) uniform sampler2DArrayShadow shadows;
layout(set = 1, binding = 11) uniform samplerCubeShadow cubeShadow;
layout(set = 1, binding = 12) uniform sampler2D planeLevels;  // a texel's value is its level
layout(set = 1, binding = 13) uniform samplerCube cubeLevels;  // too
layout(set = 1, binding = 14) uniform sampler2D materials[3];
layout(set = 1, binding = 15) uniform texture2D pictures[2];
layout(set = 1, binding = 16) uniform sampler samplers[2];
layout(set = 1, binding = 17) uniform samplerBuffer texels;
// Vulkan cannot upload samples, so lavapipe reads the second, which has the same bytes.
layout(set = 1, binding = 18) uniform sampler2DMS multisampled;
layout(set = 1, binding = 19) uniform sampler2D samplesInRows;

// These too must end up equal.
layout(set = 2, binding = 0, rgba32f) uniform image2D floatImage;       // 48 x 40
layout(set = 2, binding = 1, rgba8) uniform image2DArray byteImages;    // 48 x 40 x 3
layout(set = 2, binding = 2, r32ui) uniform uimage2D counters;          // 48 x 40
layout(set = 2, binding = 3, rgba16f) uniform image3D halfVolume;       // 8 x 8 x 8
layout(set = 2, binding = 4, r32i) uniform iimageCube signedCube;       // 8 x 8
layout(set = 2, binding = 5, rg16ui) uniform uimage1DArray shortRows;   // 64 x 8
layout(set = 2, binding = 6, r32ui) uniform uimageBuffer counterTexels; // 512
