#include "compiler/llvm/nvptx.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <map>
#include <memory>

#include "compiler/llvm/emit.h"

namespace tilefuzz::compiler {
namespace {

constexpr const char* kTriple = "nvptx64-nvidia-cuda";
// The first in which LLVM can say that it uses only part of a load that it has widened.
constexpr const char* kPtxVersion = "+ptx83";

template <class T>
auto owned(T* handle, void (*dispose)(T*)) {
  return std::unique_ptr<T, void (*)(T*)>(handle, dispose);
}

std::string takeMessage(char* message) { return owned(message, LLVMDisposeMessage).get(); }

// A machine takes longer to set up than a small kernel takes to compile, so each is kept.
// The map is never destroyed, or LeakSanitizer would take them for leaks at exit.
LLVMTargetMachineRef machineFor(const std::string& arch, bool optimises) {
  static auto& machines = *new std::map<std::pair<std::string, bool>, LLVMTargetMachineRef>;
  LLVMTargetMachineRef& machine = machines[{arch, optimises}];
  if (machine != nullptr) return machine;
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  machine =
      LLVMCreateTargetMachine(LLVMGetTargetFromName("nvptx64"), kTriple, arch.c_str(), kPtxVersion,
                              optimises ? LLVMCodeGenLevelAggressive : LLVMCodeGenLevelNone,
                              LLVMRelocDefault, LLVMCodeModelDefault);
  return machine;
}

int64_t countInstructions(LLVMModuleRef module) {
  int64_t count = 0;
  for (auto* function = LLVMGetFirstFunction(module); function;
       function = LLVMGetNextFunction(function))
    for (auto* block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
      for (auto* at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) ++count;
  return count;
}

}  // namespace

Result<BackendOutput> runBackend(const ir::Kernel& kernel, const Backend& backend) {
  LLVMTargetMachineRef machine = machineFor(backend.arch, backend.generatorOptimises);
  const auto context = owned(LLVMContextCreate(), LLVMContextDispose);
  const auto module = owned(LLVMModuleCreateWithNameInContext(kernel.name.c_str(), context.get()),
                            LLVMDisposeModule);
  LLVMContextSetDiscardValueNames(context.get(), backend.stopsAtLlvm ? 0 : 1);
  LLVMSetTarget(module.get(), kTriple);
  LLVMSetModuleDataLayout(module.get(),
                          owned(LLVMCreateTargetDataLayout(machine), LLVMDisposeTargetData).get());
  emitKernel(kernel, backend.sharedBytes, module.get());

  char* message = nullptr;
  const bool broken = LLVMVerifyModule(module.get(), LLVMReturnStatusAction, &message) != 0;
  if (const std::string reason = takeMessage(message); broken) return failure("{}", reason);

  const int64_t instructions = countInstructions(module.get());
  const auto options = owned(LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
  if (LLVMErrorRef error = LLVMRunPasses(
          module.get(), backend.optimises ? "default<O3>" : "mem2reg", machine, options.get()))
    return failure("{}", owned(LLVMGetErrorMessage(error), LLVMDisposeErrorMessage).get());
  const bool optimised = backend.optimises && countInstructions(module.get()) != instructions;
  if (backend.stopsAtLlvm)
    return BackendOutput{takeMessage(LLVMPrintModuleToString(module.get())), optimised};

  LLVMMemoryBufferRef buffer = nullptr;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, module.get(), LLVMAssemblyFile, &message,
                                          &buffer) != 0)
    return failure("{}", takeMessage(message));
  const auto ptx = owned(buffer, LLVMDisposeMemoryBuffer);
  return BackendOutput{{LLVMGetBufferStart(ptx.get()), LLVMGetBufferSize(ptx.get())}, optimised};
}

}  // namespace tilefuzz::compiler
