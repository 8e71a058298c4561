"""The system libraries of deps.bzl, for MODULE.bazel."""

load(":deps.bzl", "gcnc_dependencies")

def _system_libraries_impl(_ctx):
    gcnc_dependencies()

system_libraries = module_extension(_system_libraries_impl)
