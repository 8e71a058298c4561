; Bit counts of values that leave junk above them in their registers.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %lane
  %result = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %lane
  %mine.words = load <2 x i64>, ptr addrspace(1) %mine, align 8
  %bits = extractelement <2 x i64> %mine.words, i32 0
  %amount = extractelement <2 x i64> %mine.words, i32 1
  %shift = and i64 %amount, 63
  %x = lshr i64 %bits, %shift
  %x3 = trunc i64 %x to i3
  %leading3 = call i3 @llvm.ctlz.i3(i3 %x3, i1 false)
  %trailing3 = call i3 @llvm.cttz.i3(i3 %x3, i1 false)
  %nonzero3 = or i3 %x3, 2
  %quick3 = call i3 @llvm.ctlz.i3(i3 %nonzero3, i1 true)
  %ones3 = call i3 @llvm.ctpop.i3(i3 %x3)
  %leading3.word = zext i3 %leading3 to i32
  %trailing3.word = zext i3 %trailing3 to i32
  %quick3.word = zext i3 %quick3 to i32
  %ones3.word = zext i3 %ones3 to i32
  %x13 = trunc i64 %x to i13
  %leading13 = call i13 @llvm.ctlz.i13(i13 %x13, i1 false)
  %trailing13 = call i13 @llvm.cttz.i13(i13 %x13, i1 false)
  %nonzero13 = or i13 %x13, 2
  %quick13 = call i13 @llvm.ctlz.i13(i13 %nonzero13, i1 true)
  %ones13 = call i13 @llvm.ctpop.i13(i13 %x13)
  %leading13.word = zext i13 %leading13 to i32
  %trailing13.word = zext i13 %trailing13 to i32
  %quick13.word = zext i13 %quick13 to i32
  %ones13.word = zext i13 %ones13 to i32
  %x31 = trunc i64 %x to i31
  %leading31 = call i31 @llvm.ctlz.i31(i31 %x31, i1 false)
  %trailing31 = call i31 @llvm.cttz.i31(i31 %x31, i1 false)
  %nonzero31 = or i31 %x31, 2
  %quick31 = call i31 @llvm.ctlz.i31(i31 %nonzero31, i1 true)
  %ones31 = call i31 @llvm.ctpop.i31(i31 %x31)
  %leading31.word = zext i31 %leading31 to i32
  %trailing31.word = zext i31 %trailing31 to i32
  %quick31.word = zext i31 %quick31 to i32
  %ones31.word = zext i31 %ones31 to i32
  %x33 = trunc i64 %x to i33
  %leading33 = call i33 @llvm.ctlz.i33(i33 %x33, i1 false)
  %trailing33 = call i33 @llvm.cttz.i33(i33 %x33, i1 false)
  %nonzero33 = or i33 %x33, 2
  %quick33 = call i33 @llvm.ctlz.i33(i33 %nonzero33, i1 true)
  %ones33 = call i33 @llvm.ctpop.i33(i33 %x33)
  %leading33.word = trunc i33 %leading33 to i32
  %trailing33.word = trunc i33 %trailing33 to i32
  %quick33.word = trunc i33 %quick33 to i32
  %ones33.word = trunc i33 %ones33 to i32
  %r0 = insertelement <16 x i32> poison, i32 %leading3.word, i32 0
  %r1 = insertelement <16 x i32> %r0, i32 %trailing3.word, i32 1
  %r2 = insertelement <16 x i32> %r1, i32 %quick3.word, i32 2
  %r3 = insertelement <16 x i32> %r2, i32 %ones3.word, i32 3
  %r4 = insertelement <16 x i32> %r3, i32 %leading13.word, i32 4
  %r5 = insertelement <16 x i32> %r4, i32 %trailing13.word, i32 5
  %r6 = insertelement <16 x i32> %r5, i32 %quick13.word, i32 6
  %r7 = insertelement <16 x i32> %r6, i32 %ones13.word, i32 7
  %r8 = insertelement <16 x i32> %r7, i32 %leading31.word, i32 8
  %r9 = insertelement <16 x i32> %r8, i32 %trailing31.word, i32 9
  %r10 = insertelement <16 x i32> %r9, i32 %quick31.word, i32 10
  %r11 = insertelement <16 x i32> %r10, i32 %ones31.word, i32 11
  %r12 = insertelement <16 x i32> %r11, i32 %leading33.word, i32 12
  %r13 = insertelement <16 x i32> %r12, i32 %trailing33.word, i32 13
  %r14 = insertelement <16 x i32> %r13, i32 %quick33.word, i32 14
  %r15 = insertelement <16 x i32> %r14, i32 %ones33.word, i32 15
  store <16 x i32> %r15, ptr addrspace(1) %result, align 8
  ret void
}
