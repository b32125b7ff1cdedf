#include "townsfolk.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <utility>

#include "tools/sdk/c/poll_result.h"

namespace client = townsfolk::client;

struct TownsfolkClient {
  client::Engine engine = client::Engine::kNone;
  std::optional<client::PollResult> result;
  // Empty after a failure, which the next poll reports.
  std::optional<client::Connection> connection;
  std::optional<std::string> failure;
};

namespace {

constexpr std::size_t kFirstOptionsSize =
    offsetof(TownsfolkOptions, no_reconnect) + sizeof(std::uint32_t);
static_assert(sizeof(TownsfolkOptions) % sizeof(void*) == 0 &&
                  sizeof(TownsfolkOptions) == kFirstOptionsSize,
              "A later field must not fall into padding, which older callers leave unset");
constexpr std::size_t kOptionsSizeMax = 4096;
constexpr std::size_t kOrderTextBytesMax = 4000;
constexpr double kClockMaxS = 4e12;

std::string_view text_or(const char* text, std::string_view fallback = {}) {
  return text == nullptr ? fallback : text;
}

// The caller's struct may be older than ours, or newer.
TownsfolkOptions read_options(const TownsfolkOptions* given) {
  if (given == nullptr || given->size < kFirstOptionsSize || given->size > kOptionsSizeMax) {
    throw std::invalid_argument("set the options' size to sizeof(TownsfolkOptions)");
  }
  TownsfolkOptions options{};
  std::memcpy(&options, given, std::min(given->size, sizeof options));
  const std::string_view bytes(reinterpret_cast<const char*>(given), given->size);
  if (bytes.find_first_not_of('\0', sizeof options) != std::string_view::npos) {
    throw std::invalid_argument("an option is set that this library lacks: use a newer one");
  }
  if (options.port > UINT16_MAX) throw std::invalid_argument("the port must be under 65,536");
  if (options.engine > TOWNSFOLK_ENGINE_GODOT) {
    throw std::invalid_argument("the engine must be one of TownsfolkEngine");
  }
  return options;
}

client::ConnectionOptions translate(const TownsfolkOptions& options) {
  return {.server = {.host = std::string(text_or(options.host, "127.0.0.1")),
                     .port = static_cast<std::uint16_t>(options.port == 0 ? 7400 : options.port),
                     .tls = options.tls != 0 || options.tls_ca != nullptr,
                     .tls_ca = std::string(text_or(options.tls_ca))},
          .client = {.spectator = options.spectator != 0,
                     .bytes_per_second = options.bytes_per_second,
                     .token = std::string(text_or(options.token)),
                     .relayed = options.relayed != 0},
          .silence_s = options.silence_s > 0 ? std::max(options.silence_s, 3.0F) : 5,
          .reconnect = options.no_reconnect == 0};
}

// No exception may cross into C. One that comes this far closes the client at its next poll.
template <typename Work>
std::uint32_t with_connection(TownsfolkClient* handle, Work work) {
  if (handle == nullptr || !handle->connection || handle->failure) return 0;
  try {
    return work(*handle->connection);
  } catch (const std::exception& error) {
    handle->failure = error.what();
    return 0;
  }
}

// Calls `send` if the client is live and the order's text is not too long.
template <typename Send>
std::uint32_t order(TownsfolkClient* handle, std::string_view text, Send send) {
  return with_connection(handle, [&](client::Connection& connection) {
    const bool sendable = connection.client().welcome() && text.size() <= kOrderTextBytesMax;
    return sendable ? send(connection.client()) : client::kNoRequest;
  });
}

std::uint32_t interact(TownsfolkClient* handle, client::Interaction kind, std::uint32_t npc_id,
                       std::string_view text) {
  return order(handle, text,
               [&](client::Client& live) { return live.interact(kind, npc_id, text); });
}

}  // namespace

uint32_t townsfolk_interface_version() { return TOWNSFOLK_INTERFACE_VERSION; }

TownsfolkClient* townsfolk_open(const TownsfolkOptions* options) try {
  auto handle = std::make_unique<TownsfolkClient>();
  try {
    const TownsfolkOptions known = read_options(options);
    handle->engine = static_cast<client::Engine>(known.engine);
    handle->connection.emplace(handle->result.emplace(handle->engine), translate(known));
  } catch (const std::invalid_argument& mistake) {
    handle->result.emplace(handle->engine);
    handle->failure = mistake.what();
  }
  return handle.release();
} catch (const std::exception&) {
  return nullptr;
}

void townsfolk_close(TownsfolkClient* client) { delete client; }

