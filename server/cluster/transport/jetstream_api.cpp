#include "server/cluster/transport/jetstream_api.h"

#include "server/cluster/transport/errors.h"
#include "server/cluster/transport/nats_dial.h"

// The library exports this without declaring it, and has no other way to tell the server's version.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" bool natsConn_srvVersionAtLeast(natsConnection* connection, int major, int minor,
                                           int update);

namespace townsfolk::cluster {

std::shared_ptr<void> live_connection(const Nats& nats) {
  if (!nats.is_connected()) throw Unavailable("JetStream cannot be reached");
  return nats.handle();
}

bool is_older_than_2_10(const Nats& nats) {
  return !natsConn_srvVersionAtLeast(as_connection(live_connection(nats)), 2, 10, 0);
}

void fail_with_status(natsStatus result) {
  if (result == NATS_NO_RESPONDERS) {
    throw Unavailable(
        "JetStream does not answer: it has no leader or a full disk, or nats-server lacks -js");
  }
  if (result == NATS_TIMEOUT) {
    throw Unavailable("JetStream does not answer in time: check its disk, its load and its log");
  }
  throw Unavailable("JetStream: " + last_nats_error(result));
}

const nlohmann::json& ApiAnswer::value() const {
  if (error != 0) throw Unavailable("JetStream: " + description);
  return body;
}

ApiAnswer ask_jetstream(const Nats& nats, const std::string& operation,
                        const nlohmann::json& request) {
  const std::string subject = "$JS.API." + operation;
  const std::string question = request.is_null() ? "" : request.dump();
  natsMsg* reply = nullptr;
  const natsStatus result =
      natsConnection_RequestString(&reply, as_connection(live_connection(nats)), subject.c_str(),
                                   question.c_str(), kJetStreamWaitMs);
  if (result != NATS_OK) fail_with_status(result);
  const char* text = natsMsg_GetData(reply);
  ApiAnswer answer;
  answer.body = nlohmann::json::parse(text, text + natsMsg_GetDataLength(reply), nullptr, false);
  natsMsg_Destroy(reply);
  if (!answer.body.is_object()) throw Unavailable("JetStream's answer is not a JSON object");
  if (const auto error = answer.body.find("error"); error != answer.body.end()) {
    answer.error = error->value("err_code", -1);
    answer.description = error->value("description", "");
  }
  return answer;
}

}  // namespace townsfolk::cluster
