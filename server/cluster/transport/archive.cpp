#include "server/cluster/transport/archive.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <array>

#include "server/cluster/transport/jetstream_api.h"
#include "server/cluster/transport/nats_dial.h"

namespace townsfolk::cluster {
namespace {

using Context = std::unique_ptr<jsCtx, decltype(&jsCtx_Destroy)>;

// Each call makes its own context, because the connection may be replaced between calls. Making one
// sends nothing.
Context context_of(const Nats& nats) {
  jsOptions options;
  jsOptions_Init(&options);
  options.Wait = kJetStreamWaitMs;
  jsCtx* context = nullptr;
  const natsStatus result =
      natsConnection_JetStream(&context, as_connection(live_connection(nats)), &options);
  if (result != NATS_OK) fail_with_status(result);
  return {context, jsCtx_Destroy};
}

// The library has no call that asks a stream's leader for the next message of a subject.
std::optional<Archive::Entry> get_entry(const Nats& nats, const std::string& stream,
                                        const nlohmann::json& query) {
  const ApiAnswer answer = ask_jetstream(nats, "STREAM.MSG.GET." + stream, query);
  if (answer.error == JSNoMessageFoundErr || answer.error == JSStreamNotFoundErr) {
    return std::nullopt;
  }
  try {
    const nlohmann::json& message = answer.value().at("message");
    Archive::Entry entry{message.at("seq").get<std::uint64_t>(),
                         message.at("subject").get<std::string>()};
    if (absl::Base64Unescape(message.value("data", ""), &entry.bytes)) return entry;
  } catch (const nlohmann::json::exception& failure) {
    throw Unavailable(fmt::format("JetStream's answer cannot be read: {}", failure.what()));
  }
  throw Unavailable("JetStream's answer is not in base 64");
}

std::optional<std::uint64_t> put_entry(const Nats& nats, const std::string& subject,
                                       std::string_view bytes, jsPubOptions options) {
  options.MaxWait = kJetStreamWaitMs;
  jsPubAck* receipt = nullptr;
  auto code = static_cast<jsErrCode>(0);
  const Context context = context_of(nats);
  const natsStatus result = js_Publish(&receipt, context.get(), subject.c_str(), bytes.data(),
                                       static_cast<int>(bytes.size()), &options, &code);
  if (code == JSStreamWrongLastSequenceErr) return std::nullopt;
  if (result != NATS_OK) fail_with_status(result);
  const std::uint64_t sequence = receipt->Sequence;
  jsPubAck_Destroy(receipt);
  return sequence;
}

}  // namespace

std::string_view stream_word(Archive::Stream stream) {
  constexpr std::array<std::string_view, 3> kStreamWords = {"lease", "blob", "log"};
  return kStreamWords.at(static_cast<std::size_t>(stream));
}

std::string stream_name(const Subjects& subjects, Archive::Stream stream) {
  return fmt::format("{}-{}", subjects.cluster(), stream_word(stream));
}

std::optional<Archive::Entry> Archive::last(Stream stream, const std::string& subject) {
  return get_entry(nats_, stream_name(subjects_, stream), {{"last_by_subj", subject}});
}

std::optional<Archive::Entry> Archive::next(Stream stream, const std::string& filter,
                                            std::uint64_t after) {
  return get_entry(nats_, stream_name(subjects_, stream),
                   {{"seq", after + 1}, {"next_by_subj", filter}});
}

std::uint64_t Archive::append(const std::string& subject, std::string_view bytes) {
  return put_entry(nats_, subject, bytes, {}).value();
}

std::optional<std::uint64_t> Archive::append_after(const std::string& subject,
                                                   std::string_view bytes,
                                                   std::uint64_t last_sequence) {
  // An expected sequence of 0 would check nothing.
  return put_entry(nats_, subject, bytes,
                   {.ExpectLastSubjectSeq = last_sequence, .ExpectNoMessage = last_sequence == 0});
}

bool Archive::purge_some(Purge& purge) {
  // To JetStream, 0 means everything, and so does 1 in some versions.
  if (purge.before <= 1) return false;
  const std::string stream = stream_name(subjects_, purge.stream);
  if (!is_older_than_2_10(nats_)) {
    ask_jetstream(nats_, "STREAM.PURGE." + stream,
                  {{"filter", purge.subject}, {"seq", purge.before}})
        .value();
    return false;
  }
  // nats-server 2.9.10 still counts purged entries against its own and the account's limits, until
  // it refuses every write. It counts a deletion correctly.
  const std::optional<Entry> entry = next(purge.stream, purge.subject, purge.done_through);
  if (!entry || entry->sequence >= purge.before) return false;
  ask_jetstream(nats_, "STREAM.MSG.DELETE." + stream,
                {{"seq", entry->sequence}, {"no_erase", true}})
      .value();
  purge.done_through = entry->sequence;
  return true;
}

void Archive::purge(Stream stream, const std::string& subject, std::uint64_t before) {
  for (Purge purge{stream, subject, before}; purge_some(purge);) {
  }
}

std::vector<std::uint64_t> Archive::write_blob(const std::string& subject, std::string_view bytes,
                                               const AfterPart& after_part) {
  std::vector<std::uint64_t> parts;
  for (std::size_t at = 0; at < bytes.size(); at += kPartBytes) {
    parts.push_back(append(subject, bytes.substr(at, kPartBytes)));
    if (after_part) after_part();
  }
  return parts;
}

std::optional<std::string> Archive::find_blob(const std::string& subject,
                                              std::span<const std::uint64_t> parts,
                                              const AfterPart& after_part) {
  std::string bytes;
  for (const std::uint64_t sequence : parts) {
    const auto part = get_entry(nats_, stream_name(subjects_, Stream::kBlob), {{"seq", sequence}});
    // A stream that has lost its last messages gives their numbers to new ones.
    if (!part || !(part->subject + '.').starts_with(subject + '.')) return std::nullopt;
    bytes += part->bytes;
    if (after_part) after_part();
  }
  return bytes;
}

std::string Archive::read_blob(const std::string& subject, std::span<const std::uint64_t> parts,
                               const AfterPart& after_part) {
  std::optional<std::string> bytes = find_blob(subject, parts, after_part);
  if (bytes) return *std::move(bytes);
  throw ClusterError(
      fmt::format("a part of {} is gone from the stream {}: restore JetStream from a backup, or "
                  "start a new town under another --cluster",
                  subject, stream_name(subjects_, Stream::kBlob)));
}

bool Archive::has_last_part(const std::string& subject, std::span<const std::uint64_t> parts) {
  return parts.empty() || find_blob(subject, parts.last(1)).has_value();
}

}  // namespace townsfolk::cluster
