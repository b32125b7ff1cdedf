#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/cluster/errors.h"
#include "server/cluster/nats.h"
#include "server/cluster/subjects.h"

namespace townsfolk::cluster {

// What a cluster keeps in JetStream. Any thread may use it. Each call waits for its answer, and may
// throw Unavailable.
class Archive {
 public:
  // A stream each, for the subjects NAME.lease.>, NAME.blob.> and NAME.log.>. The first keeps only
  // the last of each subject.
  enum class Book : std::uint8_t { kLease, kBlob, kLog };
  struct Entry {
    std::uint64_t sequence = 0;
    std::string bytes;
  };

  Archive(Nats& nats, const Subjects& subjects);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive();

  // Makes the streams that are missing. Throws ClusterError for replicas that would be unsafe.
  void open(int replicas);

  std::optional<Entry> last(Book book, const std::string& subject);
  // The first after that sequence number whose subject matches.
  std::optional<Entry> next(Book book, const std::string& filter, std::uint64_t after);
  std::uint64_t append(const std::string& subject, std::string_view bytes);
  // Nothing, unless the subject's last entry is that one; or with 0, it has none.
  std::optional<std::uint64_t> append_after(const std::string& subject, std::string_view bytes,
                                            std::uint64_t last_sequence);
  void purge(Book book, const std::string& subject, std::uint64_t before);

  // A blob is too large for a message, so it is known by the sequence numbers of its parts.
  static constexpr std::size_t kPartBytes = 512'000;
  std::vector<std::uint64_t> write_blob(const std::string& subject, std::string_view bytes);
  // Throws ClusterError if a part is gone.
  std::string read_blob(std::span<const std::uint64_t> parts);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace townsfolk::cluster
