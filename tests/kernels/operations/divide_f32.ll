; Correctly rounded f32 division, square root and fma. A NaN is stored as 42.
target triple = "amdgcn-amd-amdhsa"

%Results = type <{ <4 x float>, <4 x float>, <4 x float>, <4 x float> }>

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %lane
  %result = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %lane
  %operands = load [3 x <4 x float>], ptr addrspace(1) %mine
  %a = extractvalue [3 x <4 x float>] %operands, 0
  %b = extractvalue [3 x <4 x float>] %operands, 1
  %c = extractvalue [3 x <4 x float>] %operands, 2
  %quotient = fdiv <4 x float> %a, %b
  %quotient.nan = fcmp uno <4 x float> %quotient, zeroinitializer
  %quotient.plain = select <4 x i1> %quotient.nan, <4 x float> splat (float 42.0), <4 x float> %quotient
  %reciprocal = fdiv <4 x float> splat (float 1.0), %c
  %reciprocal.nan = fcmp uno <4 x float> %reciprocal, zeroinitializer
  %reciprocal.plain = select <4 x i1> %reciprocal.nan, <4 x float> splat (float 42.0), <4 x float> %reciprocal
  %root = call <4 x float> @llvm.sqrt(<4 x float> %a)
  %root.nan = fcmp uno <4 x float> %root, zeroinitializer
  %root.plain = select <4 x i1> %root.nan, <4 x float> splat (float 42.0), <4 x float> %root
  %fused = call <4 x float> @llvm.fma(<4 x float> %a, <4 x float> %b, <4 x float> %c)
  %fused.nan = fcmp uno <4 x float> %fused, zeroinitializer
  %fused.plain = select <4 x i1> %fused.nan, <4 x float> splat (float 42.0), <4 x float> %fused
  %r0 = insertvalue %Results poison, <4 x float> %quotient.plain, 0
  %r1 = insertvalue %Results %r0, <4 x float> %reciprocal.plain, 1
  %r2 = insertvalue %Results %r1, <4 x float> %root.plain, 2
  %r3 = insertvalue %Results %r2, <4 x float> %fused.plain, 3
  store %Results %r3, ptr addrspace(1) %result, align 16
  ret void
}
