#include "compiler/llvm/emit.h"

#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>

#include <bit>
#include <unordered_map>

#include "compiler/llvm/instructions.h"
#include "compiler/llvm/nvptx.h"
#include "ir/verifier.h"

namespace tilefuzz::compiler {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using llvm::BasicBlock;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

constexpr int kChunkBytes = 16;

class Emitter {
 public:
  Emitter(const ir::Kernel& kernel, llvm::Module& module)
      : kernel_(kernel), module_(module), builder_(module.getContext()) {}

  void emit(int64_t sharedBytes) {
    declareFunction();
    if (sharedBytes > 0) declareSharedMemory(sharedBytes);
    statement(kernel_.body);
    builder_.CreateRetVoid();
  }

 private:
  void declareFunction() {
    llvm::SmallVector<llvm::Type*> types;
    for (const ir::Parameter& parameter : kernel_.parameters)
      types.push_back(parameter.isBuffer() ? builder_.getPtrTy(kGlobalSpace)
                                           : storedType(builder_, parameter.variable.type()));
    function_ = llvm::Function::Create(llvm::FunctionType::get(builder_.getVoidTy(), types, false),
                                       llvm::Function::ExternalLinkage, kernel_.name, module_);
    function_->setCallingConv(llvm::CallingConv::PTX_Kernel);
    function_->setConvergent();
    function_->addFnAttr("nvvm.reqntid", std::to_string(kernel_.threads));
    builder_.SetInsertPoint(newBlock("entry"));

    for (llvm::Argument& argument : function_->args()) {
      const ir::Variable& variable = kernel_.parameters[argument.getArgNo()].variable;
      const ir::Type& type = variable.type();
      argument.setName(variable.name());
      // On a buffer that changes, `noalias` would let LLVM move accesses past a barrier.
      if (type.isGlobal() && type.access == launch::Access::In) {
        argument.addAttr(llvm::Attribute::NoAlias);
        argument.addAttr(llvm::Attribute::ReadOnly);
      }
      values_[variable] = type.isGlobal()
                              ? &argument
                              : builder_.CreateTruncOrBitCast(&argument, llvmType(builder_, type));
    }
  }

  void declareSharedMemory(int64_t bytes) {
    const bool dynamic = bytes > kMaxStaticSharedBytes;
    auto* type = llvm::ArrayType::get(builder_.getInt8Ty(), dynamic ? 0 : bytes);
    shared_ = new llvm::GlobalVariable(
        module_, type, false,
        dynamic ? llvm::GlobalValue::ExternalLinkage : llvm::GlobalValue::InternalLinkage,
        dynamic ? nullptr : llvm::UndefValue::get(type), kernel_.name + "_shared", nullptr,
        llvm::GlobalValue::NotThreadLocal, kSharedSpace);
    shared_->setAlignment(llvm::Align(kChunkBytes));
  }

  BasicBlock* newBlock(const char* name) {
    return BasicBlock::Create(module_.getContext(), name, function_);
  }

  void statement(const Stmt& node) {
    switch (node.op()) {
      case Op::Block:
        for (const Stmt& inner : node.operands()) statement(inner);
        break;
      case Op::Let: values_[node.variable()] = value(node[0]); break;
      case Op::Var: declareVariable(node.variable(), value(node[0])); break;
      case Op::Shared:
        values_[node.variable()] = builder_.CreateConstGEP1_64(
            builder_.getInt8Ty(), shared_, node.hint(ir::HintKind::Offset).value());
        break;
      case Op::Assign:
      case Op::MaskedStore: assign(node); break;
      case Op::Eval: value(node[0]); break;
      case Op::If: branch(node); break;
      case Op::For: forLoop(node); break;
      case Op::While: loop([&] { return value(node[0]); }, [&] { statement(node[1]); }); break;
      case Op::Barrier:
        builder_.CreateIntrinsic(intrinsic::nvvm_barrier_cta_sync_aligned_all,
                                 {builder_.getInt32(0)});
        break;
      case Op::AsyncCopy: {
        const Address to = address(node[0]);
        const Address from = address(node[1]);
        emitAsyncCopy(builder_, to, from, value(node[2]));
        break;
      }
      case Op::CommitCopies:
        builder_.CreateIntrinsic(intrinsic::nvvm_cp_async_commit_group, {});
        break;
      case Op::WaitCopies:
        builder_.CreateIntrinsic(intrinsic::nvvm_cp_async_wait_group,
                                 {builder_.getInt32(node.ints()[0])});
        break;
      default: llvm_unreachable("the tile passes leave no other statement");
    }
  }

