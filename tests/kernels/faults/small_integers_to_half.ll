; Narrow integers, cut from wider ones, to f16 and back.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %lane
  %result = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %lane
  %word = load i32, ptr addrspace(1) %mine
  %x16 = trunc i32 %word to i16
  %x12 = trunc i32 %word to i12
  %x8 = trunc i32 %word to i8
  %x1 = trunc i32 %word to i1
  %u16 = uitofp i16 %x16 to half
  %s16 = sitofp i16 %x16 to half
  %s12 = sitofp i12 %x12 to half
  %u8 = uitofp i8 %x8 to half
  %s8 = sitofp i8 %x8 to half
  %s1 = sitofp i1 %x1 to half
  %s32 = sitofp i32 %word to half
  %rounded = fptosi half %s12 to i16
  %back = bitcast i16 %rounded to half
  %r0 = insertelement <8 x half> poison, half %u16, i32 0
  %r1 = insertelement <8 x half> %r0, half %s16, i32 1
  %r2 = insertelement <8 x half> %r1, half %s12, i32 2
  %r3 = insertelement <8 x half> %r2, half %u8, i32 3
  %r4 = insertelement <8 x half> %r3, half %s8, i32 4
  %r5 = insertelement <8 x half> %r4, half %s1, i32 5
  %r6 = insertelement <8 x half> %r5, half %s32, i32 6
  %r7 = insertelement <8 x half> %r6, half %back, i32 7
  store <8 x half> %r7, ptr addrspace(1) %result, align 8
  ret void
}
