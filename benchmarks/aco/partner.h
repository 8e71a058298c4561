// The other stage for a lone vertex or fragment shader. Both compilers drop a varying that one
// stage does not use, so a partner uses them all.
#pragma once

#include "gcnc/benchmarks/aco/reflection.h"

namespace gcnc::benchmarks {

// A vertex partner copies each attribute to the varying of its location. A fragment partner adds up
// all components of all varyings.
Words partnerOf(const Interface& lone);

}  // namespace gcnc::benchmarks