  // Variables that change live on the stack until LLVM puts them in registers.
  void declareVariable(const ir::Variable& variable, Value* first) {
    Builder entry(&function_->getEntryBlock(), function_->getEntryBlock().begin());
    values_[variable] = entry.CreateAlloca(first->getType(), nullptr, variable.name());
    builder_.CreateStore(first, values_[variable]);
  }

  void assign(const Stmt& node) {
    if (node[0].is(Op::Ref)) {
      builder_.CreateStore(value(node[1]), values_.at(node[0].variable()));
      return;
    }
    const Address to = address(node[0]);
    Value* stored = value(node[1]);
    emitStore(builder_, to, stored, node.is(Op::MaskedStore) ? value(node[2]) : nullptr);
  }

  void branch(const Stmt& node) {
    Value* condition = value(node[0]);
    const std::array sides = {newBlock("then"), newBlock("else")};
    BasicBlock* after = newBlock("endif");
    builder_.CreateCondBr(condition, sides[0], sides[1]);
    for (size_t side = 0; side < sides.size(); ++side) {
      builder_.SetInsertPoint(sides[side]);
      statement(node[side + 1]);
      builder_.CreateBr(after);
    }
    builder_.SetInsertPoint(after);
  }

  void loop(llvm::function_ref<Value*()> condition, llvm::function_ref<void()> body) {
    BasicBlock* head = newBlock("loop");
    BasicBlock* inside = newBlock("body");
    BasicBlock* after = newBlock("endloop");
    builder_.CreateBr(head);
    builder_.SetInsertPoint(head);
    builder_.CreateCondBr(condition(), inside, after);
    builder_.SetInsertPoint(inside);
    body();
    // Unrolling is the tile passes' decision. LLVM's own would multiply the time of a test.
    llvm::LLVMContext& context = module_.getContext();
    llvm::MDNode* advice = llvm::MDNode::getDistinct(
        context, {nullptr, llvm::MDNode::get(
                               context, llvm::MDString::get(context, "llvm.loop.unroll.disable"))});
    advice->replaceOperandWith(0, advice);
    builder_.CreateBr(head)->setMetadata(llvm::LLVMContext::MD_loop, advice);
    builder_.SetInsertPoint(after);
  }

  void forLoop(const Stmt& node) {
    const Expr counter(Op::Ref, {}, {.variable = node.variable()});
    declareVariable(node.variable(), value(node[0]));
    Value* end = value(node[1]);
    Value* step = value(node[2]);
    const Expr test(node[2].integer().value_or(1) < 0 ? Op::Gt : Op::Lt, {counter, counter});
    loop([&] { return emitElementwise(builder_, test, {value(counter), end}); },
         [&] {
           statement(node[3]);
           builder_.CreateStore(builder_.CreateAdd(value(counter), step),
                                values_.at(node.variable()));
         });
  }

  // Keeps a constant part of the cell number apart, so that it ends up in the instruction.
  Address address(const Expr& at) {
    // Beside a huge constant the other term may have wrapped, so that the sum holds only in 32
    // bits.
    const std::optional<Integer> last = at[1].is(Op::Add) ? at[1][1].integer() : std::nullopt;
    const bool splits = last && *last > 0 && *last < ir::kMaxBufferCells;
    Value* cell = value(splits ? at[1][0] : at[1]);
    auto constant = static_cast<int64_t>(splits ? *last : 0);
    const ir::Type& buffer = at[0].type();
    if (buffer.layout.phases > 1) cell = swizzled(cell, constant, buffer);
    llvm::Type* stride = builder_.getIntNTy(bitWidth(buffer.element));
    Value* pointer = builder_.CreateGEP(stride, values_.at(at[0].variable()), cell);
    return {
        constant == 0 ? pointer : builder_.CreateGEP(stride, pointer, builder_.getInt64(constant)),
        at.type()};
  }

