// The GPU's memory and warp instructions in LLVM IR.
#pragma once

#include "compiler/llvm/arithmetic.h"

namespace tilefuzz::compiler {

inline constexpr unsigned kGlobalSpace = 1;
inline constexpr unsigned kSharedSpace = 3;

// A scalar or a vector in memory, aligned to its whole size.
struct Address {
  llvm::Value* pointer;
  const ir::Type& type;
};

// As it lies in memory, where a bool is a byte.
[[nodiscard]] llvm::Type* storedType(Builder& b, const ir::Type& type);
[[nodiscard]] int byteSizeOf(const ir::Type& scalarOrVector);

// With a mask, these are single predicated instructions, which LLVM can say only in assembly.
llvm::Value* emitLoad(Builder& builder, Address from, llvm::Value* mask = nullptr,
                      llvm::Value* other = nullptr);
void emitStore(Builder& builder, Address to, llvm::Value* value, llvm::Value* mask = nullptr);
llvm::Value* emitAtomic(Builder& builder, ir::Op op, Address at,
                        llvm::ArrayRef<llvm::Value*> values);
void emitAsyncCopy(Builder& builder, Address to, Address from, llvm::Value* mask);
llvm::Value* emitLoadMatrix(Builder& builder, const ir::Expr& expr, Address row);

// Shuffles, lane masks and `mma`.
llvm::Value* emitWarpOp(Builder& builder, const ir::Expr& expr,
                        llvm::ArrayRef<llvm::Value*> operands);

}  // namespace tilefuzz::compiler
