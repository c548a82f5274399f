#include "tests/executor/answers/trial.h"

#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace tilefuzz::answers {
namespace {

using launch::Buffer;

constexpr int64_t kSampledCells = 128;
constexpr int64_t kCellsShown = 3;

std::vector<Buffer> outputsOf(const std::vector<launch::Argument>& arguments) {
  std::vector<Buffer> outputs;
  for (const launch::Argument& argument : arguments) {
    const auto* buffer = std::get_if<Buffer>(&argument);
    if (buffer != nullptr && buffer->access != launch::Access::In) outputs.push_back(*buffer);
  }
  return outputs;
}

Answer bytesOf(std::vector<Buffer> outputs) {
  Answer answer;
  for (Buffer& buffer : outputs) answer.push_back(std::move(buffer.bytes));
  return answer;
}

struct Number {
  double value;
  double ulp;
};

Number decode(ElementType type, uint64_t bits) {
  const FloatFormat format = floatFormat(type);
  const int top = (1 << format.exponentBits) - 1;
  const int exponent = static_cast<int>(bits >> format.fractionBits) & top;
  const uint64_t one = uint64_t{1} << format.fractionBits;
  const uint64_t fraction = bits & (one - 1);
  const double sign = bits >> (bitWidth(type) - 1) != 0 ? -1 : 1;
  if (exponent == top) return {fraction != 0 ? NAN : sign * INFINITY, 0};
  const double ulp = std::ldexp(1.0, std::max(exponent, 1) - top / 2 - format.fractionBits);
  return {sign * ulp * static_cast<double>(exponent != 0 ? one + fraction : fraction), ulp};
}

// The answer as buffers, with one NaN for all where the trial allows any.
std::vector<Buffer> outputsOf(const Trial& trial, const Answer& answer) {
  std::vector<Buffer> outputs = outputsOf(trial.launch.arguments);
  for (size_t i = 0; i < outputs.size(); ++i) {
    Buffer& output = outputs[i];
    output.bytes = answer.at(i);
    if (trial.tolerance.anyNan && isFloat(output.element))
      for (int64_t cell = 0; cell < output.cellCount(); ++cell)
        if (std::isnan(decode(output.element, output.bitsAt(cell)).value))
          output.setBitsAt(cell, ~uint64_t{0});
  }
  return outputs;
}

bool agree(ElementType type, uint64_t simulatedBits, uint64_t gpuBits, const Tolerance& tolerance) {
  if (simulatedBits == gpuBits) return true;
  if (!isFloat(type) || tolerance.isExact()) return false;
  const Number simulated = decode(type, simulatedBits);
  const Number gpu = decode(type, gpuBits);
  if (!std::isfinite(simulated.value) || !std::isfinite(gpu.value))
    return std::isnan(simulated.value) && std::isnan(gpu.value);
  // The simulator's value is the exact one rounded, so it may be half a unit off itself.
  const double bound =
      std::max({tolerance.ulps * std::max(simulated.ulp, gpu.ulp),
                tolerance.relative * std::abs(simulated.value), tolerance.absolute});
  return std::abs(simulated.value - gpu.value) <= bound + simulated.ulp / 2;
}

// Where each thread has its own row of every buffer, those rows are the operands of a cell.
std::string operandsOf(const Trial& trial, const Buffer& output, int64_t cell) {
  std::string text;
  if (output.shape.size() != 2) return text;
  const int64_t row = cell / output.shape[1];
  for (const launch::Argument& argument : trial.launch.arguments) {
    const auto* input = std::get_if<Buffer>(&argument);
    if (input == nullptr || input->access == launch::Access::Out || input->shape.size() != 2 ||
        input->shape[0] != output.shape[0])
      continue;
    text += fmt::format(" {}=", input->name);
    for (int64_t column = input->shape[1] - 1; column >= 0; --column)
      text += fmt::format("{:0{}x}", input->bitsAt(row * input->shape[1] + column),
                          2 * byteSize(input->element));
  }
  return text.empty() ? text : ", from" + text;
}

// The first cells, which have the edge operands, and then an even spread.
std::vector<int64_t> sampledCells(const Buffer& buffer) {
  constexpr int64_t kHalf = kSampledCells / 2;
  const int64_t count = buffer.cellCount();
  const int64_t stride = std::max<int64_t>((count - kHalf) / kHalf, 1);
  std::vector<int64_t> cells;
  for (int64_t cell = 0; cell < count; cell += cell < kHalf ? 1 : stride) cells.push_back(cell);
  return cells;
}

}  // namespace

Result<Answer> answerOf(executor::Executor& executor, const Trial& trial) {
  const Judged<executor::Runs> runs = executor.run(trial.code, trial.launch);
  if (!runs) {
    std::string text = fmt::format("{} says {}: {}", executor.name(), nameOf(runs.error().verdict),
                                   runs.error().summary);
    for (const auto& [label, line] : runs.error().evidence)
      text += fmt::format("\n  {}: {}", label, line);
    return std::unexpected(Error{text});
  }
  if (std::ranges::count(*runs, runs->front()) != std::ssize(*runs))
    return failure("{} gives several answers", executor.name());
  return bytesOf(outputsOf(runs->front()));
}

Result<void> compare(const Trial& trial, const Answer& simulated, const Answer& gpu) {
  if (simulated == gpu) return {};
  const std::vector<Buffer> ours = outputsOf(trial, simulated);
  const std::vector<Buffer> theirs = outputsOf(trial, gpu);
  std::string examples;
  int64_t wrong = 0;
  for (size_t i = 0; i < ours.size(); ++i)
    for (int64_t cell = 0; cell < ours[i].cellCount(); ++cell)
      if (!agree(ours[i].element, ours[i].bitsAt(cell), theirs[i].bitsAt(cell), trial.tolerance) &&
          ++wrong <= kCellsShown)
        examples += fmt::format("\n  {}[{}]: sim {:x}, gpu {:x}{}", ours[i].name, cell,
                                ours[i].bitsAt(cell), theirs[i].bitsAt(cell),
                                operandsOf(trial, ours[i], cell));
  if (wrong > 0) return failure("{} cells differ{}", wrong, examples);
  return {};
}

std::string summarize(const Trial& trial, const Answer& answer) {
  if (trial.tolerance.isExact()) {
    std::vector<uint8_t> all;
    for (const Buffer& buffer : outputsOf(trial, answer))
      all.insert(all.end(), buffer.bytes.begin(), buffer.bytes.end());
    return fmt::format("{:016x}", llvm::xxh3_64bits(all));
  }
  std::string line;
  for (const Buffer& buffer : outputsOf(trial, answer))
    for (const int64_t cell : sampledCells(buffer))
      line += fmt::format("{}{:x}", line.empty() ? "" : " ", buffer.bitsAt(cell));
  return line;
}

Result<void> compareWithSummary(const Trial& trial, const Answer& simulated,
                                const std::string& summary) {
  if (trial.tolerance.isExact()) {
    if (summarize(trial, simulated) == summary) return {};
    return failure("the answer's hash is not the GPU's");
  }
  std::vector<Buffer> gpu = outputsOf(trial, simulated);
  std::istringstream words(summary);
  for (Buffer& buffer : gpu)
    for (const int64_t cell : sampledCells(buffer)) {
      uint64_t bits = 0;
      if (!(words >> std::hex >> bits)) return failure("the recorded sample is too short");
      buffer.setBitsAt(cell, bits);
    }
  return compare(trial, simulated, bytesOf(std::move(gpu)));
}

}  // namespace tilefuzz::answers
