// Values as bytes, for messages between two copies of one binary. It is no file format.
//
// It takes numbers, enums, strings, vectors, maps, sets, optionals, variants and expecteds, and
// pairs, tuples and plain structs of those. A struct needs no code of its own, so a new field
// cannot be forgotten:
//
//   child.send(encode(launch));        std::optional<Launch> launch = decode<Launch>(message);
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

namespace tilefuzz::process {
namespace encoding {

template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept Container = requires(T& value) { value.clear(), value.size(), value.begin(); };
template <class T>
concept Numbers = Container<T> && Number<typename T::value_type> && requires(T& v) { v.data(); };
template <class T>
concept Map = Container<T> && requires { typename T::mapped_type; };
template <class T>
concept Optional = requires(T& value) { value.has_value(); };
template <class T>
concept Expected = Optional<T> && requires { typename T::error_type; };
template <class T>
concept Variant = requires { std::variant_size<T>::value; };

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++26-extensions"  // A pack in a structured binding.
template <class T, class Visitor>
void forEachField(T& value, Visitor visit) {
  auto& [... fields] = value;
  (visit(fields), ...);
}
#pragma clang diagnostic pop

struct Writer {
  std::string bytes;

  template <class T>
  void write(const T& value) {
    if constexpr (Number<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (Numbers<T>) {
      write<uint64_t>(value.size());
      bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof value[0]);
    } else if constexpr (Container<T>) {
      write<uint64_t>(value.size());
      for (const auto& element : value) write(element);
    } else if constexpr (Optional<T>) {
      write<uint8_t>(value.has_value());
      if (value.has_value())
        write(*value);
      else if constexpr (Expected<T>)
        write(value.error());
    } else if constexpr (Variant<T>) {
      write<uint8_t>(value.index());
      std::visit([this](const auto& alternative) { this->write(alternative); }, value);
    } else {
      forEachField(value, [this](const auto& field) { this->write(field); });
    }
  }
};

// Once it has failed, it reads zeros.
struct Reader {
  std::string_view rest;
  bool failed = false;

  template <class T>
  T read() {
    T value{};
    if constexpr (Number<T>) {
      take(&value, sizeof value);
    } else if constexpr (Numbers<T>) {
      value.resize(count());
      take(value.data(), value.size() * sizeof value[0]);
    } else if constexpr (Map<T>) {
      for (uint64_t left = count(); left > 0; --left)
        value.insert(read<std::pair<typename T::key_type, typename T::mapped_type>>());
    } else if constexpr (Container<T>) {
      for (uint64_t left = count(); left > 0; --left)
        value.insert(value.end(), read<typename T::value_type>());
    } else if constexpr (Optional<T>) {
      if (read<uint8_t>() != 0)
        value = read<typename T::value_type>();
      else if constexpr (Expected<T>)
        value = typename T::unexpected_type(read<typename T::error_type>());
    } else if constexpr (Variant<T>) {
      readAlternative(value, read<uint8_t>());
    } else {
      forEachField(value, [this]<class Field>(Field& field) { field = this->read<Field>(); });
    }
    return value;
  }

  template <size_t Index = 0, class T>
  void readAlternative(T& variant, size_t index) {
    if constexpr (Index == std::variant_size_v<T>)
      failed = true;
    else if (index == Index)
      variant.template emplace<Index>(read<std::variant_alternative_t<Index, T>>());
    else
      readAlternative<Index + 1>(variant, index);
  }

  // A broken count must not become a huge allocation. Each element takes a byte at least.
  uint64_t count() {
    const auto elements = read<uint64_t>();
    failed |= elements > rest.size();
    return failed ? 0 : elements;
  }

  void take(void* target, size_t size) {
    failed |= size > rest.size();
    if (failed || size == 0) return;
    std::memcpy(target, rest.data(), size);
    rest.remove_prefix(size);
  }
};

}  // namespace encoding

template <class T>
[[nodiscard]] std::string encode(const T& value) {
  encoding::Writer writer;
  writer.write(value);
  return std::move(writer.bytes);
}

// Nothing if the bytes run out, or if some are left over.
template <class T>
[[nodiscard]] std::optional<T> decode(std::string_view bytes) {
  encoding::Reader reader{bytes};
  T value = reader.read<T>();
  if (reader.failed || !reader.rest.empty()) return std::nullopt;
  return std::optional<T>(std::in_place, std::move(value));
}

}  // namespace tilefuzz::process
