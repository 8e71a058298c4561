; Single operations on pairs of f16. A NaN is stored as 42.
target triple = "amdgcn-amd-amdhsa"

%Results = type <{ <2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half>, <2 x half> }>

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %lane
  %result = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %lane
  %operands = load [3 x <2 x half>], ptr addrspace(1) %mine
  %a = extractvalue [3 x <2 x half>] %operands, 0
  %b = extractvalue [3 x <2 x half>] %operands, 1
  %c = extractvalue [3 x <2 x half>] %operands, 2
  %sum = fadd <2 x half> %a, %b
  %sum.nan = fcmp uno <2 x half> %sum, zeroinitializer
  %sum.plain = select <2 x i1> %sum.nan, <2 x half> splat (half 42.0), <2 x half> %sum
  %difference = fsub <2 x half> %a, %c
  %difference.nan = fcmp uno <2 x half> %difference, zeroinitializer
  %difference.plain = select <2 x i1> %difference.nan, <2 x half> splat (half 42.0), <2 x half> %difference
  %product = fmul <2 x half> %a, %b
  %product.nan = fcmp uno <2 x half> %product, zeroinitializer
  %product.plain = select <2 x i1> %product.nan, <2 x half> splat (half 42.0), <2 x half> %product
  %quotient = fdiv <2 x half> %a, %b
  %quotient.nan = fcmp uno <2 x half> %quotient, zeroinitializer
  %quotient.plain = select <2 x i1> %quotient.nan, <2 x half> splat (half 42.0), <2 x half> %quotient
  %scaled = fmul <2 x half> %c, <half 0.5, half -2.0>
  %scaled.nan = fcmp uno <2 x half> %scaled, zeroinitializer
  %scaled.plain = select <2 x i1> %scaled.nan, <2 x half> splat (half 42.0), <2 x half> %scaled
  %floor = call <2 x half> @llvm.floor(<2 x half> %a)
  %floor.nan = fcmp uno <2 x half> %floor, zeroinitializer
  %floor.plain = select <2 x i1> %floor.nan, <2 x half> splat (half 42.0), <2 x half> %floor
  %root = call <2 x half> @llvm.sqrt(<2 x half> %b)
  %root.nan = fcmp uno <2 x half> %root, zeroinitializer
  %root.plain = select <2 x i1> %root.nan, <2 x half> splat (half 42.0), <2 x half> %root
  %signed = call <2 x half> @llvm.copysign(<2 x half> %a, <2 x half> %b)
  %signed.nan = fcmp uno <2 x half> %signed, zeroinitializer
  %signed.plain = select <2 x i1> %signed.nan, <2 x half> splat (half 42.0), <2 x half> %signed
  %r0 = insertvalue %Results poison, <2 x half> %sum.plain, 0
  %r1 = insertvalue %Results %r0, <2 x half> %difference.plain, 1
  %r2 = insertvalue %Results %r1, <2 x half> %product.plain, 2
  %r3 = insertvalue %Results %r2, <2 x half> %quotient.plain, 3
  %r4 = insertvalue %Results %r3, <2 x half> %scaled.plain, 4
  %r5 = insertvalue %Results %r4, <2 x half> %floor.plain, 5
  %r6 = insertvalue %Results %r5, <2 x half> %root.plain, 6
  %r7 = insertvalue %Results %r6, <2 x half> %signed.plain, 7
  store %Results %r7, ptr addrspace(1) %result, align 16
  ret void
}
