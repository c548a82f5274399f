#include "oracle/expectation.h"

#include "oracle/value.h"

namespace tilefuzz::oracle {

launch::Buffer ExpectedBuffer::logical() const {
  launch::Buffer dense =
      launch::Buffer::poisoned(contents.name, contents.element, geometry.shape, contents.access);
  forEachStrided(geometry.shape, geometry.strides,
                 [&](int64_t i, int64_t cell) { dense.setBitsAt(i, contents.bitsAt(cell)); });
  return dense;
}

}  // namespace tilefuzz::oracle
