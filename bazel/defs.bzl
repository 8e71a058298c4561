"""Project macros. Flags live here: a consumer does not read our .bazelrc."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")
load(":unity.bzl", "as_one_unit")

COPTS = [
    "-std=c++20",
    "-Wall",
    "-Wextra",
    "-Wno-missing-field-initializers",  # designated initializers leave the rest at their defaults
    "-Wno-subobject-linkage",  # GCC takes the sources of a unit for headers
    "-Wno-unknown-warning-option",  # and Clang does not know that warning
    "-ffp-contract=off",  # folded constants must not depend on the host
    "-fvisibility=hidden",
    "-fvisibility-inlines-hidden",
]

def gcnc_library(name, copts = [], **kwargs):
    cc_library(
        name = name,
        copts = COPTS + ["-fPIC"] + copts,  # so that the same objects serve libgcnc.so
        include_prefix = "gcnc/" + native.package_name(),
        linkstatic = True,  # hidden symbols do not cross per-library .so files
        **as_one_unit(name, **kwargs)
    )

def gcnc_binary(name, copts = [], **kwargs):
    # Abseil's shared library knows the type of a flag by the address of a symbol.
    cc_binary(name = name, copts = COPTS + ["-fvisibility=default"] + copts, **as_one_unit(name, **kwargs))

def gcnc_test(name, copts = [], deps = [], **kwargs):
    cc_test(
        name = name,
        copts = COPTS + ["-O0"] + copts,  # optimising test bodies costs more time than it saves
        linkstatic = True,
        **as_one_unit(name, deps = deps + ["@com_google_googletest//:gtest_main"], **kwargs)
    )
