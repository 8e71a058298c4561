#include "gcnc/frontend/spirv/translate.h"

#include "gcnc/frontend/spirv/translator.h"
#include "gcnc/ir/canonical_cfg.h"
#include "gcnc/ir/variables.h"
#include "gcnc/opt/dead_code.h"

namespace gcnc::spirv {
namespace {

struct WordNamer final : ir::OriginNamer {
  Place describe(uint32_t origin) const override { return {fmt::format("word {}", origin)}; }
};

// What the entry point starts with must be in place before any of its code.
void initializeGlobals(Translator& t) {
  for (Variable* variable : t.globals) {
    if (variable->initializer != 0 && !variable->isSetUp) setUp(t, *variable);
  }
}

void markUnclobbered(std::span<ir::Inst* const> loads) {
  for (ir::Inst* load : loads) {
    ir::MemoryAccess access = load->access();
    access.isUnclobbered = true;
    load->aux = access.toAux();
  }
}

}  // namespace

ir::Function& translate(const SpirvShader& shader, const isa::Target& target, ir::Module& module,
                        Arena& scratch, ShaderLinkage& linkage) {
  module.origins = module.arena.make<WordNamer>();
  ir::Function& fn = module.addFunction("main");
  fn.attributes.floatMode = {.keepsDenormals32 = false, .isIeee = false};
  Translator t(shader, target, fn, scratch, linkage);
  surveyFunctions(t, readDeclarations(t));
  t.seek(t.entryPoint);
  if (t.isStage(ir::Convention::Pixel)) findSampleShading(t);
  initializeGlobals(t);
  if (translateCode(t, *t.entryAt(2, Entry::Kind::Routine, "a function").routine)) {
    t.seek(t.entryPoint);
    writeOutputs(t);
    t.out.inst(Op::Return, 0, {});
  }
  t.flow.finish();
  if (!t.mayClobber) markUnclobbered(t.clobberableLoads);

  // Only the inputs that are still used after this take registers and loads.
  t.arguments.placeRequests();
  ir::canonicalizeCfg(fn, scratch);
  ir::promoteVariables(fn, scratch);
  opt::removeDeadCode(fn, scratch);
  t.arguments.settleRequests();
  if (t.isStage(ir::Convention::Pixel)) numberAttributes(t);
  return fn;
}

}  // namespace gcnc::spirv
