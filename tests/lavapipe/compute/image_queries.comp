#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  int level = int(groupId() % 3);
  same(ivec4(textureSize(plane, level), textureSize(cube, level)));
  same(textureSize(planes, level));
  same(textureSize(volume, level));
  same(textureSize(cubes, level));
  same(ivec4(textureSize(row, level), textureSize(rows, level), textureSize(texels)));
  same(ivec3(textureQueryLevels(plane), textureQueryLevels(cubes), textureQueryLevels(rows)));
  same(ivec4(imageSize(floatImage), imageSize(signedCube)));
  same(imageSize(byteImages));
  same(imageSize(halfVolume));
  same(ivec3(imageSize(shortRows), imageSize(counterTexels)));
}
