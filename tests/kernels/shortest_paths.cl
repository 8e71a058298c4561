// One round of Bellman-Ford: relaxes the edges of every node that has been reached.
#include "builtins.clh"

kernel void shortest_paths(global uint* next, global const uint* distances,
                           global const uint* edgeStarts, global const uint* targets,
                           global const uchar* lengths, uint nodes, uint horizon) {
  const uint node = get_global_id(0);
  if (node >= nodes || distances[node] >= horizon) return;
  for (uint edge = edgeStarts[node]; edge < edgeStarts[node + 1]; ++edge) {
    const uint distance = distances[node] + lengths[edge];
    if (distance < distances[targets[edge]]) atomic_min(&next[targets[edge]], distance);
  }
}
