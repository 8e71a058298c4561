; The data of a 16-byte store is updated in place right after it, in the next trip of a loop and
; after the loop. gfx6 needs a wait there, and gfx7 to gfx9 a wait state.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %lane
  %result = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %lane
  %first = load <4 x i32>, ptr addrspace(1) %mine
  %a = extractelement <4 x i32> %first, i32 3
  %last = urem i32 %a, 3
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = phi <4 x i32> [ %first, %entry ], [ %new, %loop ]
  %new = sub <4 x i32> <i32 9, i32 17, i32 33, i32 65>, %old
  %next = add i32 %trip, 1
  %done = icmp eq i32 %trip, %last
  %place = getelementptr <4 x i32>, ptr addrspace(1) %result, i32 %next
  store <4 x i32> %new, ptr addrspace(1) %place
  br i1 %done, label %after, label %loop
after:
  %final = lshr <4 x i32> %new, splat (i32 3)
  store <4 x i32> %final, ptr addrspace(1) %result
  ret void
}
