#pragma once

#include "proto/motion_codec.h"
#include "tools/sdk/cpp/message.h"
#include "tools/sdk/cpp/types.h"

// From the wire's messages to the library's own types. Each throws BrokenProtocol.
namespace townsfolk::client {

Welcome decode_welcome(const Message& message);
Place decode_place(const Message& message);
PlaceUse decode_place_use(const Message& message);
proto::PropertyValue decode_property_value(const Message& update);
// Replaces `motions`.
void decode_motions(const Message& columns, proto::Tick frame_tick,
                    std::vector<proto::Motion>& motions);
// Adds one part to `sample`, and says whether it was the last.
bool decode_sample_part(const Message& part, Sample& sample);

}  // namespace townsfolk::client
