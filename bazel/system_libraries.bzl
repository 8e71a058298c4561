"""Repository rules that wrap installed libraries, so that Bazel downloads nothing."""

_LOAD = 'load("@rules_cc//cc:defs.bzl", "cc_library")\n'

_LIBRARY = """
cc_library(
    name = {name},
    hdrs = glob({headers}, allow_empty = True),
    defines = {defines},
    includes = {includes},
    linkopts = {linkopts},
    visibility = ["//visibility:public"],
)
"""

_ALIAS = """
alias(name = "{name}", actual = ":{actual}", visibility = ["//visibility:public"])
"""

def _words_from(ctx, *command):
    result = ctx.execute(command)
    if result.return_code != 0:
        fail("'%s' failed; install %s\n%s" % (" ".join(command), ctx.attr.debian_packages, result.stderr))
    return [word for word in result.stdout.replace("\n", " ").split(" ") if word]

def _values_of(option, flags):
    return [flag[len(option):] for flag in flags if flag.startswith(option)]

def _library(name, includes, linkopts, defines = []):
    return _LIBRARY.format(
        name = repr(name),
        headers = repr([include + "/**" for include in includes]),
        defines = repr(defines),
        includes = repr(includes),
        linkopts = repr(linkopts),
    )

def _pkg_config_impl(ctx):
    build_files = {"": ""}
    for label, module in ctx.attr.modules.items():
        package, name = label.split(":")
        cflags = _words_from(ctx, "pkg-config", "--cflags", module)
        includes = []
        for directory in _values_of("-I", cflags):
            includes.append("%s_include%d" % (name, len(includes)))
            ctx.symlink(directory, "./%s/%s" % (package, includes[-1]))
        linkopts = [] if ctx.attr.is_header_only else _words_from(ctx, "pkg-config", "--libs", module)
        library = _library(name, includes, linkopts, _values_of("-D", cflags))
        build_files[package] = build_files.get(package, "") + library
    for package, text in build_files.items():
        ctx.file("./%s/BUILD.bazel" % package, _LOAD + text)

pkg_config_repository = repository_rule(
    _pkg_config_impl,
    attrs = {
        "debian_packages": attr.string(doc = "What to install if a module is missing."),
        "is_header_only": attr.bool(doc = "Whether to link nothing."),
        "modules": attr.string_dict(doc = "The pkg-config module of each `package:name`."),
    },
    environ = ["PKG_CONFIG_PATH"],
    configure = True,
)

def _llvm_impl(ctx):
    llvm_config = ctx.os.environ.get("LLVM_CONFIG", "llvm-config-22")
    include_dir, lib_dir = _words_from(ctx, llvm_config, "--includedir", "--libdir")
    for folder in ["llvm", "llvm-c"]:
        ctx.symlink(include_dir + "/" + folder, "llvm/include/" + folder)
    linkopts = ["-L" + lib_dir, "-Wl,-rpath," + lib_dir] + _words_from(ctx, llvm_config, "--link-shared", "--libs")
    aliases = [_ALIAS.format(name = name, actual = "LLVM") for name in ctx.attr.components]
    ctx.file("BUILD.bazel", "")
    ctx.file("llvm/BUILD.bazel", _LOAD + _library("LLVM", ["include"], linkopts) + "".join(aliases))

llvm_repository = repository_rule(
    _llvm_impl,
    attrs = {
        "components": attr.string_list(doc = "Labels of LLVM's own Bazel build; each stands for all of libLLVM."),
        "debian_packages": attr.string(doc = "What to install if llvm-config is missing."),
    },
    environ = ["LLVM_CONFIG"],
    configure = True,
)
