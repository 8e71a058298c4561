"""Builds SPIR-V with Debian's glslang-tools and spirv-tools."""

_GLSLANG = "glslangValidator --quiet --target-env {env} $(location {src}) -o {out}"

_COMPILERS = {
    "hlsl": _GLSLANG.replace("{env}", "vulkan1.1") + " -D -e main -Od",
    "spvasm": "spirv-as --target-env vulkan1.1 $(location {src}) -o {out}",
}

def spirv_shaders(name, srcs, hdrs):
    """Makes SOURCE.spv as it is emitted, in version 1.0, and SOURCE.opt.spv by spirv-opt, in 1.6.

    Subgroup operations need version 1.3, so a source that has any says so in its name. HLSL and
    assembly stay at 1.3 in both forms.

    Args:
      name: of the group of all outputs.
      srcs: GLSL, HLSL or SPIR-V assembly.
      hdrs: what they include.
    """
    outs = []
    for src in srcs:
        compile = _COMPILERS.get(src.split(".")[-1], _GLSLANG)
        plain, optimized = ["$(location %s%s.spv)" % (src, kind) for kind in ["", ".opt"]]
        outs += [src + ".spv", src + ".opt.spv"]
        native.genrule(
            name = name + "_" + src.replace("/", "_"),
            testonly = True,
            srcs = [src] + hdrs,
            outs = outs[-2:],
            cmd = " && ".join([
                compile.format(env = "vulkan1.1" if "subgroup" in src else "vulkan1.0", src = src, out = plain),
                compile.format(env = "vulkan1.3", src = src, out = optimized),
                "spirv-opt -O --scalar-block-layout %s -o %s" % (optimized, optimized),
            ]),
        )
    native.filegroup(name = name, testonly = True, srcs = outs, visibility = ["//tests:__subpackages__"])
