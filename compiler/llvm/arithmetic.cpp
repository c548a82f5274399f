#include "compiler/llvm/arithmetic.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

#include <cmath>
#include <numbers>

namespace tilefuzz::compiler {
namespace {

using ir::Op;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

bool isFloat8(ElementType element) { return isFloat(element) && byteSize(element) == 1; }

int exponentBias(const FloatFormat& format) { return (1 << (format.exponentBits - 1)) - 1; }

Value* real(Value* like, double value) { return llvm::ConstantFP::get(like->getType(), value); }

// Both formats are a half with fewer fraction bits, once e4m3's exponent is lined up and rescaled.
Value* widen(Builder& b, Value* value, ElementType element) {
  if (!isFloat8(element)) return value;
  Value* bits = b.CreateShl(b.CreateZExt(value, b.getInt16Ty()), 8);
  const bool e4m3 = element == ElementType::F8E4M3;
  if (e4m3) bits = b.CreateAnd(b.CreateAShr(bits, 1), 0xBFFF);
  Value* wide = b.CreateFPExt(b.CreateBitCast(bits, b.getHalfTy()), b.getFloatTy());
  return e4m3 ? b.CreateFMul(wide, real(wide, 256.0)) : wide;
}

// From f32, to nearest even.
Value* narrow(Builder& b, Value* value, ElementType element) {
  if (!isFloat8(element)) return value;
  const FloatFormat format = floatFormat(element);
  const int dropped = 23 - format.fractionBits;
  const int bias = exponentBias(format);
  Value* bits = b.CreateBitCast(value, b.getInt32Ty());
  Value* magnitude = b.CreateAnd(bits, 0x7FFFFFFF);

  Value* odd = b.CreateAnd(b.CreateLShr(magnitude, dropped), 1);
  Value* rounded = b.CreateAdd(b.CreateAdd(magnitude, odd), b.getInt32((1 << (dropped - 1)) - 1));
  Value* normal =
      b.CreateSub(b.CreateLShr(rounded, dropped), b.getInt32((127 - bias) << format.fractionBits));
  if (format.hasInfinity)
    normal = b.CreateBinaryIntrinsic(intrinsic::smin, normal, b.getInt32(0x7C));
  // Adding a number whose last place is the least subnormal leaves the count in the low bits.
  Value* shifter = real(value, std::ldexp(1.0, 24 - bias - format.fractionBits));
  Value* tiny = b.CreateBitCast(b.CreateFAdd(b.CreateBitCast(magnitude, b.getFloatTy()), shifter),
                                b.getInt32Ty());

  Value* isTiny = b.CreateICmpULT(magnitude, b.getInt32((128 - bias) << 23));
  Value* sign = b.CreateAnd(b.CreateLShr(bits, 24), 0x80);
  return b.CreateTrunc(b.CreateOr(b.CreateSelect(isTiny, tiny, normal), sign), b.getInt8Ty());
}

Value* convert(Builder& b, Value* value, ElementType from, ElementType to) {
  if (from == to) return value;
  value = widen(b, value, from);
  llvm::Type* type = isFloat8(to) ? b.getFloatTy() : llvmType(b, to);
  if (to == ElementType::Bool)
    return isFloat(from) ? b.CreateFCmpUNE(value, real(value, 0.0)) : b.CreateIsNotNull(value);
  if (!isFloat(from) && !isFloat(to)) return b.CreateIntCast(value, type, isSigned(from));
  if (!isFloat(from))
    return narrow(b, isSigned(from) ? b.CreateSIToFP(value, type) : b.CreateUIToFP(value, type),
                  to);
  if (!isFloat(to))
    return b.CreateFreeze(isSigned(to) ? b.CreateFPToSI(value, type) : b.CreateFPToUI(value, type));
  if (byteSize(from) == 2 && byteSize(to) == 2) value = b.CreateFPExt(value, b.getFloatTy());
  return narrow(b, b.CreateFPCast(value, type), to);
}

// 2^x = 2^n * e^(r ln 2), with |r| at most a half. The hardware has nothing for doubles.
Value* exp2OfDouble(Builder& b, Value* x) {
  constexpr int kDegree = 13;
  Value* whole = b.CreateUnaryIntrinsic(intrinsic::rint, x);
  Value* t = b.CreateFMul(b.CreateFSub(x, whole), real(x, std::numbers::ln2));
  Value* series = real(x, 1.0);
  for (int power = kDegree; power > 0; --power)
    series = b.CreateFMA(series, b.CreateFMul(t, real(x, 1.0 / power)), real(x, 1.0));
  Value* n = b.CreateFreeze(b.CreateFPToSI(whole, b.getInt64Ty()));
  Value* scaled = b.CreateAdd(b.CreateBitCast(series, b.getInt64Ty()), b.CreateShl(n, 52));
  return b.CreateSelect(b.CreateFCmpOLT(x, real(x, -1022.0)), real(x, 0.0),
                        b.CreateBitCast(scaled, x->getType()));
}

Value* exp2Of(Builder& b, Value* x) {
  if (x->getType()->isDoubleTy()) return exp2OfDouble(b, x);
  Value* wide = b.CreateFPCast(x, b.getFloatTy());
  return b.CreateFPCast(b.CreateUnaryIntrinsic(intrinsic::nvvm_ex2_approx, wide), x->getType());
}

Value* floatOp(Builder& b, Op op, Value* x, Value* y) {
  const Builder::FastMathFlagGuard guard(b);
  llvm::FastMathFlags flags;
  flags.setAllowContract();
  b.setFastMathFlags(flags);
  switch (op) {
    case Op::Neg: return b.CreateFNeg(x);
    case Op::Abs: return b.CreateUnaryIntrinsic(intrinsic::fabs, x);
    case Op::Sqrt: return b.CreateUnaryIntrinsic(intrinsic::sqrt, x);
    case Op::Exp2: return exp2Of(b, x);
    case Op::Add: return b.CreateFAdd(x, y);
    case Op::Sub: return b.CreateFSub(x, y);
    case Op::Mul: return b.CreateFMul(x, y);
    case Op::Div: return b.CreateFDiv(x, y);
    case Op::Min: return b.CreateMinNum(x, y);
    case Op::Max: return b.CreateMaxNum(x, y);
    case Op::Eq: return b.CreateFCmpOEQ(x, y);
    case Op::Ne: return b.CreateFCmpUNE(x, y);
    case Op::Lt: return b.CreateFCmpOLT(x, y);
    case Op::Le: return b.CreateFCmpOLE(x, y);
    case Op::Gt: return b.CreateFCmpOGT(x, y);
    case Op::Ge: return b.CreateFCmpOGE(x, y);
    default: llvm_unreachable("the type rules allow no other op on floats");
  }
}

// Corrects the truncating quotient or remainder where the division is not exact.
Value* roundedDivision(Builder& b, Op op, Value* x, Value* y, bool isSigned) {
  Value* remainder = isSigned ? b.CreateSRem(x, y) : b.CreateURem(x, y);
  Value* negative = isSigned ? b.CreateIsNeg(b.CreateXor(remainder, y)) : b.getFalse();
  Value* corrected = b.CreateAnd(b.CreateIsNotNull(remainder),
                                 op == Op::CeilDiv ? b.CreateNot(negative) : negative);
  if (op == Op::FloorMod) return b.CreateSelect(corrected, b.CreateAdd(remainder, y), remainder);
  Value* quotient = isSigned ? b.CreateSDiv(x, y) : b.CreateUDiv(x, y);
  Value* one = b.CreateZExt(corrected, x->getType());
  return op == Op::CeilDiv ? b.CreateAdd(quotient, one) : b.CreateSub(quotient, one);
}

Value* shift(Builder& b, Op op, Value* x, Value* count, bool isSigned) {
  count = b.CreateZExtOrTrunc(count, x->getType());
  Value* result = op == Op::Shl ? b.CreateShl(x, count)
                  : isSigned    ? b.CreateAShr(x, count)
                                : b.CreateLShr(x, count);
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(count);
  const bool inRange = constant != nullptr && constant->getZExtValue() < constant->getBitWidth();
  return inRange ? result : b.CreateFreeze(result);
}

Value* integerOp(Builder& b, Op op, Value* x, Value* y, bool isSigned) {
  switch (op) {
    case Op::Neg: return b.CreateNeg(x);
    case Op::Not:
    case Op::BitNot: return b.CreateNot(x);
    case Op::Abs: return isSigned ? b.CreateBinaryIntrinsic(intrinsic::abs, x, b.getFalse()) : x;
    case Op::Add: return b.CreateAdd(x, y);
    case Op::Sub: return b.CreateSub(x, y);
    case Op::Mul: return b.CreateMul(x, y);
    case Op::Div: return isSigned ? b.CreateSDiv(x, y) : b.CreateUDiv(x, y);
    case Op::Rem: return isSigned ? b.CreateSRem(x, y) : b.CreateURem(x, y);
    case Op::FloorDiv:
    case Op::FloorMod:
    case Op::CeilDiv: return roundedDivision(b, op, x, y, isSigned);
    case Op::Min:
      return b.CreateBinaryIntrinsic(isSigned ? intrinsic::smin : intrinsic::umin, x, y);
    case Op::Max:
      return b.CreateBinaryIntrinsic(isSigned ? intrinsic::smax : intrinsic::umax, x, y);
    case Op::And: return b.CreateAnd(x, y);
    case Op::Or: return b.CreateOr(x, y);
    case Op::Xor: return b.CreateXor(x, y);
    case Op::Shl:
    case Op::Shr: return shift(b, op, x, y, isSigned);
    case Op::Eq: return b.CreateICmpEQ(x, y);
    case Op::Ne: return b.CreateICmpNE(x, y);
    case Op::Lt: return isSigned ? b.CreateICmpSLT(x, y) : b.CreateICmpULT(x, y);
    case Op::Le: return isSigned ? b.CreateICmpSLE(x, y) : b.CreateICmpULE(x, y);
    case Op::Gt: return isSigned ? b.CreateICmpSGT(x, y) : b.CreateICmpUGT(x, y);
    case Op::Ge: return isSigned ? b.CreateICmpSGE(x, y) : b.CreateICmpUGE(x, y);
    default: llvm_unreachable("the type rules allow no other op on integers");
  }
}

}  // namespace

llvm::Type* llvmType(Builder& builder, ElementType element) {
  switch (element) {
    case ElementType::Bool: return builder.getInt1Ty();
    case ElementType::F16: return builder.getHalfTy();
    case ElementType::BF16: return builder.getBFloatTy();
    case ElementType::F32: return builder.getFloatTy();
    case ElementType::F64: return builder.getDoubleTy();
    default: return builder.getIntNTy(bitWidth(element));
  }
}

llvm::Type* llvmType(Builder& builder, const ir::Type& type) {
  llvm::Type* element = llvmType(builder, type.element);
  return type.shape.empty() ? element : llvm::FixedVectorType::get(element, type.shape.front());
}

Value* emitLiteral(Builder& builder, const ir::Expr& literal) {
  const ElementType element = literal.element();
  llvm::Type* type = llvmType(builder, element);
  if (const std::optional<Integer> value = literal.integer())
    return builder.getInt(
        llvm::APInt(64, static_cast<uint64_t>(*value)).trunc(type->getIntegerBitWidth()));
  llvm::APFloat number(std::get<double>(literal.attributes().number));
  const llvm::fltSemantics& semantics = !isFloat8(element) ? type->getFltSemantics()
                                        : element == ElementType::F8E5M2
                                            ? llvm::APFloat::Float8E5M2()
                                            : llvm::APFloat::Float8E4M3FN();
  bool inexact = false;
  number.convert(semantics, llvm::APFloat::rmNearestTiesToEven, &inexact);
  if (isFloat8(element)) return builder.getInt(number.bitcastToAPInt());
  return llvm::ConstantFP::get(type, number);
}

Value* emitElementwise(Builder& builder, const ir::Expr& expr, llvm::ArrayRef<Value*> operands) {
  const ElementType element = expr[0].element();
  if (expr.is(Op::Select)) return builder.CreateSelect(operands[0], operands[1], operands[2]);
  if (expr.is(Op::Cast)) return convert(builder, operands[0], element, expr.element());
  if (expr.is(Op::Bitcast))
    return builder.CreateBitCast(operands[0], llvmType(builder, expr.element()));
  if (!isFloat(element))
    return integerOp(builder, expr.op(), operands.front(), operands.back(), isSigned(element));
  Value* x = widen(builder, operands.front(), element);
  Value* y = operands.size() > 1 ? widen(builder, operands.back(), element) : nullptr;
  return narrow(builder, floatOp(builder, expr.op(), x, y), expr.element());
}

}  // namespace tilefuzz::compiler
