; Pairs of 16-bit integers: packed opcodes from gfx9, SDWA on gfx8.
target triple = "amdgcn-amd-amdhsa"

%Results = type <{ <2 x i16>, <2 x i16>, <2 x i16>, <2 x i16>, <2 x i16>, <2 x i16>, <2 x i16>, <2 x i16>, <2 x i16>, <2 x i16>, <2 x i16>, <2 x i16>, <2 x i16>, <4 x i8> }>

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %lane
  %result = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %lane
  %operands = load [3 x <2 x i16>], ptr addrspace(1) %mine
  %a = extractvalue [3 x <2 x i16>] %operands, 0
  %b = extractvalue [3 x <2 x i16>] %operands, 1
  %c = extractvalue [3 x <2 x i16>] %operands, 2
  %sum = add <2 x i16> %a, %b
  %difference = sub <2 x i16> %a, %c
  %product = mul <2 x i16> %a, %b
  %mad = add <2 x i16> %product, %c
  %count = and <2 x i16> %b, splat (i16 15)
  %left = shl <2 x i16> %a, %count
  %right = lshr <2 x i16> %a, %count
  %least = call <2 x i16> @llvm.smin(<2 x i16> %a, <2 x i16> %b)
  %most = call <2 x i16> @llvm.umax(<2 x i16> %a, <2 x i16> %c)
  %uaddsat = call <2 x i16> @llvm.uadd.sat(<2 x i16> %a, <2 x i16> %b)
  %ssubsat = call <2 x i16> @llvm.ssub.sat(<2 x i16> %a, <2 x i16> %b)
  %absolute = call <2 x i16> @llvm.abs(<2 x i16> %c, i1 false)
  %swapped = call <2 x i16> @llvm.bswap(<2 x i16> %a)
  %crossed = shufflevector <2 x i16> %a, <2 x i16> %b, <2 x i32> <i32 1, i32 2>
  %biased = add <2 x i16> %crossed, <i16 -3, i16 5>
  %less = icmp slt <2 x i16> %a, %b
  %chosen = select <2 x i1> %less, <2 x i16> %c, <2 x i16> %sum
  %bytes = bitcast <2 x i16> %a to <4 x i8>
  %squares = mul <4 x i8> %bytes, %bytes
  %r0 = insertvalue %Results poison, <2 x i16> %sum, 0
  %r1 = insertvalue %Results %r0, <2 x i16> %difference, 1
  %r2 = insertvalue %Results %r1, <2 x i16> %mad, 2
  %r3 = insertvalue %Results %r2, <2 x i16> %left, 3
  %r4 = insertvalue %Results %r3, <2 x i16> %right, 4
  %r5 = insertvalue %Results %r4, <2 x i16> %least, 5
  %r6 = insertvalue %Results %r5, <2 x i16> %most, 6
  %r7 = insertvalue %Results %r6, <2 x i16> %uaddsat, 7
  %r8 = insertvalue %Results %r7, <2 x i16> %ssubsat, 8
  %r9 = insertvalue %Results %r8, <2 x i16> %absolute, 9
  %r10 = insertvalue %Results %r9, <2 x i16> %swapped, 10
  %r11 = insertvalue %Results %r10, <2 x i16> %biased, 11
  %r12 = insertvalue %Results %r11, <2 x i16> %chosen, 12
  %r13 = insertvalue %Results %r12, <4 x i8> %squares, 13
  store %Results %r13, ptr addrspace(1) %result, align 16
  ret void
}
