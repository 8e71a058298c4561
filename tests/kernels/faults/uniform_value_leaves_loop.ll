; A counter, a hash and a comparison are the same for all lanes that are still in the loop. After
; it, each lane needs them as they were when it left, by whichever exit.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %lane
  %result = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %lane
  %mine.words = load <2 x i32>, ptr addrspace(1) %mine, align 8
  %a = extractelement <2 x i32> %mine.words, i32 0
  %b = extractelement <2 x i32> %mine.words, i32 1
  %start = load i32, ptr addrspace(1) %in
  %first.limit = urem i32 %a, 11
  %second.limit = urem i32 %b, 13
  br label %head
head:
  %trip = phi i32 [ 0, %entry ], [ %next, %latch ]
  %hash = phi i32 [ %start, %entry ], [ %mixed, %latch ]
  %turned = call i32 @llvm.fshl.i32(i32 %hash, i32 %hash, i32 7)
  %mixed = add i32 %turned, -1640531527
  %grew = icmp ugt i32 %mixed, %hash
  %first.done = icmp eq i32 %trip, %first.limit
  br i1 %first.done, label %after, label %latch
latch:
  %next = add i32 %trip, 1
  %second.done = icmp ugt i32 %next, %second.limit
  br i1 %second.done, label %after, label %head
after:
  %trips = phi i32 [ %trip, %head ], [ %next, %latch ]
  %flag = sext i1 %grew to i32
  %chosen = select i1 %grew, i32 %hash, i32 %trips
  %r0 = insertelement <4 x i32> poison, i32 %trips, i32 0
  %r1 = insertelement <4 x i32> %r0, i32 %mixed, i32 1
  %r2 = insertelement <4 x i32> %r1, i32 %flag, i32 2
  %r3 = insertelement <4 x i32> %r2, i32 %chosen, i32 3
  store <4 x i32> %r3, ptr addrspace(1) %result, align 8
  ret void
}