uint32_t townsfolk_poll(TownsfolkClient* client, double now_s) try {
  if (client == nullptr) return TOWNSFOLK_CLOSED;
  const std::uint32_t state = with_connection(client, [&](client::Connection& connection) {
    if (!(std::abs(now_s) < kClockMaxS)) throw std::invalid_argument("now_s must be in seconds");
    client->result->poll(connection, std::llround(now_s * 1e6));
    return static_cast<std::uint32_t>(connection.state());
  });
  if (client->connection && !client->failure) return state;
  client->connection.reset();
  client->result->clear();
  if (client->failure) {
    client->result->add_closing({.detail = *std::exchange(client->failure, std::nullopt)});
  }
  return TOWNSFOLK_CLOSED;
} catch (const std::exception&) {
  return TOWNSFOLK_CLOSED;
}

const TownsfolkEvent* townsfolk_next_event(TownsfolkClient* client) {
  return client == nullptr ? nullptr : client->result->next_event();
}

size_t townsfolk_body_count(const TownsfolkClient* client) {
  return client == nullptr ? 0 : client->result->bodies().size();
}

const TownsfolkBody* townsfolk_body(const TownsfolkClient* client, size_t index) {
  return index < townsfolk_body_count(client) ? &client->result->bodies()[index] : nullptr;
}

const TownsfolkWorld* townsfolk_world(const TownsfolkClient* client) {
  return client == nullptr ? nullptr : client->result->world();
}

const TownsfolkProperty* townsfolk_property(const TownsfolkClient* client,
                                            const TownsfolkBody* body, const char* name) {
  if (client == nullptr) return nullptr;
  for (const TownsfolkProperty& property : client->result->properties_of(body)) {
    if (property.name == text_or(name)) return &property;
  }
  return nullptr;
}

const TownsfolkProperty* townsfolk_property_at(const TownsfolkClient* client,
                                               const TownsfolkBody* body, size_t index) {
  if (client == nullptr) return nullptr;
  const std::span<const TownsfolkProperty> properties = client->result->properties_of(body);
  return index < properties.size() ? &properties[index] : nullptr;
}

uint32_t townsfolk_move(TownsfolkClient* client, TownsfolkVector position, TownsfolkVector velocity,
                        float yaw, float view_range_m) {
  return with_connection(client, [&](client::Connection& connection) {
    const auto ours = [&](TownsfolkVector vector) {
      return client::from_engine(client->engine, {vector.x, vector.y, vector.z});
    };
    return connection.move(
        {ours(position), ours(velocity), client::heading_of(client->engine, yaw)}, view_range_m);
  });
}

uint32_t townsfolk_greet(TownsfolkClient* client, uint32_t npc_id) {
  return interact(client, client::Interaction::kGreet, npc_id, {});
}

uint32_t townsfolk_talk(TownsfolkClient* client, uint32_t npc_id, const char* text) {
  return interact(client, client::Interaction::kTalk, npc_id, text_or(text));
}

uint32_t townsfolk_give(TownsfolkClient* client, uint32_t npc_id, const char* item) {
  return interact(client, client::Interaction::kGive, npc_id, text_or(item));
}

uint32_t townsfolk_perform(TownsfolkClient* client, uint32_t performing) {
  return order(client, {}, [&](client::Client& live) { return live.perform(performing != 0); });
}

uint32_t townsfolk_join_queue(TownsfolkClient* client, const char* place) {
  const std::string_view name = text_or(place);
  return order(client, name, [&](client::Client& live) { return live.join_queue(name); });
}

uint32_t townsfolk_take_seat(TownsfolkClient* client, const char* place, uint32_t seat) {
  const std::string_view name = text_or(place);
  return order(client, name, [&](client::Client& live) {
    return seat == TOWNSFOLK_NO_SEAT ? live.take_seat(name) : live.take_seat(name, seat);
  });
}

uint32_t townsfolk_leave_place(TownsfolkClient* client, const char* place) {
  const std::string_view name = text_or(place);
  return order(client, name, [&](client::Client& live) { return live.leave_place(name); });
}

uint32_t townsfolk_set_token(TownsfolkClient* client, const char* token) {
  return with_connection(client, [&](client::Connection& connection) {
    return connection.set_token(std::string(text_or(token)));
  });
}

void townsfolk_feed(TownsfolkClient* client, const void* bytes, size_t count) {
  with_connection(client, [&](client::Connection& connection) {
    if (bytes != nullptr) connection.feed({static_cast<const char*>(bytes), count});
    return 0U;
  });
}
