#include "server/cluster/archive.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <nats/nats.h>

#include <array>
#include <nlohmann/json.hpp>

// The library exports this without declaring it, and has no other way to tell the server's version.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" bool natsConn_srvVersionAtLeast(natsConnection* connection, int major, int minor,
                                           int update);

namespace townsfolk::cluster {
namespace {

constexpr std::int64_t kAnswerWaitMs = 2'000;
constexpr std::array<std::string_view, 3> kBookNames = {"lease", "blob", "log"};

using Json = nlohmann::json;

}  // namespace

struct Archive::State {
  std::string stream_of(Book book) const {
    return fmt::format("{}-{}", subjects.cluster(), kBookNames.at(static_cast<std::size_t>(book)));
  }

  void require_connection() const {
    if (!nats.is_connected()) throw Unavailable("NATS is away");
  }

  [[noreturn]] static void fail(natsStatus result) {
    if (result == NATS_NO_RESPONDERS) {
      throw Unavailable("JetStream does not answer: it has no leader, or nats-server lacks -js");
    }
    throw Unavailable("JetStream: " + last_nats_error(result));
  }

  // The library has no call that asks a stream's leader for the next message of a subject.
  std::optional<Entry> get(Book book, const Json& query) const {
    require_connection();
    const std::string subject = "$JS.API.STREAM.MSG.GET." + stream_of(book);
    natsMsg* reply = nullptr;
    const natsStatus result = natsConnection_RequestString(&reply, connection, subject.c_str(),
                                                           query.dump().c_str(), kAnswerWaitMs);
    if (result != NATS_OK) fail(result);
    const char* text = natsMsg_GetData(reply);
    const Json answer = Json::parse(text, text + natsMsg_GetDataLength(reply), nullptr, false);
    natsMsg_Destroy(reply);
    try {
      if (const auto error = answer.find("error"); error != answer.end()) {
        const int code = error->value("err_code", 0);
        if (code == JSNoMessageFoundErr || code == JSStreamNotFoundErr) return std::nullopt;
        throw Unavailable("JetStream: " + error->value("description", ""));
      }
      const Json& message = answer.at("message");
      Entry entry{message.at("seq").get<std::uint64_t>()};
      if (absl::Base64Unescape(message.value("data", ""), &entry.bytes)) return entry;
    } catch (const Json::exception& failure) {
      throw Unavailable(fmt::format("JetStream's answer cannot be read: {}", failure.what()));
    }
    throw Unavailable("JetStream's answer is not in base 64");
  }

  std::optional<std::uint64_t> publish(const std::string& subject, std::string_view bytes,
                                       jsPubOptions options) const {
    require_connection();
    options.MaxWait = kAnswerWaitMs;
    jsPubAck* receipt = nullptr;
    auto code = static_cast<jsErrCode>(0);
    const natsStatus result = js_Publish(&receipt, context, subject.c_str(), bytes.data(),
                                         static_cast<int>(bytes.size()), &options, &code);
    if (code == JSStreamWrongLastSequenceErr) return std::nullopt;
    if (result != NATS_OK) fail(result);
    const std::uint64_t sequence = receipt->Sequence;
    jsPubAck_Destroy(receipt);
    return sequence;
  }

  // Nothing if the stream is missing.
  std::optional<std::int64_t> replicas_of(Book book) const {
    jsStreamInfo* info = nullptr;
    auto code = static_cast<jsErrCode>(0);
    const natsStatus result =
        js_GetStreamInfo(&info, context, stream_of(book).c_str(), nullptr, &code);
    if (code == JSStreamNotFoundErr) return std::nullopt;
    if (result != NATS_OK) fail(result);
    const std::int64_t replicas = info->Config->Replicas;
    jsStreamInfo_Destroy(info);
    return replicas;
  }

