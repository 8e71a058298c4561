; Each trip starts a global load and an LDS load that only the next trip uses, so their waits
; belong on the far side of the back edge.
target triple = "amdgcn-amd-amdhsa"

@shared = internal addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %lane
  %result = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %lane
  %a = load i32, ptr addrspace(1) %mine
  %last = and i32 %a, 15
  %slot = getelementptr i32, ptr addrspace(3) @shared, i32 %lane
  store i32 %a, ptr addrspace(3) %slot
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %fetched = phi i32 [ 1, %entry ], [ %prefetch, %loop ]
  %kept = phi i32 [ 2, %entry ], [ %reread, %loop ]
  %tripled = mul i32 %kept, 3
  %sum = add i32 %tripled, %fetched
  fence syncscope("workgroup") release
  %reread = atomicrmw xchg ptr addrspace(3) %slot, i32 %sum syncscope("workgroup") monotonic
  %source = getelementptr i32, ptr addrspace(1) %mine, i32 %trip
  %prefetch = load i32, ptr addrspace(1) %source
  %next = add i32 %trip, 1
  %done = icmp eq i32 %trip, %last
  br i1 %done, label %after, label %loop
after:
  %r0 = insertelement <4 x i32> poison, i32 %sum, i32 0
  %r1 = insertelement <4 x i32> %r0, i32 %reread, i32 1
  %r2 = insertelement <4 x i32> %r1, i32 %prefetch, i32 2
  %r3 = insertelement <4 x i32> %r2, i32 %next, i32 3
  store <4 x i32> %r3, ptr addrspace(1) %result, align 8
  ret void
}
