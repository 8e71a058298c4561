; Bit counts, funnel shifts and overflow at 64 bits.
target triple = "amdgcn-amd-amdhsa"

%Results = type <{ i64, i64, i64, i64, i64, i64, i64, i64 }>

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %lane
  %result = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %lane
  %operands = load [3 x i64], ptr addrspace(1) %mine
  %a = extractvalue [3 x i64] %operands, 0
  %b = extractvalue [3 x i64] %operands, 1
  %c = extractvalue [3 x i64] %operands, 2
  %leading = call i64 @llvm.ctlz(i64 %a, i1 false)
  %trailing = call i64 @llvm.cttz(i64 %b, i1 false)
  %ones = call i64 @llvm.ctpop(i64 %c)
  %counts = mul i64 %trailing, %ones
  %reversed = call i64 @llvm.bitreverse(i64 %a)
  %swapped = call i64 @llvm.bswap(i64 %b)
  %funnel = call i64 @llvm.fshl(i64 %a, i64 %b, i64 %c)
  %saddsat = call i64 @llvm.sadd.sat(i64 %a, i64 %b)
  %usubsat = call i64 @llvm.usub.sat(i64 %a, i64 %c)
  %product = mul i64 %a, %b
  %r0 = insertvalue %Results poison, i64 %leading, 0
  %r1 = insertvalue %Results %r0, i64 %counts, 1
  %r2 = insertvalue %Results %r1, i64 %reversed, 2
  %r3 = insertvalue %Results %r2, i64 %swapped, 3
  %r4 = insertvalue %Results %r3, i64 %funnel, 4
  %r5 = insertvalue %Results %r4, i64 %saddsat, 5
  %r6 = insertvalue %Results %r5, i64 %usubsat, 6
  %r7 = insertvalue %Results %r6, i64 %product, 7
  store %Results %r7, ptr addrspace(1) %result, align 16
  ret void
}
