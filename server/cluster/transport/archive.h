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

// What a cluster keeps in JetStream. Any thread may use it. Each call waits for its answer, and may
// throw Unavailable.
class Archive {
 public:
  // A stream each, for the subjects NAME.lease.>, NAME.blob.> and NAME.log.>. The first keeps only
  // the last of each subject.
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
  // The first after that sequence number whose subject matches.
  std::optional<Entry> next(Stream stream, const std::string& filter, std::uint64_t after);
  std::uint64_t append(const std::string& subject, std::string_view bytes);
  // Nothing, unless the subject's last entry is that one; or with 0, it has none.
  std::optional<std::uint64_t> append_after(const std::string& subject, std::string_view bytes,
                                            std::uint64_t last_sequence);
  // Takes one short step, and says whether more are needed.
  bool purge_some(Purge& purge);
  void purge(Stream stream, const std::string& subject, std::uint64_t before);

  // A blob is too large for a message, so it is known by the sequence numbers of its parts.
  static constexpr std::size_t kPartBytes = 512'000;
  std::vector<std::uint64_t> write_blob(const std::string& subject, std::string_view bytes,
                                        const AfterPart& after_part = {});
  // Nothing unless every part is there, on that subject or one below it.
  std::optional<std::string> find_blob(const std::string& subject,
                                       std::span<const std::uint64_t> parts,
                                       const AfterPart& after_part = {});
  // The same, but it throws ClusterError if a part is gone.
  std::string read_blob(const std::string& subject, std::span<const std::uint64_t> parts,
                        const AfterPart& after_part = {});
  // A stream loses only its end, so this shows cheaply that a blob has outlived a power cut.
  bool has_last_part(const std::string& subject, std::span<const std::uint64_t> parts);

 private:
  const Nats& nats_;
  const Subjects& subjects_;
};

// "lease", "blob" or "log".
std::string_view stream_word(Archive::Stream stream);
std::string stream_name(const Subjects& subjects, Archive::Stream stream);

}  // namespace townsfolk::cluster
