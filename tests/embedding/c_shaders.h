// Shaders that are built in C. Between them they make every call of the builder.
#pragma once

#include <gcnc.h>

#ifdef __cplusplus
extern "C" {
#endif

void buildKernelInC(gcnc_shader* s);
void buildPixelShaderInC(gcnc_shader* s);
void buildShaderPartInC(gcnc_shader* s);

#ifdef __cplusplus
}
#endif
