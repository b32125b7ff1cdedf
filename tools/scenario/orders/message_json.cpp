#include "tools/scenario/orders/message_json.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver_util.h>

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace townsfolk::scenario {
namespace {

namespace pb = google::protobuf;
using OrderedJson = nlohmann::ordered_json;
using world::YamlNode;

constexpr const char* kRequestUrl = "/townsfolk.v1.Request";
constexpr const char* kAnswerUrl = "/townsfolk.v1.Answer";

constexpr unsigned char kWireDescriptors[] = {
#include "wire_descriptors.inc"
};

struct WireTypes {
  WireTypes() {
    pb::FileDescriptorSet files;
    files.ParseFromArray(kWireDescriptors, sizeof kWireDescriptors);
    for (const pb::FileDescriptorProto& file : files.file()) pool.BuildFile(file);
  }

  pb::DescriptorPool pool;
  std::unique_ptr<pb::util::TypeResolver> resolver{
      pb::util::NewTypeResolverForDescriptorPool("", &pool)};
};

const WireTypes& wire_types() {
  static const WireTypes types;
  return types;
}

using Fields = std::vector<const pb::FieldDescriptor*>;

Fields fields_of(const pb::Descriptor& type) {
  Fields fields;
  fields.reserve(type.field_count());
  for (int index = 0; index < type.field_count(); ++index) fields.push_back(type.field(index));
  return fields;
}

// Protobuf would read a missing id as that of NPC 0.
bool is_required(const pb::FieldDescriptor* field) {
  return field->name() == "npc_id" && !field->has_presence();
}

// Gives YAML's untyped values the types of their fields, and reports mistakes where they stand.
class JsonMaker {
 public:
  JsonMaker(const world::YamlReader& read, const world::World* world)
      : read_(read), world_(world) {}

  const pb::FieldDescriptor* find(const YamlNode& value, const Fields& fields,
                                  std::string_view unknown) const {
    std::vector<std::string_view> names;
    for (const pb::FieldDescriptor* field : fields) {
      if (field->name() == value.key || field->json_name() == value.key) return field;
      names.emplace_back(field->name());
    }
    std::string remedy = world::suggest(value.key, names);
    // A long list is cut short by suggest().
    if (remedy.ends_with(" others"))
      remedy = fmt::format("use one of '{}'", fmt::join(names, "', '"));
    read_.error(value.key_at, fmt::format("{} {}; {}", unknown, world::quote(value.key), remedy));
    return nullptr;
  }

  OrderedJson message(const YamlNode& node, const pb::FieldDescriptor& owner) const {
    OrderedJson object = OrderedJson::object();
    if (!node.is_map() && !node.is_null()) {
      read_.error(node.at,
                  fmt::format("'{}' is a message; write it as {{key: value}}", owner.name()));
      return object;
    }
    const Fields fields = fields_of(*owner.message_type());
    for (const YamlNode& value : node.items) {
      const auto* field = find(value, fields, fmt::format("'{}' has no field", owner.name()));
      if (field == nullptr) continue;
      if (value.is_null() && is_required(field)) continue;
      if (value.is_null()) {
        read_.warning(value.key_at,
                      fmt::format("'{}' has no value, so it is left out of the order; "
                                  "give it one, or remove it",
                                  field->name()));
        continue;
      }
      if (object.contains(field->name())) {
        read_.error(value.key_at, fmt::format("'{}' is given twice; keep one", field->name()));
      }
      object[field->name()] = field->is_repeated() ? list(value, *field) : one(value, *field);
    }
    if (std::ranges::any_of(fields, is_required) && !object.contains("npc_id")) {
      read_.error(node.at, fmt::format("'{}' does not say which NPC; add its id, as in "
                                       R"({{"npc_id": 3}})",
                                       owner.name()));
    }
    return object;
  }

 private:
  OrderedJson list(const YamlNode& node, const pb::FieldDescriptor& field) const {
    OrderedJson items = OrderedJson::array();
    for (const YamlNode& item : world::YamlReader::one_or_more(&node)) {
      items.push_back(one(item, field));
    }
    return items;
  }

  OrderedJson one(const YamlNode& node, const pb::FieldDescriptor& field) const {
    switch (field.cpp_type()) {
      case pb::FieldDescriptor::CPPTYPE_MESSAGE:
        return message(node, field);
      case pb::FieldDescriptor::CPPTYPE_BOOL:
        return read_.flag(&node).value_or(false);
      case pb::FieldDescriptor::CPPTYPE_STRING:
        return read_.text(&node).value_or("");
      case pb::FieldDescriptor::CPPTYPE_ENUM:
        return choice(node, *field.enum_type());
      case pb::FieldDescriptor::CPPTYPE_FLOAT:
      case pb::FieldDescriptor::CPPTYPE_DOUBLE:
        return read_.number(&node, -1e308, 1e308).value_or(0);
      case pb::FieldDescriptor::CPPTYPE_UINT32:
        return unsigned_number(node, field);
      default:
        return read_.integer(&node, INT64_MIN, INT64_MAX).value_or(0);
    }
  }

  std::int64_t unsigned_number(const YamlNode& node, const pb::FieldDescriptor& field) const {
    double number = 0;
    if (world_ == nullptr || field.name().find("npc_id") == std::string::npos ||
        !node.is_scalar() || absl::SimpleAtod(node.text, &number)) {
      return read_.integer(&node, 0, UINT32_MAX).value_or(0);
    }
    if (const std::optional<proto::NpcId> npc = world_->find_npc(node.text)) return *npc;
    read_.error(node.at, fmt::format("no NPC of the world file is named {}; give a name or an id",
                                     world::quote(node.text)));
    return 0;
  }

  int choice(const YamlNode& node, const pb::EnumDescriptor& type) const {
    const std::optional<std::string> text = read_.text(&node);
    int number = 0;
    if (!text || absl::SimpleAtoi(*text, &number)) return number;
    if (const auto* value = type.FindValueByName(*text)) return value->number();
    std::vector<std::string_view> names;
    names.reserve(type.value_count());
    for (int index = 0; index < type.value_count(); ++index) {
      names.emplace_back(type.value(index)->name());
    }
    read_.error(node.at, fmt::format("{} is not a value of {}; {}", world::quote(*text),
                                     type.name(), world::suggest(*text, names)));
    return 0;
  }

  const world::YamlReader& read_;
  const world::World* world_;
};

// The JSON of a v1::Request. It means nothing if a mistake was reported.
OrderedJson request_json(const YamlNode& kind, const JsonMaker& make) {
  const pb::DescriptorPool& pool = wire_types().pool;
  const pb::Descriptor& order = *pool.FindMessageTypeByName("townsfolk.v1.Order");
  Fields kinds = fields_of(order);
  kinds.push_back(pool.FindFieldByName("townsfolk.v1.Request.set_clock"));
  const pb::FieldDescriptor* field = make.find(kind, kinds, "there is no order");
  if (field == nullptr) return {};
  OrderedJson named = {{field->name(), make.message(kind, *field)}};
  return field->containing_type() == &order ? OrderedJson{{"order", named}} : named;
}

}  // namespace

std::optional<v1::Request> read_order(const YamlNode& node, const world::YamlReader& read,
                                      const world::World* world) {
  if (!node.is_map() || node.items.size() != 1) {
    read.error(
        node.at,
        R"(an order has exactly one key, its kind; write it like {"remove_npc": {"npc_id": 3}})");
    return std::nullopt;
  }
  const std::size_t errors_before = read.diagnostics().error_count();
  const OrderedJson json = request_json(node.items.front(), JsonMaker(read, world));
  if (read.diagnostics().error_count() > errors_before) return std::nullopt;

  std::string bytes;
  const pb::util::Status status =
      pb::util::JsonToBinaryString(wire_types().resolver.get(), kRequestUrl, json.dump(), &bytes);
  v1::Request request;
  if (status.ok() && request.ParseFromString(bytes)) return request;
  const std::string cause(absl::StripAsciiWhitespace(status.message().ToString()));
  read.error(node.at, fmt::format("this is not a valid order: {}; compare it with order.proto",
                                  cause.substr(0, cause.find('\n'))));
  return std::nullopt;
}

std::string answer_json(const v1::Answer& answer) {
  pb::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  std::string text;
  const pb::util::Status status = pb::util::BinaryToJsonString(
      wire_types().resolver.get(), kAnswerUrl, answer.SerializeAsString(), &text, options);
  if (!status.ok()) throw std::runtime_error("cannot print an answer: " + status.ToString());
  OrderedJson json = OrderedJson::parse(text);
  json.erase("request_id");
  return json.dump();
}

}  // namespace townsfolk::scenario
