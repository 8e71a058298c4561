"""Lists the object files that make up a library, which Bazel otherwise keeps in one archive a target."""

_ObjectsInfo = provider("Those of a target and of its dependencies in this repository.", fields = ["files"])

def _objects_of(targets):
    return [target[_ObjectsInfo].files for target in targets]

def _collect_impl(target, ctx):
    is_ours = target.label.workspace_name == Label("//packaging").workspace_name
    own = [target[OutputGroupInfo].compilation_outputs] if is_ours else []
    return [_ObjectsInfo(files = depset(transitive = own + _objects_of(getattr(ctx.rule.attr, "deps", []))))]

_collect = aspect(_collect_impl, attr_aspects = ["deps"])

def _objects_impl(ctx):
    return [DefaultInfo(files = depset(transitive = _objects_of(ctx.attr.deps)))]

objects = rule(_objects_impl, attrs = {"deps": attr.label_list(aspects = [_collect])})