  // Takes from `constant` the part that the swizzle depends on.
  Value* swizzled(Value* cell, int64_t& constant, const ir::Type& buffer) {
    const int64_t cellsPerPhase = buffer.shape.back() * buffer.layout.rowsPerPhase;
    const int64_t period = cellsPerPhase * buffer.layout.phases;
    // The rest may be negative, which only a power of two divides rightly as unsigned.
    const int64_t inner =
        std::has_single_bit(static_cast<uint64_t>(period)) ? constant % period : constant;
    constant -= inner;
    cell = builder_.CreateAdd(cell, builder_.getInt32(static_cast<uint32_t>(inner)));
    Value* phase = builder_.CreateAnd(builder_.CreateUDiv(cell, builder_.getInt32(cellsPerPhase)),
                                      buffer.layout.phases - 1);
    return builder_.CreateXor(
        cell, builder_.CreateMul(phase, builder_.getInt32(kChunkBytes / byteSize(buffer.element))));
  }

  Value* id(Op op) {
    if (op == Op::Thread) {
      llvm::CallInst* thread = builder_.CreateIntrinsic(intrinsic::nvvm_read_ptx_sreg_tid_x, {});
      thread->addRangeRetAttr({llvm::APInt(32, 0), llvm::APInt(32, kernel_.threads)});
      return thread;
    }
    if (op == Op::BlockX)
      return builder_.CreateIntrinsic(intrinsic::nvvm_read_ptx_sreg_ctaid_x, {});
    if (op == Op::BlockY)
      return builder_.CreateIntrinsic(intrinsic::nvvm_read_ptx_sreg_ctaid_y, {});
    // Sub-blocks are blocks of their own, side by side in z.
    Value* z = builder_.CreateIntrinsic(intrinsic::nvvm_read_ptx_sreg_ctaid_z, {});
    Value* count = builder_.getInt32(kernel_.subblocks);
    return op == Op::BlockZ ? builder_.CreateUDiv(z, count) : builder_.CreateURem(z, count);
  }

  llvm::SmallVector<Value*, 4> operandsOf(const Expr& node, size_t first) {
    llvm::SmallVector<Value*, 4> result;
    for (size_t i = first; i < node.size(); ++i) result.push_back(value(node[i]));
    return result;
  }

  Value* access(const Expr& node) {
    const Address at = address(node[0]);
    const auto operands = operandsOf(node, 1);
    if (node.is(Op::Load)) return emitLoad(builder_, at);
    if (node.is(Op::MaskedLoad)) return emitLoad(builder_, at, operands[0], operands[1]);
    if (node.is(Op::LoadMatrix)) return emitLoadMatrix(builder_, node, at);
    return emitAtomic(builder_, node.op(), at, operands);
  }

  Value* value(const Expr& node) {
    if (node.is(Op::Literal)) return emitLiteral(builder_, node);
    if (node.info().rule == ir::Rule::Id) return id(node.op());
    if (node.is(Op::Ref)) {
      Value* bound = values_.at(node.variable());
      const bool onStack = llvm::isa<llvm::AllocaInst>(bound);
      return onStack ? builder_.CreateLoad(llvmType(builder_, node.type()), bound) : bound;
    }
    if (node.size() > 0 && node[0].is(Op::At)) return access(node);

    const auto operands = operandsOf(node, 0);
    if (ir::isElementwise(node.op())) return emitElementwise(builder_, node, operands);
    if (node.is(Op::Index)) return builder_.CreateExtractElement(operands[0], operands[1]);
    if (node.is(Op::Popcount)) return builder_.CreateUnaryIntrinsic(intrinsic::ctpop, operands[0]);
    if (!node.is(Op::Pack)) return emitWarpOp(builder_, node, operands);
    Value* vector = llvm::PoisonValue::get(llvmType(builder_, node.type()));
    for (size_t i = 0; i < operands.size(); ++i)
      vector = builder_.CreateInsertElement(vector, operands[i], i);
    return vector;
  }

  const ir::Kernel& kernel_;
  llvm::Module& module_;
  Builder builder_;
  llvm::Function* function_ = nullptr;
  llvm::GlobalVariable* shared_ = nullptr;
  std::unordered_map<ir::Variable, Value*> values_;
};

}  // namespace

void emitKernel(const ir::Kernel& kernel, int64_t sharedBytes, LLVMModuleRef module) {
  Emitter(kernel, *llvm::unwrap(module)).emit(sharedBytes);
}

}  // namespace tilefuzz::compiler
