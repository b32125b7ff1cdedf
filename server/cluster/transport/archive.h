#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/cluster/transport/errors.h"
#include "server/cluster/transport/nats.h"
#include "server/cluster/transport/subjects.h"

namespace townsfolk::cluster {

// Reads and writes a cluster's JetStream streams. Any thread may use it. Each call waits for its
// answer, and may throw Unavailable.
class Archive {
 public:
  // The streams for the subjects NAME.lease.>, NAME.blob.> and NAME.log.>. The lease stream keeps
  // only the last entry of each subject.
  enum class Stream : std::uint8_t { kLease, kBlob, kLog };
  struct Entry {
    std::uint64_t sequence = 0;
    std::string subject;
    std::string bytes;
  };

  // The removal of a subject's entries before a sequence number.
  struct Purge {
    Stream stream = Stream::kLog;
    std::string subject;
    std::uint64_t before = 0;
    std::uint64_t done_through = 0;
  };

  // Called after each part of a blob, for work that cannot wait for the whole.
  using AfterPart = std::function<void()>;

  Archive(const Nats& nats, const Subjects& subjects) : nats_(nats), subjects_(subjects) {}

  std::optional<Entry> last(Stream stream, const std::string& subject);
  // Returns the first entry after that sequence number whose subject matches the filter.
  std::optional<Entry> next(Stream stream, const std::string& filter, std::uint64_t after);
  std::uint64_t append(const std::string& subject, std::string_view bytes);
  // Writes only if the subject's last entry has that sequence number, where 0 means that it has no
  // entry. Otherwise it returns nothing.
  std::optional<std::uint64_t> append_after(const std::string& subject, std::string_view bytes,
                                            std::uint64_t last_sequence);
  // Does one short step of the purge, and returns true if more are needed.
  bool purge_some(Purge& purge);
  void purge(Stream stream, const std::string& subject, std::uint64_t before);

  // A blob is too large for one message, so it is stored in parts of this size. The parts' sequence
  // numbers identify it.
  static constexpr std::size_t kPartBytes = 512'000;
  std::vector<std::uint64_t> write_blob(const std::string& subject, std::string_view bytes,
                                        const AfterPart& after_part = {});
  // Returns nothing unless every part exists, on that subject or on one below it.
  std::optional<std::string> find_blob(const std::string& subject,
                                       std::span<const std::uint64_t> parts,
                                       const AfterPart& after_part = {});
  // Like find_blob(), but it throws ClusterError if a part is missing.
  std::string read_blob(const std::string& subject, std::span<const std::uint64_t> parts,
                        const AfterPart& after_part = {});
  // A stream loses only its end, so this is a cheap check that a blob has survived a power cut.
  bool has_last_part(const std::string& subject, std::span<const std::uint64_t> parts);

 private:
  const Nats& nats_;
  const Subjects& subjects_;
};

// Returns "lease", "blob" or "log".
std::string_view stream_word(Archive::Stream stream);
std::string stream_name(const Subjects& subjects, Archive::Stream stream);

}  // namespace townsfolk::cluster
