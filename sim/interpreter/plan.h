// What the interpreter works out once for a function: the order of its blocks, and where its
// values lie among the cells of a call.
#pragma once

#include <cstdint>
#include <vector>

#include "gcnc/ir/function.h"
#include "gcnc/sim/interpreter/lanes.h"

namespace gcnc::sim {

class Plan {
 public:
  // A wave passes the stops in order. Every edge points forward but those to a loop's header, and
  // a loop is a range of stops.
  struct Stop {
    const ir::Block* block;  // runs if lanes wait for it
    // At the end of a loop: `block` is the header, and if lanes wait for it the wave goes back.
    bool endsLoop = false;
    uint32_t headerStop = 0;
  };

  Plan(const ir::Function& fn, unsigned laneCount);

  // `cells` are those of a call, and start as a copy of initialCells.
  LaneValues view(ir::Value value, Cell* cells) const { return view(places_[value.id], cells); }
  LaneValues variable(uint64_t index, Cell* cells) const { return view(variables_[index], cells); }

  const ir::Function& fn;
  std::vector<Stop> stops;
  std::vector<Cell> initialCells;  // constants and variables; zeros follow
  size_t cellCount = 0;

 private:
  struct Place {
    size_t offset = 0;
    LaneValues shape;  // without cells; all zero until the value has a place
  };

  static LaneValues view(const Place& place, Cell* cells) {
    LaneValues values = place.shape;
    values.cells = cells + place.offset;
    return values;
  }
  Place allocate(Type type, unsigned laneCount);
  Place allocateFilled(Type type, unsigned laneCount, Cell pattern);

  std::vector<Place> places_;
  std::vector<Place> variables_;
};

}  // namespace gcnc::sim
