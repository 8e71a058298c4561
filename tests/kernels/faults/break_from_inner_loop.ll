; Lanes leave the inner loop at different times, some for the outer latch and some for good, and
; the outer loop ends on a comparison made in the inner one.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %lane
  %result = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %lane
  %mine.words = load <2 x i32>, ptr addrspace(1) %mine, align 8
  %a = extractelement <2 x i32> %mine.words, i32 0
  %b = extractelement <2 x i32> %mine.words, i32 1
  %budget = and i32 %b, 31
  br label %outer
outer:
  %state = phi i32 [ %a, %entry ], [ %stepped, %outer.latch ]
  %spent = phi i32 [ 0, %entry ], [ %total, %outer.latch ]
  br label %inner
inner:
  %x = phi i32 [ %state, %outer ], [ %stepped, %inner.latch ]
  %steps = phi i32 [ %spent, %outer ], [ %total, %inner.latch ]
  %scaled = mul i32 %x, 1664525
  %stepped = add i32 %scaled, 1013904223
  %total = add i32 %steps, 1
  %exhausted = icmp ugt i32 %total, %budget
  %rare = icmp ult i32 %stepped, 100000000
  br i1 %rare, label %after, label %inner.latch
inner.latch:
  %again = icmp slt i32 %stepped, 0
  br i1 %again, label %inner, label %outer.latch
outer.latch:
  br i1 %exhausted, label %after, label %outer
after:
  %late = zext i1 %exhausted to i32
  %r0 = insertelement <4 x i32> poison, i32 %stepped, i32 0
  %r1 = insertelement <4 x i32> %r0, i32 %total, i32 1
  %r2 = insertelement <4 x i32> %r1, i32 %late, i32 2
  %r3 = insertelement <4 x i32> %r2, i32 %spent, i32 3
  store <4 x i32> %r3, ptr addrspace(1) %result, align 8
  ret void
}
