; Division at 64 and 32 bits. Divisors are made safe.
target triple = "amdgcn-amd-amdhsa"

%Results = type <{ i64, i64, i64, i64, i64, i32, i32, i32, i32 }>

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %lane
  %result = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %lane
  %operands = load [3 x i64], ptr addrspace(1) %mine
  %a = extractvalue [3 x i64] %operands, 0
  %b = extractvalue [3 x i64] %operands, 1
  %c = extractvalue [3 x i64] %operands, 2
  %count = and i64 %c, 63
  %shifted = ashr i64 %b, %count
  %even = and i64 %shifted, -2
  %divisor = or i64 %even, 2
  %udiv = udiv i64 %a, %divisor
  %urem = urem i64 %a, %divisor
  %sdiv = sdiv i64 %a, %divisor
  %srem = srem i64 %a, %divisor
  %by7 = sdiv i64 %a, 7
  %x = trunc i64 %a to i32
  %y = trunc i64 %divisor to i32
  %udiv32 = udiv i32 %x, %y
  %urem32 = urem i32 %x, %y
  %sdiv32 = sdiv i32 %x, %y
  %srem32 = srem i32 %x, %y
  %r0 = insertvalue %Results poison, i64 %udiv, 0
  %r1 = insertvalue %Results %r0, i64 %urem, 1
  %r2 = insertvalue %Results %r1, i64 %sdiv, 2
  %r3 = insertvalue %Results %r2, i64 %srem, 3
  %r4 = insertvalue %Results %r3, i64 %by7, 4
  %r5 = insertvalue %Results %r4, i32 %udiv32, 5
  %r6 = insertvalue %Results %r5, i32 %urem32, 6
  %r7 = insertvalue %Results %r6, i32 %sdiv32, 7
  %r8 = insertvalue %Results %r7, i32 %srem32, 8
  store %Results %r8, ptr addrspace(1) %result, align 16
  ret void
}
