"""Compiles the sources of a target as one translation unit.

Headers are then parsed once, which is most of what a build and clang-tidy cost, and small functions
are inlined across files. In return, a name that is private to a file must be unique in its target.
`--define=per_file=PACKAGE` compiles one package file by file, for a quicker turn while editing it.
"""

load("@rules_cc//cc:defs.bzl", "cc_library")

UnitInfo = provider("A generated file that includes sources.", fields = ["sources"])

def _unit_impl(ctx):
    unit = ctx.actions.declare_file(ctx.label.name + ".cc")

    # From the root of this repository, which need not be the main one.
    paths = ["%s/%s" % (src.owner.package, src.owner.name) for src in ctx.files.srcs]
    ctx.actions.write(unit, "".join(['#include "%s"\n' % path for path in paths]))
    return [DefaultInfo(files = depset([unit])), UnitInfo(sources = ctx.files.srcs)]

_unit = rule(_unit_impl, attrs = {"srcs": attr.label_list(allow_files = True)})

def as_one_unit(name, srcs = [], deps = [], **kwargs):
    """Defines the unit.

    Args:
      name: of the C++ target.
      srcs: its sources and private headers.
      deps: its dependencies.
      **kwargs: its other attributes.

    Returns:
      The attributes to give that target.
    """
    sources = [src for src in srcs if src.endswith(".cc") and not src.startswith(":")]
    if len(sources) > 1:
        unit = name + ".unit"
        others = [src for src in srcs if src not in sources]
        _unit(name = unit, srcs = sources)
        cc_library(name = name + "_sources", textual_hdrs = sources)
        native.config_setting(name = name + "_per_file", define_values = {"per_file": native.package_name()})
        srcs = others + select({name + "_per_file": sources, "//conditions:default": [unit]})
        deps = deps + [name + "_sources"]
    return dict(kwargs, srcs = srcs, deps = deps)
