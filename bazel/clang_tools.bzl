"""Aspects that run clang-tidy on each target, and give each file's compile command to editors."""

load(":unity.bzl", "UnitInfo")

# buildifier: disable=native-cc-info
_CcInfo = CcInfo  # Debian's Bazel has no other way to name it

def _compilation(target):
    return target[_CcInfo].compilation_context

def _own_sources(target, ctx):
    if _CcInfo not in target or target.label.workspace_name:
        return []
    sources = []
    for src in getattr(ctx.rule.attr, "srcs", []):
        sources += src[UnitInfo].sources if UnitInfo in src else src.files.to_list()
    return [src for src in sources if src.extension == "cc" and src.is_source]

def _flags(target, ctx):
    compilation = _compilation(target)
    return (
        ctx.rule.attr.copts +
        ["-D" + define for define in compilation.defines.to_list() + compilation.local_defines.to_list()] +
        ["-I" + path for path in compilation.includes.to_list()] +
        ["-iquote" + path for path in compilation.quote_includes.to_list()] +
        ["-isystem" + path for path in compilation.system_includes.to_list()]
    )

def _tidy_impl(target, ctx):
    sources = _own_sources(target, ctx)
    if not sources:
        return []
    stamp = ctx.actions.declare_file(ctx.label.name + ".tidy")
    ctx.actions.run(
        executable = ctx.file._script,
        inputs = depset(sources + [ctx.file._config], transitive = [_compilation(target).headers]),
        outputs = [stamp],
        arguments = [file.path for file in [stamp, ctx.file._config] + sources] + ["--"] + _flags(target, ctx),
        mnemonic = "ClangTidy",
        progress_message = "Checking %s" % target.label,
        use_default_shell_env = True,
    )
    return [OutputGroupInfo(tidy = depset([stamp]))]

tidy = aspect(
    _tidy_impl,
    attrs = {
        "_config": attr.label(default = "//:.clang-tidy", allow_single_file = True),
        "_script": attr.label(default = ":tidy.sh", allow_single_file = True),
    },
)

def _compile_commands_impl(target, ctx):
    entries = []
    for src in _own_sources(target, ctx):
        entry = ctx.actions.declare_file("%s.commands/%s.compile_command" % (ctx.label.name, src.short_path))
        ctx.actions.write(entry, json.encode({
            "arguments": ["clang++-22"] + _flags(target, ctx) + ["-c", src.path],
            "directory": "@EXECUTION_ROOT@",  # not known during analysis
            "file": src.path,
        }) + "\n")
        entries.append(entry)

    # Includes resolve through links that exist only once they are built.
    headers = [_compilation(target).headers] if entries else []
    return [OutputGroupInfo(compile_commands = depset(entries, transitive = headers))]

compile_commands = aspect(_compile_commands_impl)
