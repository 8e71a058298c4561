; Correctly rounded f64 division, square root and fma. A NaN is stored as 42.
target triple = "amdgcn-amd-amdhsa"

%Results = type <{ <2 x double>, <2 x double>, <2 x double>, <2 x double> }>

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %lane
  %result = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %lane
  %operands = load [3 x <2 x double>], ptr addrspace(1) %mine
  %a = extractvalue [3 x <2 x double>] %operands, 0
  %b = extractvalue [3 x <2 x double>] %operands, 1
  %c = extractvalue [3 x <2 x double>] %operands, 2
  %quotient = fdiv <2 x double> %a, %b
  %quotient.nan = fcmp uno <2 x double> %quotient, zeroinitializer
  %quotient.plain = select <2 x i1> %quotient.nan, <2 x double> splat (double 42.0), <2 x double> %quotient
  %reciprocal = fdiv <2 x double> splat (double 1.0), %c
  %reciprocal.nan = fcmp uno <2 x double> %reciprocal, zeroinitializer
  %reciprocal.plain = select <2 x i1> %reciprocal.nan, <2 x double> splat (double 42.0), <2 x double> %reciprocal
  %root = call <2 x double> @llvm.sqrt(<2 x double> %a)
  %root.nan = fcmp uno <2 x double> %root, zeroinitializer
  %root.plain = select <2 x i1> %root.nan, <2 x double> splat (double 42.0), <2 x double> %root
  %fused = call <2 x double> @llvm.fma(<2 x double> %a, <2 x double> %b, <2 x double> %c)
  %fused.nan = fcmp uno <2 x double> %fused, zeroinitializer
  %fused.plain = select <2 x i1> %fused.nan, <2 x double> splat (double 42.0), <2 x double> %fused
  %r0 = insertvalue %Results poison, <2 x double> %quotient.plain, 0
  %r1 = insertvalue %Results %r0, <2 x double> %reciprocal.plain, 1
  %r2 = insertvalue %Results %r1, <2 x double> %root.plain, 2
  %r3 = insertvalue %Results %r2, <2 x double> %fused.plain, 3
  store %Results %r3, ptr addrspace(1) %result, align 16
  ret void
}
