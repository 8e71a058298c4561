; Divisions small enough to tempt a float reciprocal: dividends just under a multiple of the
; divisor, and the quotient that outgrows the operands' own width.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr [64 x i8], ptr addrspace(1) %in, i32 %lane
  %result = getelementptr [64 x i8], ptr addrspace(1) %out, i32 %lane
  %mine.words = load <2 x i32>, ptr addrspace(1) %mine, align 8
  %a = extractelement <2 x i32> %mine.words, i32 0
  %b = extractelement <2 x i32> %mine.words, i32 1
  %a.small = and i32 %a, 16383
  %divisor = add i32 %a.small, 1
  %b.small = and i32 %b, 1023
  %multiple = mul i32 %divisor, %b.small
  %before = add i32 %multiple, 16777215
  %dividend = and i32 %before, 16777215
  %quotient = udiv i32 %dividend, %divisor
  %remainder = urem i32 %dividend, %divisor
  %sign = and i32 %a, -2147483648
  %lowest24 = ashr i32 %sign, 8
  %lowest8 = ashr i32 %sign, 24
  %negative = or i32 %b, -2
  %grown24 = sdiv i32 %lowest24, %negative
  %grown8 = sdiv i32 %lowest8, %negative
  %r0 = insertelement <4 x i32> poison, i32 %quotient, i32 0
  %r1 = insertelement <4 x i32> %r0, i32 %remainder, i32 1
  %r2 = insertelement <4 x i32> %r1, i32 %grown24, i32 2
  %r3 = insertelement <4 x i32> %r2, i32 %grown8, i32 3
  store <4 x i32> %r3, ptr addrspace(1) %result, align 8
  ret void
}
