; Wide sums and differences whose low words are uniform and whose high words are not, and the
; reverse: a carry must move between SCC and a lane mask.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %lane
  %result = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %lane
  %in.words = load <2 x i64>, ptr addrspace(1) %in, align 8
  %u = extractelement <2 x i64> %in.words, i32 0
  %v = extractelement <2 x i64> %in.words, i32 1
  %x = load i64, ptr addrspace(1) %mine
  %u.wide = zext i64 %u to i128
  %v.wide = zext i64 %v to i128
  %x.wide = zext i64 %x to i128
  %x.high = shl i128 %x.wide, 64
  %v.high = shl i128 %v.wide, 64
  %uniform.low = or i128 %x.high, %u.wide
  %uniform.high = or i128 %v.high, %x.wide
  %sum = add i128 %uniform.low, %v.wide
  %difference = sub i128 %v.wide, %uniform.low
  %reverse = add i128 %uniform.high, %u.wide
  %both = sub i128 %uniform.high, %uniform.low
  %r0 = insertelement <4 x i128> poison, i128 %sum, i32 0
  %r1 = insertelement <4 x i128> %r0, i128 %difference, i32 1
  %r2 = insertelement <4 x i128> %r1, i128 %reverse, i32 2
  %r3 = insertelement <4 x i128> %r2, i128 %both, i32 3
  store <4 x i128> %r3, ptr addrspace(1) %result, align 8
  ret void
}
