; Private and LDS addresses whose variable part alone is negative or past the end. Folding the
; constant part into the instruction fails the range check of older chips.
target triple = "amdgcn-amd-amdhsa"

@shared = internal addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %lane
  %result = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %lane
  %array = alloca [16 x i32], addrspace(5)
  %words = load <16 x i32>, ptr addrspace(1) %mine, align 4
  store <16 x i32> %words, ptr addrspace(5) %array, align 4
  %a = extractelement <16 x i32> %words, i32 0
  %negative = or i32 %a, -8
  %below = getelementptr i32, ptr addrspace(5) %array, i32 %negative
  %up = getelementptr i32, ptr addrspace(5) %below, i32 9
  %from.below = load i32, ptr addrspace(5) %up
  %large = sub i32 20, %negative
  %above = getelementptr i32, ptr addrspace(5) %array, i32 %large
  %down = getelementptr i32, ptr addrspace(5) %above, i32 -17
  store i32 %lane, ptr addrspace(5) %down
  %changed = load i32, ptr addrspace(5) %up
  %slot = getelementptr i32, ptr addrspace(3) @shared, i32 %lane
  store i32 %a, ptr addrspace(3) %slot
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %shared.below = getelementptr i32, ptr addrspace(3) @shared, i32 %negative
  %shared.up = getelementptr i32, ptr addrspace(3) %shared.below, i32 40
  %neighbour = load i32, ptr addrspace(3) %shared.up
  %r0 = insertelement <4 x i32> poison, i32 %from.below, i32 0
  %r1 = insertelement <4 x i32> %r0, i32 %changed, i32 1
  %r2 = insertelement <4 x i32> %r1, i32 %neighbour, i32 2
  %r3 = insertelement <4 x i32> %r2, i32 %a, i32 3
  store <4 x i32> %r3, ptr addrspace(1) %result, align 8
  ret void
}
