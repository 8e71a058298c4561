; A mask that makes a 24-bit multiply possible may go only if that multiply is really used.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %lane
  %result = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %lane
  %mine.words = load <2 x i64>, ptr addrspace(1) %mine, align 8
  %a = extractelement <2 x i64> %mine.words, i32 0
  %b = extractelement <2 x i64> %mine.words, i32 1
  %a24 = and i64 %a, 16777215
  %b24 = and i64 %b, 16777215
  %b25 = and i64 %b, 33554431
  %a.top = shl i64 %a, 40
  %a.signed = ashr i64 %a.top, 40
  %product = mul i64 %a24, %b24
  %fused = add i64 %product, %b
  %too.wide = mul i64 %a24, %b25
  %mixed.signs = mul i64 %a.signed, %b24
  %square = mul i64 %a.signed, %a.signed
  %high = lshr i64 %square, 32
  %r0 = insertelement <4 x i64> poison, i64 %fused, i32 0
  %r1 = insertelement <4 x i64> %r0, i64 %too.wide, i32 1
  %r2 = insertelement <4 x i64> %r1, i64 %mixed.signs, i32 2
  %r3 = insertelement <4 x i64> %r2, i64 %high, i32 3
  store <4 x i64> %r3, ptr addrspace(1) %result, align 8
  ret void
}
