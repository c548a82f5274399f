#include "oracle/inputs.h"

#include "launch/npy.h"
#include "oracle/value.h"

namespace tilefuzz::oracle {
namespace {

using Kind = ir::Initializer::Kind;

uint64_t bitsOf(const ir::Number& number, ElementType type) {
  return encode(toWord(number, type), type);
}

uint64_t splitMix64(uint64_t seed, uint64_t output) {
  uint64_t z = seed + (output + 1) * 0x9E3779B97F4A7C15;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return z ^ (z >> 31);
}

template <class BitsOfCell>
void fill(launch::Buffer& buffer, BitsOfCell bitsOfCell) {
  std::vector<uint64_t> bits(buffer.cellCount());
  for (size_t cell = 0; cell < bits.size(); ++cell) bits[cell] = bitsOfCell(cell);
  setAllBits(buffer, bits);
}

void fillRandom(launch::Buffer& buffer, const std::vector<ir::Number>& numbers) {
  const auto seed = static_cast<uint64_t>(std::get<Integer>(numbers[0]));
  const Integer low = std::get<Integer>(numbers[1]);
  const Integer choices = std::get<Integer>(numbers[2]) - low + 1;
  if (choices > buffer.cellCount())
    return fill(buffer, [&](uint64_t cell) {
      return bitsOf(low + splitMix64(seed, cell) % choices, buffer.element);
    });
  std::vector<uint64_t> encodings(choices);
  for (size_t i = 0; i < encodings.size(); ++i) encodings[i] = bitsOf(low + i, buffer.element);
  fill(buffer, [&](uint64_t cell) { return encodings[splitMix64(seed, cell) % encodings.size()]; });
}

Result<void> fillFromFile(launch::Buffer& buffer, const std::string& folder,
                          const std::string& name) {
  const std::string path = folder.empty() || name.starts_with('/') ? name : folder + "/" + name;
  Result<launch::Buffer> read = launch::readNpy(path);
  if (!read) return std::unexpected(read.error());
  if (read->element != buffer.element || read->shape != buffer.shape)
    return failure("{} holds {}, but '{}' is {}", path,
                   ir::toString(ir::Type::value(read->element, read->shape)), buffer.name,
                   ir::toString(ir::Type::value(buffer.element, buffer.shape)));
  buffer.bytes = std::move(read->bytes);
  return {};
}

Result<launch::Buffer> makeBuffer(const ir::Kernel& kernel, const ir::Parameter& parameter) {
  const ir::Type& type = parameter.variable.type();
  const ir::Geometry geometry = ir::geometryOf(kernel, parameter);
  const std::vector<ir::Number>& numbers = parameter.initializer.numbers;
  launch::Buffer dense = launch::Buffer::poisoned(parameter.variable.name(), type.element,
                                                  geometry.shape, type.access);
  switch (parameter.initializer.kind) {
    case Kind::Poison: break;
    case Kind::Zeros: dense.bytes.assign(dense.bytes.size(), 0); break;
    case Kind::Iota:
      fill(dense, [&](uint64_t cell) { return bitsOf(Integer{cell}, type.element); });
      break;
    case Kind::Fill:
      fill(dense, [bits = bitsOf(numbers[0], type.element)](uint64_t) { return bits; });
      break;
    case Kind::Random: fillRandom(dense, numbers); break;
    case Kind::List:
      fill(dense, [&](uint64_t cell) { return bitsOf(numbers[cell], type.element); });
      break;
    case Kind::File:
      if (Result<void> filled = fillFromFile(dense, kernel.folder, parameter.initializer.path);
          !filled)
        return std::unexpected(filled.error());
  }
  if (parameter.strides.empty()) return dense;

  launch::Buffer flat =
      launch::Buffer::poisoned(dense.name, type.element, {geometry.span()}, type.access);
  forEachStrided(geometry.shape, geometry.strides,
                 [&](int64_t i, int64_t cell) { flat.setBitsAt(cell, dense.bitsAt(i)); });
  return flat;
}

}  // namespace

Result<std::vector<launch::Argument>> makeArguments(const ir::Kernel& kernel) {
  std::vector<launch::Argument> arguments;
  for (const ir::Parameter& parameter : kernel.parameters) {
    if (parameter.isBuffer()) {
      Result<launch::Buffer> buffer = makeBuffer(kernel, parameter);
      if (!buffer) return std::unexpected(buffer.error());
      arguments.emplace_back(std::move(*buffer));
    } else {
      const ElementType type = parameter.variable.type().element;
      arguments.emplace_back(launch::Scalar{parameter.variable.name(), type,
                                            bitsOf(parameter.initializer.numbers[0], type)});
    }
  }
  return arguments;
}

}  // namespace tilefuzz::oracle
