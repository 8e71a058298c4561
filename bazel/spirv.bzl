"""Embeds GLSL in a program, as SPIR-V. It needs Debian's glslang-tools."""

load(":defs.bzl", "gcnc_library")

def spirv_arrays(name, arrays, includes = [], **kwargs):
    """A library with a header SOURCE.h for each shader.

    Args:
      name: of the library.
      arrays: the source for each array's name.
      includes: what the sources include.
      **kwargs: its other attributes.
    """
    for array, source in arrays.items():
        native.genrule(
            name = source.replace("/", "_") + "_array",
            srcs = [source] + includes,
            outs = [source + ".h"],
            cmd = "glslangValidator --quiet -V --vn %s $(location %s) -o $@" % (array, source),
        )
    gcnc_library(name = name, hdrs = [source + ".h" for source in arrays.values()], **kwargs)
