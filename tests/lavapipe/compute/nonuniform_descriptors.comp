#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_nonuniform_qualifier : require
#include "results.glsl"

// Lavapipe takes constant indices only.
#define ONE_OF_TWO(index, of) (!kIsLavapipe ? of(nonuniformEXT(index)) : index == 0 ? of(0) : of(1))
#define ITEM(i) uvec2(lists[i].items[id() % 64], lists[i].items.length())
#define FIRST_ITEM(i) lists[i].items[0]
#define COLOR(i) palettes[i].colors[5]
#define MATERIAL(i) textureLod(materials[i], place, 0)
#define SIZE(i) textureSize(materials[i], 0)
#define PICTURE(i) textureLod(nonuniformEXT(sampler2D(pictures[i], samplers[i])), place, 0)

void main() {
  vec2 place = floatsAt(0).xy;
  uvec4 n = wordsAt(0) >> 3 & 1u;
  same(ONE_OF_TWO(n.x, ITEM));
  same(ONE_OF_TWO(n.y, FIRST_ITEM));
  near(ONE_OF_TWO(n.z, COLOR), 0);
  same(ONE_OF_TWO(n.x, SIZE));
  near(ONE_OF_TWO(n.y, PICTURE), 1e-5);
  if (place.x > 0) near(ONE_OF_TWO(n.w, MATERIAL), 1e-5);
}
