#include "server/sim/snapshot/save_file.h"

#include <fmt/core.h>
#include <zlib.h>

#include <array>

#include "base/state_stream.h"
#include "cognition/behaviour/storage.h"

namespace townsfolk::sim {
namespace {

constexpr std::array<char, 8> kSaveSignature = {'T', 'F', 'S', 'T', 'A', 'T', 'E', '\n'};
constexpr std::size_t kChecksumBytes = sizeof(std::uint32_t);

std::uint32_t continue_crc(std::uint32_t crc, std::span<const std::byte> bytes) {
  if (bytes.empty()) return crc;
  return crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace

void write_save(const SaveSink& sink, const std::function<void(const SaveSink&)>& write_body) {
  std::uint32_t checksum = 0;
  const SaveSink summing = [&](std::span<const std::byte> bytes) {
    checksum = continue_crc(checksum, bytes);
    sink(bytes);
  };
  StateStream head;
  (void)head.value(std::pair(kSaveSignature, kSaveVersion));
  summing(head.bytes());
  write_body(summing);
  sink(std::as_bytes(std::span(&checksum, 1)));
}

SaveBody open_save(std::span<const std::byte> save) {
  StateStream head(save);
  if (head.value(std::array<char, kSaveSignature.size()>{}) != kSaveSignature) {
    throw DamagedState("this is not the state of a town");
  }
  const auto version = head.value<std::uint32_t>(0);
  if (version == 0 || version > kSaveVersion) {
    throw DamagedState(
        fmt::format("the state is of version {}, and this release reads 1 to {}; "
                    "use the release that saved it, or a later one",
                    version, kSaveVersion));
  }
  const std::span<const std::byte> sealed = save.first(save.size() - kChecksumBytes);
  if (head.unread_bytes() < kChecksumBytes ||
      continue_crc(0, sealed) != behaviour::load<std::uint32_t>(sealed.data() + sealed.size())) {
    throw DamagedState("the state fails its checksum: it was cut short or altered");
  }
  return {version, sealed.last(head.unread_bytes() - kChecksumBytes)};
}

void reseal_save(std::span<std::byte> save) {
  if (save.size() < kChecksumBytes) return;
  const std::size_t sealed = save.size() - kChecksumBytes;
  behaviour::store(save.data() + sealed, continue_crc(0, save.first(sealed)));
}

}  // namespace townsfolk::sim
