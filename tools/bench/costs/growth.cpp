#include "tools/bench/costs/growth.h"

#include <fmt/core.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/text_format.h>

#include <fstream>
#include <stdexcept>

#include "tools/bench/harness/measures.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::bench {

void report_growth(Report& report, std::string_view what, double small_us, double large_us,
                   double growth_max) {
  const double growth = large_us / small_us;
  report.verdict(what,
                 fmt::format("small_us={:.2f} large_us={:.2f} figure={:.2f} target={}", small_us,
                             large_us, growth, growth_max),
                 growth <= growth_max);
}

// The product's messages are of the lite runtime, which reads no text. So the text is read with the
// protocol's descriptors, which the build writes.
proto::Command order_from(const std::string& text) {
  namespace protobuf = google::protobuf;
  static protobuf::DescriptorPool pool;
  static protobuf::DynamicMessageFactory factory;
  static const protobuf::Message* const prototype = [] {
    std::ifstream descriptors(TOWNSFOLK_DESCRIPTORS, std::ios::binary);
    protobuf::FileDescriptorSet files;
    files.ParseFromIstream(&descriptors);
    for (const protobuf::FileDescriptorProto& file : files.file()) pool.BuildFile(file);
    const protobuf::Descriptor* order = pool.FindMessageTypeByName("townsfolk.v1.Order");
    if (order == nullptr) throw std::runtime_error("cannot read " TOWNSFOLK_DESCRIPTORS);
    return factory.GetPrototype(order);
  }();
  const std::unique_ptr<protobuf::Message> parsed(prototype->New());
  auto order = std::make_shared<v1::Order>();
  if (!protobuf::TextFormat::ParseFromString(text, parsed.get()) ||
      !order->ParseFromString(parsed->SerializeAsString())) {
    throw std::invalid_argument("not an order: " + text);
  }
  return proto::Order{.message = std::move(order)};
}

void demand_done(const proto::Changes& changes) {
  for (const proto::Outcome& outcome : changes.outcomes) {
    if (outcome.refusal != proto::Outcome::Refusal::kNone) throw std::runtime_error(outcome.detail);
  }
}

double time_us(const std::function<void()>& work) {
  const double start_ms = processor_ms();
  work();
  return 1000 * (processor_ms() - start_ms);
}

double median_over(int rounds, const std::function<double(int)>& measure) {
  std::vector<double> results(rounds);
  for (int round = 0; round < rounds; ++round) results[round] = measure(round);
  return median_of(std::move(results));
}

}  // namespace townsfolk::bench
