#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

// Lavapipe takes constant indices only.
#define ONE_OF_THREE(index, of) (!kIsLavapipe ? of(index) : index == 0 ? of(0) : index == 1 ? of(1) : of(2))
#define ITEM(i) uvec2(lists[i].items[id() % 64], lists[i].items.length())
#define COLOR(i) palettes[i].colors[id() % 16]
#define MATERIAL(i) textureLod(materials[i], place, 1)

void main() {
  vec2 place = floatsAt(0).xy;
  same(ITEM(3));
  near(COLOR(2), 0);
  near(MATERIAL(1), 1e-5);
  near(textureLod(sampler2D(pictures[1], samplers[0]), place, 0), 1e-5);
  near(textureLod(sampler2D(pictures[0], samplers[1]), place, 0), 1e-5);
  for (uint i = groupId() % 2; i < 3; ++i) {
    same(ONE_OF_THREE(i, ITEM));
    near(ONE_OF_THREE(i, COLOR), 0);
    near(ONE_OF_THREE(i, MATERIAL), 1e-5);
  }
}
