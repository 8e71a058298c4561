// The two calls of the example driver, carried out by Mesa's lavapipe. They throw
// std::runtime_error.
#pragma once

#include "gcnc/examples/driver/work.h"

namespace gcnc::test::lavapipe {

void dispatch(const driver::Dispatch& work, driver::Environment& environment);
// It gives no depth if there are several samples.
driver::Picture render(const driver::RenderPass& pass, driver::Environment& environment);

}  // namespace gcnc::test::lavapipe
