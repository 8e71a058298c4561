"""Aspects that give each source file's compile command to clang-tidy and to editors."""

# buildifier: disable=native-cc-info
_CcInfo = CcInfo  # Debian's Bazel has no other way to name it

def _compilation(target):
    return target[_CcInfo].compilation_context

def _own_sources(target, ctx):
    if _CcInfo not in target or target.label.workspace_name:
        return []
    return [src for src in getattr(ctx.rule.files, "srcs", []) if src.extension == "cc" and src.is_source]

def _flags(target, ctx):
    compilation = _compilation(target)
    return (
        ctx.rule.attr.copts +
        ["-D" + define for define in compilation.defines.to_list() + compilation.local_defines.to_list()] +
        ["-I" + path for path in compilation.includes.to_list()] +
        ["-iquote" + path for path in compilation.quote_includes.to_list()] +
        ["-isystem" + path for path in compilation.system_includes.to_list()]
    )

def _declare_output(ctx, src, extension):
    return ctx.actions.declare_file("%s.%s/%s.%s" % (ctx.label.name, extension, src.short_path, extension))

def _tidy_impl(target, ctx):
    stamps = []
    for src in _own_sources(target, ctx):
        stamp = _declare_output(ctx, src, "tidy")
        ctx.actions.run_shell(
            inputs = depset([src, ctx.file._config], transitive = [_compilation(target).headers]),
            outputs = [stamp],
            command = 'stamp=$1; shift; clang-tidy-22 --quiet "$@" && touch "$stamp"',
            arguments = [stamp.path, "--config-file=" + ctx.file._config.path, src.path, "--"] + _flags(target, ctx),
            mnemonic = "ClangTidy",
            progress_message = "Checking " + src.short_path,
            use_default_shell_env = True,
        )
        stamps.append(stamp)
    return [OutputGroupInfo(tidy = depset(stamps))]

tidy = aspect(
    _tidy_impl,
    attrs = {"_config": attr.label(default = "//:.clang-tidy", allow_single_file = True)},
)

def _compile_commands_impl(target, ctx):
    entries = []
    for src in _own_sources(target, ctx):
        entry = _declare_output(ctx, src, "compile_command")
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
