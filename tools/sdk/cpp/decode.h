#pragma once

#include "tools/sdk/cpp/types.h"

namespace townsfolk::v1 {
class Place;
class Sample;
class Welcome;
}  // namespace townsfolk::v1

// From the wire's messages to the library's own types, which keep Protobuf out of a game's code.
namespace townsfolk::client {

Welcome decode_welcome(const v1::Welcome& message);
Place decode_place(const v1::Place& message);
// Adds one part to `sample`. False if its columns differ in length.
[[nodiscard]] bool decode_sample_part(const v1::Sample& part, Sample& sample);

}  // namespace townsfolk::client
