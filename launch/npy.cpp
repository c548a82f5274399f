#include "launch/npy.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <optional>

#include "diagnostic/capped_file.h"
#include "diagnostic/file.h"

namespace tilefuzz::launch {
namespace {

using llvm::StringRef;

constexpr StringRef kMagic = "\x93NUMPY";
constexpr size_t kDataAlignment = 64;
constexpr int64_t kMostMebibytes = 1024;

// The dtype as a header spells it, in little-endian order.
std::string descriptionOf(ElementType type) {
  const int size = byteSize(type);
  const char order = size == 1 ? '|' : '<';
  if (type == ElementType::BF16 || (isFloat(type) && size == 1))
    return fmt::format("[('{}', '{}u{}')]", nameOf(type), order, size);
  const char kind = isFloat(type) ? 'f' : isSigned(type) ? 'i' : isUnsigned(type) ? 'u' : 'b';
  return fmt::format("'{}{}{}'", order, kind, size);
}

// Leaves out what writers vary: spaces, the style of quotes, and the mark of the byte order.
std::string essenceOf(StringRef description) {
  std::string essence;
  for (const char letter : description)
    if (!StringRef(" '\"<>|=").contains(letter)) essence += letter;
  return essence;
}

std::optional<ElementType> elementDescribedBy(StringRef description) {
  const std::string essence = essenceOf(description);
  if (essence == "V2") return ElementType::BF16;  // As the ml_dtypes package saves it.
  for (const ElementType type : kElementTypes)
    if (essence == essenceOf(descriptionOf(type))) return type;
  return std::nullopt;
}

// The text of one value in the header, which is a Python dictionary.
Result<StringRef> valueOf(StringRef header, std::string_view key) {
  const size_t start = header.find(key);
  if (start == StringRef::npos) return failure("its header has no '{}'", key);
  const StringRef rest = header.substr(start).split(':').second;
  int depth = 0;
  for (const auto [position, letter] : llvm::enumerate(rest)) {
    if (letter == '(' || letter == '[') ++depth;
    if (letter == ')' || letter == ']') --depth;
    if (depth == 0 && (letter == ',' || letter == '}')) return rest.take_front(position).trim();
  }
  return failure("its header ends inside '{}'", key);
}

Result<std::vector<int64_t>> parseShape(StringRef text) {
  llvm::SmallVector<StringRef> parts;
  text.trim("() ").split(parts, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  std::vector<int64_t> shape;
  for (const StringRef part : parts)  // Python 2 wrote an L after each extent.
    if (part.trim(" L").getAsInteger(10, shape.emplace_back()) || shape.back() < 0)
      return failure("its shape {} is not a tuple of extents", text.str());
  return shape;
}

// Takes the magic, the version and the header off the front of the file, and gives the header.
Result<StringRef> takeHeader(StringRef& file) {
  if (file.starts_with("PK")) return failure("it is an .npz archive; save one array with np.save");
  if (!file.consume_front(kMagic)) return failure("it is not a .npy file");
  if (file.size() < 6) return failure("it ends inside its header");
  const int version = static_cast<uint8_t>(file.front());
  if (version < 1 || version > 3) return failure("its format version is {}, not 1 to 3", version);
  const size_t start = version == 1 ? 4 : 6;
  const size_t length = version == 1 ? llvm::support::endian::read16le(file.data() + 2)
                                     : llvm::support::endian::read32le(file.data() + 2);
  if (file.size() < start + length) return failure("it ends inside its header");
  const StringRef header = file.substr(start, length);
  file = file.drop_front(start + length);
  return header;
}

Buffer inRowOrder(const Buffer& columns) {
  Buffer rows = columns;
  for (int64_t source = 0; source < columns.cellCount(); ++source) {
    int64_t rest = source;
    int64_t target = 0;
    for (const int64_t extent : columns.shape) {
      target = target * extent + rest % extent;
      rest /= extent;
    }
    rows.setBitsAt(target, columns.bitsAt(source));
  }
  return rows;
}

Result<Buffer> parseNpy(StringRef file) {
  const Result<StringRef> header = takeHeader(file);
  if (!header) return std::unexpected(header.error());
  const Result<StringRef> description = valueOf(*header, "descr");
  const Result<StringRef> fortranOrder = valueOf(*header, "fortran_order");
  const Result<StringRef> extents = valueOf(*header, "shape");
  for (const Result<StringRef>* value : {&description, &fortranOrder, &extents})
    if (!*value) return std::unexpected(value->error());

  const std::optional<ElementType> element = elementDescribedBy(*description);
  if (!element) return failure("its dtype {} is none of our element types", description->str());
  Result<std::vector<int64_t>> shape = parseShape(*extents);
  if (!shape) return std::unexpected(shape.error());
  const int cellSize = byteSize(*element);
  uint64_t size = cellSize;
  for (const int64_t extent : *shape) size = llvm::SaturatingMultiply<uint64_t>(size, extent);
  if (size != file.size())
    return failure("its shape {} needs {} bytes of data, but it has {}", extents->str(), size,
                   file.size());

  Buffer buffer{.element = *element, .shape = std::move(*shape)};
  buffer.bytes.assign(file.bytes_begin(), file.bytes_end());
  if (description->contains('>'))
    for (auto cell = buffer.bytes.begin(); cell != buffer.bytes.end(); cell += cellSize)
      std::reverse(cell, cell + cellSize);
  return *fortranOrder == "True" ? inRowOrder(buffer) : std::move(buffer);
}

}  // namespace

Result<Buffer> readNpy(const std::string& path) {
  const Result<std::string> file = readAtMost(path, kMostMebibytes, "an array");
  if (!file) return std::unexpected(file.error());
  Result<Buffer> buffer = parseNpy(*file);
  if (!buffer) return failure("cannot read {}: {}", path, buffer.error().message);
  buffer->name = path;
  return buffer;
}

Result<void> writeNpy(const std::string& path, const Buffer& buffer) {
  std::string shape;
  for (const int64_t extent : buffer.shape) shape += fmt::format("{},", extent);
  std::string header = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}), }}",
                                   descriptionOf(buffer.element), shape);
  std::string file = kMagic.str() + std::string{1, 0, 0, 0};
  header.resize(llvm::alignTo(file.size() + header.size() + 1, kDataAlignment) - file.size(), ' ');
  header.back() = '\n';
  llvm::support::endian::write16le(&file[kMagic.size() + 2], header.size());
  file += header;
  file += llvm::toStringRef(buffer.bytes);
  return writeFile(path, file);
}

}  // namespace tilefuzz::launch