  void add_stream(Book book, int replicas) const {
    const std::string name = stream_of(book);
    const std::string all = subjects.of(kBookNames.at(static_cast<std::size_t>(book)), ">");
    std::array<const char*, 1> filters = {all.c_str()};
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = name.c_str();
    config.Subjects = filters.data();
    config.SubjectsLen = 1;
    config.Storage = js_FileStorage;
    config.Replicas = replicas;
    if (book == Book::kLease) config.MaxMsgsPerSubject = 1;
    auto code = static_cast<jsErrCode>(0);
    const natsStatus result = js_AddStream(nullptr, context, &config, nullptr, &code);
    if (code == JSStreamReplicasNotSupportedErr) {
      throw ClusterError("--replicas: this NATS is a single server, so it keeps only one");
    }
    if (result != NATS_OK) fail(result);
  }

  Nats& nats;
  const Subjects& subjects;
  natsConnection* connection = static_cast<natsConnection*>(nats.handle());
  jsCtx* context = nullptr;
};

Archive::Archive(Nats& nats, const Subjects& subjects) : state_(new State{nats, subjects}) {
  jsOptions options;
  jsOptions_Init(&options);
  options.Wait = kAnswerWaitMs;
  if (natsConnection_JetStream(&state_->context, state_->connection, &options) != NATS_OK) {
    throw std::bad_alloc();
  }
}

Archive::~Archive() { jsCtx_Destroy(state_->context); }

void Archive::open(int replicas) {
  state_->require_connection();
  for (const Book book : {Book::kLease, Book::kBlob, Book::kLog}) {
    const std::optional<std::int64_t> found = state_->replicas_of(book);
    if (found.value_or(replicas) > 1 && !natsConn_srvVersionAtLeast(state_->connection, 2, 10, 0)) {
      throw ClusterError(
          "--replicas: with more than one, a nats-server older than 2.10 can give a lease to two "
          "holders; upgrade it, or use one replica");
    }
    if (!found) state_->add_stream(book, replicas);
  }
}

std::optional<Archive::Entry> Archive::last(Book book, const std::string& subject) {
  return state_->get(book, {{"last_by_subj", subject}});
}

std::optional<Archive::Entry> Archive::next(Book book, const std::string& filter,
                                            std::uint64_t after) {
  return state_->get(book, {{"seq", after + 1}, {"next_by_subj", filter}});
}

std::uint64_t Archive::append(const std::string& subject, std::string_view bytes) {
  return state_->publish(subject, bytes, {}).value();
}

std::optional<std::uint64_t> Archive::append_after(const std::string& subject,
                                                   std::string_view bytes,
                                                   std::uint64_t last_sequence) {
  // An expected sequence of 0 would check nothing.
  return state_->publish(
      subject, bytes,
      {.ExpectLastSubjectSeq = last_sequence, .ExpectNoMessage = last_sequence == 0});
}

void Archive::purge(Book book, const std::string& subject, std::uint64_t before) {
  // To JetStream, 0 means everything, and so does 1 in some versions.
  if (before <= 1) return;
  state_->require_connection();
  jsOptions options;
  jsOptions_Init(&options);
  options.Stream.Purge.Subject = subject.c_str();
  options.Stream.Purge.Sequence = before;
  const natsStatus result =
      js_PurgeStream(state_->context, state_->stream_of(book).c_str(), &options, nullptr);
  if (result != NATS_OK) State::fail(result);
}

std::vector<std::uint64_t> Archive::write_blob(const std::string& subject, std::string_view bytes) {
  std::vector<std::uint64_t> parts;
  for (std::size_t at = 0; at < bytes.size(); at += kPartBytes) {
    parts.push_back(append(subject, bytes.substr(at, kPartBytes)));
  }
  return parts;
}

std::string Archive::read_blob(std::span<const std::uint64_t> parts) {
  std::string bytes;
  for (const std::uint64_t sequence : parts) {
    const std::optional<Entry> part = state_->get(Book::kBlob, {{"seq", sequence}});
    if (!part) {
      throw ClusterError(
          fmt::format("message {} is gone from the stream {}: restore JetStream from "
                      "a backup, or start a new town under another --cluster",
                      sequence, state_->stream_of(Book::kBlob)));
    }
    bytes += part->bytes;
  }
  return bytes;
}

}  // namespace townsfolk::cluster
