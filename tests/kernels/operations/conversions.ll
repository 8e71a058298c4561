; Conversions between floats and integers. A NaN is stored as 42.
target triple = "amdgcn-amd-amdhsa"

%Results = type <{ double, double, i64, i64, float, float, float, float, float, float, i32, half, half }>

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %lane
  %result = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %lane
  %operands = load [3 x i64], ptr addrspace(1) %mine
  %a = extractvalue [3 x i64] %operands, 0
  %b = extractvalue [3 x i64] %operands, 1
  %c = extractvalue [3 x i64] %operands, 2
  %f64 = bitcast i64 %a to double
  %word = trunc i64 %b to i32
  %f32 = bitcast i32 %word to float
  %short = trunc i64 %c to i16
  %f16 = bitcast i16 %short to half
  %signed64 = sitofp i64 %a to double
  %signed64.nan = fcmp uno double %signed64, zeroinitializer
  %signed64.plain = select i1 %signed64.nan, double 42.0, double %signed64
  %widened = fpext float %f32 to double
  %widened.nan = fcmp uno double %widened, zeroinitializer
  %widened.plain = select i1 %widened.nan, double 42.0, double %widened
  %saturated64 = call i64 @llvm.fptosi.sat(double %f64)
  %unsigned64 = call i64 @llvm.fptoui.sat(float %f32)
  %signed32 = sitofp i64 %b to float
  %signed32.nan = fcmp uno float %signed32, zeroinitializer
  %signed32.plain = select i1 %signed32.nan, float 42.0, float %signed32
  %unsigned32 = uitofp i64 %c to float
  %unsigned32.nan = fcmp uno float %unsigned32, zeroinitializer
  %unsigned32.plain = select i1 %unsigned32.nan, float 42.0, float %unsigned32
  %narrowed = fptrunc double %f64 to float
  %narrowed.nan = fcmp uno float %narrowed, zeroinitializer
  %narrowed.plain = select i1 %narrowed.nan, float 42.0, float %narrowed
  %from.half = fpext half %f16 to float
  %from.half.nan = fcmp uno float %from.half, zeroinitializer
  %from.half.plain = select i1 %from.half.nan, float 42.0, float %from.half
  %nearest = call float @llvm.rint(float %f32)
  %nearest.nan = fcmp uno float %nearest, zeroinitializer
  %nearest.plain = select i1 %nearest.nan, float 42.0, float %nearest
  %away = call float @llvm.round(float %f32)
  %away.nan = fcmp uno float %away, zeroinitializer
  %away.plain = select i1 %away.nan, float 42.0, float %away
  %saturated32 = call i32 @llvm.fptosi.sat(float %f32)
  %half32 = fptrunc float %f32 to half
  %half32.nan = fcmp uno half %half32, zeroinitializer
  %half32.plain = select i1 %half32.nan, half 42.0, half %half32
  %half64 = fptrunc double %f64 to half
  %half64.nan = fcmp uno half %half64, zeroinitializer
  %half64.plain = select i1 %half64.nan, half 42.0, half %half64
  %r0 = insertvalue %Results poison, double %signed64.plain, 0
  %r1 = insertvalue %Results %r0, double %widened.plain, 1
  %r2 = insertvalue %Results %r1, i64 %saturated64, 2
  %r3 = insertvalue %Results %r2, i64 %unsigned64, 3
  %r4 = insertvalue %Results %r3, float %signed32.plain, 4
  %r5 = insertvalue %Results %r4, float %unsigned32.plain, 5
  %r6 = insertvalue %Results %r5, float %narrowed.plain, 6
  %r7 = insertvalue %Results %r6, float %from.half.plain, 7
  %r8 = insertvalue %Results %r7, float %nearest.plain, 8
  %r9 = insertvalue %Results %r8, float %away.plain, 9
  %r10 = insertvalue %Results %r9, i32 %saturated32, 10
  %r11 = insertvalue %Results %r10, half %half32.plain, 11
  %r12 = insertvalue %Results %r11, half %half64.plain, 12
  store %Results %r12, ptr addrspace(1) %result, align 16
  ret void
}
