"""Turns OpenCL C into LLVM IR that names no chip, so that one file serves them all."""

def opencl_ir(name, srcs, hdrs, **kwargs):
    """A filegroup of one .ll file for each of `srcs`.

    Args:
      name: of the filegroup.
      srcs: OpenCL C files.
      hdrs: the files that they include.
      **kwargs: for the filegroup.
    """
    outs = []
    for src in srcs:
        outs.append(src[:-len(".cl")] + ".ll")
        native.genrule(
            name = "%s_%s" % (name, src[:-len(".cl")].replace("/", "_")),
            srcs = [src] + hdrs,
            outs = outs[-1:],
            cmd = "clang-22 -x cl -cl-std=CL1.2 -target amdgcn-amd-amdhsa -nogpulib -O2 -Werror " +
                  "-mllvm -amdgpu-internalize-symbols " +  # drops each kernel's callable twin
                  "-I%s -S -emit-llvm $(location %s) -o $@" % (native.package_name(), src),
        )
    native.filegroup(name = name, srcs = outs, **kwargs)
