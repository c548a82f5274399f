#include "compiler/llvm/instructions.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

namespace tilefuzz::compiler {
namespace {

using ir::Op;
using llvm::Value;
using Values = llvm::SmallVector<Value*, 8>;
namespace intrinsic = llvm::Intrinsic;

constexpr auto kRelaxed = llvm::AtomicOrdering::Monotonic;

Value* toStored(Builder& b, Value* value, const ir::Type& type) {
  return type.element == ElementType::Bool ? b.CreateZExt(value, storedType(b, type)) : value;
}

Value* fromStored(Builder& b, Value* value, const ir::Type& type) {
  return type.element == ElementType::Bool ? b.CreateIsNotNull(value) : value;
}

int bitsOf(llvm::Type* type) {
  return static_cast<int>(type->getPrimitiveSizeInBits().getFixedValue());
}

// Splits a value into 32-bit words. A smaller one becomes a single integer of `leastBits` or more.
Values toWords(Builder& b, Value* value, int leastBits = 32) {
  const int bits = bitsOf(value->getType());
  if (bits <= 32)
    return {b.CreateZExt(b.CreateBitCast(value, b.getIntNTy(bits)),
                         b.getIntNTy(std::max(bits, leastBits)))};
  Value* vector = b.CreateBitCast(value, llvm::FixedVectorType::get(b.getInt32Ty(), bits / 32));
  Values words;
  for (int i = 0; i < bits / 32; ++i) words.push_back(b.CreateExtractElement(vector, i));
  return words;
}

Value* fromWords(Builder& b, llvm::ArrayRef<Value*> words, llvm::Type* type) {
  if (words.size() == 1)
    return b.CreateBitCast(b.CreateTrunc(words[0], b.getIntNTy(bitsOf(type))), type);
  Value* vector =
      llvm::PoisonValue::get(llvm::FixedVectorType::get(words[0]->getType(), words.size()));
  for (size_t i = 0; i < words.size(); ++i) vector = b.CreateInsertElement(vector, words[i], i);
  return b.CreateBitCast(vector, type);
}

// The members of a structure that a call returns, or its one result.
Values resultsOf(Builder& b, Value* call) {
  if (!call->getType()->isStructTy()) return {call};
  Values results;
  for (unsigned i = 0; i < call->getType()->getStructNumElements(); ++i)
    results.push_back(b.CreateExtractValue(call, i));
  return results;
}

llvm::CallInst* assembly(Builder& b, llvm::Type* result, const std::string& text,
                         const std::string& constraints, llvm::ArrayRef<Value*> operands,
                         bool hasEffects) {
  llvm::SmallVector<llvm::Type*, 8> types;
  for (Value* operand : operands) types.push_back(operand->getType());
  auto* signature = llvm::FunctionType::get(result, types, false);
  return b.CreateCall(llvm::InlineAsm::get(signature, text, constraints, hasEffects), operands);
}

// Such as "global.v4.b32".
std::string accessSuffix(Address address) {
  const int bytes = byteSizeOf(address.type);
  return fmt::format("{}{}.b{}", address.type.isShared() ? "shared" : "global",
                     bytes > 4 ? fmt::format(".v{}", bytes / 4) : "", 8 * std::min(bytes, 4));
}

// "$first", or several in braces.
std::string registerList(size_t first, size_t count) {
  std::string text = fmt::format("${}", first);
  for (size_t i = 1; i < count; ++i) text += fmt::format(", ${}", first + i);
  return count > 1 ? "{" + text + "}" : text;
}

char constraintOf(Value* word) { return bitsOf(word->getType()) == 16 ? 'h' : 'r'; }

// Starts from a guess rather than a load, which would race with the other threads' updates.
template <class Combine>
Value* compareAndSwapLoop(Builder& b, Address at, Combine combine) {
  llvm::Type* bits = b.getIntNTy(bitWidth(at.type.element));
  llvm::BasicBlock* before = b.GetInsertBlock();
  auto* retry = llvm::BasicBlock::Create(b.getContext(), "retry", before->getParent());
  auto* done = llvm::BasicBlock::Create(b.getContext(), "swapped", before->getParent());
  b.CreateBr(retry);
  b.SetInsertPoint(retry);
  llvm::PHINode* expected = b.CreatePHI(bits, 2);
  Value* old = b.CreateBitCast(expected, llvmType(b, at.type.element));
  Value* wanted = b.CreateBitCast(combine(old), bits);
  // LLVM would widen a 16-bit swap to the word around it, which may lie outside the buffer.
  Value* found = bitsOf(bits) == 16
                     ? assembly(b, bits,
                                fmt::format("atom.{}.cas.b16 $0, [$1], $2, $3;",
                                            at.type.isShared() ? "shared" : "global"),
                                "=h,l,h,h,~{memory}", {at.pointer, expected, wanted}, true)
                     : emitAtomic(b, Op::AtomicCas, at, {expected, wanted});
  expected->addIncoming(llvm::Constant::getNullValue(bits), before);
  expected->addIncoming(found, retry);
  b.CreateCondBr(b.CreateICmpEQ(found, expected), done, retry);
  b.SetInsertPoint(done);
  return old;
}

llvm::AtomicRMWInst::BinOp atomicOperation(Op op, ElementType element) {
  using Rmw = llvm::AtomicRMWInst;
  switch (op) {
    case Op::AtomicAdd: return isFloat(element) ? Rmw::FAdd : Rmw::Add;
    case Op::AtomicMin: return isSigned(element) ? Rmw::Min : Rmw::UMin;
    case Op::AtomicMax: return isSigned(element) ? Rmw::Max : Rmw::UMax;
    case Op::AtomicAnd: return Rmw::And;
    case Op::AtomicOr: return Rmw::Or;
    case Op::AtomicXor: return Rmw::Xor;
    default: return Rmw::Xchg;
  }
}

Value* shuffle(Builder& b, intrinsic::ID mode, Value* lanes, Value* value, Value* source) {
  Values words = toWords(b, value);
  for (Value*& word : words) word = b.CreateIntrinsic(mode, {lanes, word, source, b.getInt32(31)});
  return fromWords(b, words, value->getType());
}

intrinsic::ID mmaInstruction(ElementType operands) {
  switch (operands) {
    case ElementType::F16: return intrinsic::nvvm_mma_m16n8k16_row_col_f32_f32;
    case ElementType::BF16: return intrinsic::nvvm_mma_m16n8k16_row_col_bf16;
    case ElementType::F32: return intrinsic::nvvm_mma_m16n8k8_row_col_tf32;
    case ElementType::I8: return intrinsic::nvvm_mma_m16n8k32_row_col_s8;
    default: return intrinsic::nvvm_mma_m16n8k32_row_col_u8;
  }
}

Value* mma(Builder& b, ElementType element, llvm::ArrayRef<Value*> operands) {
  llvm::Function* instruction =
      intrinsic::getOrInsertDeclaration(b.GetInsertBlock()->getModule(), mmaInstruction(element));
  Values arguments;
  for (Value* vector : {operands[1], operands[2]})
    for (Value* word : toWords(b, vector))
      arguments.push_back(b.CreateBitCast(word, instruction->getArg(arguments.size())->getType()));
  for (uint64_t i = 0; i < 4; ++i) arguments.push_back(b.CreateExtractElement(operands[0], i));
  return fromWords(b, resultsOf(b, b.CreateCall(instruction, arguments)), operands[0]->getType());
}

}  // namespace

llvm::Type* storedType(Builder& b, const ir::Type& type) {
  return llvmType(
      b, type.element == ElementType::Bool ? ir::Type::value(ElementType::U8, type.shape) : type);
}

int byteSizeOf(const ir::Type& scalarOrVector) {
  return static_cast<int>(ir::cellCount(scalarOrVector.shape)) * byteSize(scalarOrVector.element);
}

Value* emitLoad(Builder& builder, Address from, Value* mask, Value* other) {
  llvm::Type* stored = storedType(builder, from.type);
  if (mask == nullptr)
    return fromStored(
        builder,
        builder.CreateAlignedLoad(stored, from.pointer, llvm::Align(byteSizeOf(from.type))),
        from.type);

  // Each result is tied to the register that holds its `other`.
  Values operands = toWords(builder, toStored(builder, other, from.type), 16);
  const size_t count = operands.size();
  std::string results;
  std::string ties;
  for (size_t i = 0; i < count; ++i) {
    results += fmt::format("={},", constraintOf(operands[i]));
    ties += fmt::format("{},", i);
  }
  llvm::Type* word = operands[0]->getType();
  llvm::Type* type = count == 1
                         ? word
                         : llvm::StructType::get(builder.getContext(),
                                                 llvm::SmallVector<llvm::Type*>(count, word));
  operands.append({mask, from.pointer});
  // Without effects the back end would be free to move it past a store.
  const bool mayChange = from.type.access != launch::Access::In;
  llvm::CallInst* call =
      assembly(builder, type,
               fmt::format("@${} ld.{} {}, [${}];", 2 * count, accessSuffix(from),
                           registerList(0, count), 2 * count + 1),
               results + ties + (mayChange ? "b,l,~{memory}" : "b,l"), operands, mayChange);
  if (!mayChange) call->setOnlyReadsMemory();
  return fromStored(builder, fromWords(builder, resultsOf(builder, call), stored), from.type);
}

void emitStore(Builder& builder, Address to, Value* value, Value* mask) {
  value = toStored(builder, value, to.type);
  if (mask == nullptr) {
    builder.CreateAlignedStore(value, to.pointer, llvm::Align(byteSizeOf(to.type)));
    return;
  }
  Values operands = {mask, to.pointer};
  std::string constraints = "b,l,";
  for (Value* word : toWords(builder, value, 16)) {
    operands.push_back(word);
    constraints += fmt::format("{},", constraintOf(word));
  }
  assembly(
      builder, builder.getVoidTy(),
      fmt::format("@$0 st.{} [$1], {};", accessSuffix(to), registerList(2, operands.size() - 2)),
      constraints + "~{memory}", operands, true);
}

Value* emitAtomic(Builder& builder, Op op, Address at, llvm::ArrayRef<Value*> values) {
  const ElementType element = at.type.element;
  const llvm::Align alignment(byteSize(element));
  const llvm::SyncScope::ID scope =
      builder.getContext().getOrInsertSyncScopeID(at.type.isShared() ? "block" : "device");
  if (op == Op::AtomicCas)
    return builder.CreateExtractValue(
        builder.CreateAtomicCmpXchg(at.pointer, values[0], values[1], alignment, kRelaxed, kRelaxed,
                                    scope),
        0);
  // sm_80 has no instruction for these.
  if (isFloat(element) &&
      (op == Op::AtomicMin || op == Op::AtomicMax || element == ElementType::BF16))
    return compareAndSwapLoop(builder, at, [&](Value* old) {
      return op == Op::AtomicAdd   ? builder.CreateFAdd(old, values[0])
             : op == Op::AtomicMin ? builder.CreateMinNum(old, values[0])
                                   : builder.CreateMaxNum(old, values[0]);
    });
  return builder.CreateAtomicRMW(atomicOperation(op, element), at.pointer, values[0], alignment,
                                 kRelaxed, scope);
}

void emitAsyncCopy(Builder& builder, Address to, Address from, Value* mask) {
  const int bytes = byteSizeOf(to.type);
  const intrinsic::ID instruction = bytes == 16  ? intrinsic::nvvm_cp_async_cg_shared_global_16_s
                                    : bytes == 8 ? intrinsic::nvvm_cp_async_ca_shared_global_8_s
                                                 : intrinsic::nvvm_cp_async_ca_shared_global_4_s;
  Value* sourceBytes = builder.CreateSelect(mask, builder.getInt32(bytes), builder.getInt32(0));
  builder.CreateIntrinsic(instruction, {to.pointer, from.pointer, sourceBytes});
}

Value* emitLoadMatrix(Builder& builder, const ir::Expr& expr, Address row) {
  static constexpr std::array<std::array<intrinsic::ID, 2>, 3> kInstructions = {{
      {intrinsic::nvvm_ldmatrix_sync_aligned_m8n8_x1_b16,
       intrinsic::nvvm_ldmatrix_sync_aligned_m8n8_x1_trans_b16},
      {intrinsic::nvvm_ldmatrix_sync_aligned_m8n8_x2_b16,
       intrinsic::nvvm_ldmatrix_sync_aligned_m8n8_x2_trans_b16},
      {intrinsic::nvvm_ldmatrix_sync_aligned_m8n8_x4_b16,
       intrinsic::nvvm_ldmatrix_sync_aligned_m8n8_x4_trans_b16},
  }};
  Value* call = builder.CreateIntrinsic(kInstructions[expr.ints()[0] / 2][expr.ints()[1]],
                                        {row.pointer->getType()}, {row.pointer});
  return fromWords(builder, resultsOf(builder, call), llvmType(builder, expr.type()));
}

Value* emitWarpOp(Builder& builder, const ir::Expr& expr, llvm::ArrayRef<Value*> operands) {
  switch (expr.op()) {
    case Op::ActiveLanes: return builder.CreateIntrinsic(intrinsic::nvvm_activemask, {});
    case Op::MatchLanes:
      return builder.CreateIntrinsic(
          byteSize(expr[0].element()) == 8 ? intrinsic::nvvm_match_any_sync_i64
                                           : intrinsic::nvvm_match_any_sync_i32,
          {operands[1],
           byteSize(expr[0].element()) == 8 ? operands[0] : toWords(builder, operands[0])[0]});
    case Op::Shuffle:
      return shuffle(builder, intrinsic::nvvm_shfl_sync_idx_i32, operands[2], operands[0],
                     operands[1]);
    case Op::ShuffleXor:
      return shuffle(builder, intrinsic::nvvm_shfl_sync_bfly_i32, builder.getInt32(~0U),
                     operands[0], builder.getInt32(expr.ints()[0]));
    case Op::Mma: return mma(builder, expr[1].element(), operands);
    default: llvm_unreachable("the tile passes leave no other op");
  }
}

}  // namespace tilefuzz::compiler
