// The language's element types and arithmetic in LLVM IR.
//
// A bool is an i1, and an 8-bit float is an i8 that is widened to f32 for each operation, since
// sm_80 has no instructions for it. Integers wrap, and nothing here gives poison: padding and
// speculated code compute on values that no defined program has.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "ir/node.h"

namespace tilefuzz::compiler {

using Builder = llvm::IRBuilder<>;

[[nodiscard]] llvm::Type* llvmType(Builder& builder, ElementType element);
// Of a scalar or a vector.
[[nodiscard]] llvm::Type* llvmType(Builder& builder, const ir::Type& type);

[[nodiscard]] llvm::Value* emitLiteral(Builder& builder, const ir::Expr& literal);
// Any elementwise op, on scalars.
[[nodiscard]] llvm::Value* emitElementwise(Builder& builder, const ir::Expr& expr,
                                           llvm::ArrayRef<llvm::Value*> operands);

}  // namespace tilefuzz::compiler
