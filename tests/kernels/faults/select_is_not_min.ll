; Selects that look like min and max but differ on zeros and NaNs, and a clamp of a NaN.
target triple = "amdgcn-amd-amdhsa"

@specials = private addrspace(4) constant [6 x float]
    [float 0.0, float -0.0, float 0x7FF8000000000000, float 0.5, float -3.0, float 7.0]

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %lane
  %result = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %lane
  %mine.words = load <2 x i32>, ptr addrspace(1) %mine, align 8
  %a = extractelement <2 x i32> %mine.words, i32 0
  %b = extractelement <2 x i32> %mine.words, i32 1
  %a.index = urem i32 %a, 6
  %b.index = urem i32 %b, 6
  %a.place = getelementptr float, ptr addrspace(4) @specials, i32 %a.index
  %b.place = getelementptr float, ptr addrspace(4) @specials, i32 %b.index
  %x = load float, ptr addrspace(4) %a.place
  %y = load float, ptr addrspace(4) %b.place
  %is.olt = fcmp olt float %x, %y
  %olt = select i1 %is.olt, float %x, float %y
  %is.ole = fcmp ole float %x, %y
  %ole = select i1 %is.ole, float %x, float %y
  %is.oge = fcmp oge float %x, %y
  %oge = select i1 %is.oge, float %x, float %y
  %is.ult = fcmp ult float %x, %y
  %ult = select i1 %is.ult, float %x, float %y
  %is.ule = fcmp ule float %x, %y
  %ule = select i1 %is.ule, float %x, float %y
  %is.uge = fcmp uge float %x, %y
  %uge = select i1 %is.uge, float %x, float %y
  %capped = call float @llvm.minnum.f32(float %x, float 1.0)
  %clamped.high = call float @llvm.maxnum.f32(float %capped, float 0.25)
  %raised = call float @llvm.maxnum.f32(float %x, float 0.25)
  %clamped.low = call float @llvm.minnum.f32(float %raised, float 1.0)
  %r0 = insertelement <8 x float> poison, float %olt, i32 0
  %r1 = insertelement <8 x float> %r0, float %ole, i32 1
  %r2 = insertelement <8 x float> %r1, float %oge, i32 2
  %r3 = insertelement <8 x float> %r2, float %ult, i32 3
  %r4 = insertelement <8 x float> %r3, float %ule, i32 4
  %r5 = insertelement <8 x float> %r4, float %uge, i32 5
  %r6 = insertelement <8 x float> %r5, float %clamped.high, i32 6
  %r7 = insertelement <8 x float> %r6, float %clamped.low, i32 7
  store <8 x float> %r7, ptr addrspace(1) %result, align 8
  ret void
}
