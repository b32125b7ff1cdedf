#include "server/store/journal/log_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <tuple>

namespace townsfolk::store {
namespace {

constexpr std::size_t kReserveBytes = 1 << 20;
constexpr std::size_t kRoomBelowLimitBytes = 16 << 10;
constexpr std::uint32_t kFrameMark = 0xF7A3E5D1;

struct FrameHead {
  std::uint32_t mark = kFrameMark;
  std::uint32_t size = 0;
  std::uint64_t checksum = 0;
};

bool read_at(const File& file, std::size_t offset, std::span<std::byte> bytes) {
  if (lseek(file.descriptor(), static_cast<off_t>(offset), SEEK_SET) < 0) {
    throw_errno("read", file.path());
  }
  return file.read(bytes);
}

}  // namespace

LogWriter::LogWriter(const std::filesystem::path& file, std::string_view signature)
    : file_(file, O_WRONLY | O_CREAT | O_TRUNC) {
  Bytes head;
  append(head, view_of(signature));
  append(head, std::as_bytes(std::span(&kFormat, 1)));
  file_.write(head);
  size_ = head.size();
}

LogWriter::~LogWriter() {
  if (reserved_ > 0) std::ignore = ftruncate(file_.descriptor(), static_cast<off_t>(size_));
}

std::size_t LogWriter::write_frame(ByteView entries) {
  Bytes frame = pack(entries);
  const FrameHead head{kFrameMark, static_cast<std::uint32_t>(frame.size()), hash_bytes(frame)};
  const ByteView head_bytes = std::as_bytes(std::span(&head, 1));
  frame.insert(frame.begin(), head_bytes.begin(), head_bytes.end());
  file_.write(frame);
  size_ += frame.size();
  return frame.size();
}

void LogWriter::reserve() {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size_ + kRoomBelowLimitBytes) {
    errno = EFBIG;
    throw_errno("make room in", file_.path());
  }
  if (reserved_ >= size_ + kReserveBytes / 2) return;
  const bool done = fallocate(file_.descriptor(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(size_),
                              kReserveBytes) == 0;
  // If the file system cannot reserve space, a full disk shows only when a write fails.
  if (!done && (errno == ENOSPC || errno == EDQUOT)) throw_errno("make room in", file_.path());
  reserved_ = size_ + kReserveBytes;
}

LogReader::LogReader(const std::filesystem::path& file, std::string_view signature)
    : file_(file, O_RDONLY | O_NONBLOCK) {
  struct stat status{};
  if (fstat(file_.descriptor(), &status) != 0 || !S_ISREG(status.st_mode)) {
    throw StoreError(fmt::format("{} is not a regular file", file.string()));
  }
  size_ = status.st_size;
  Bytes found(std::min(size_, signature.size()));
  if (!file_.read(found) || !std::ranges::equal(found, view_of(signature).first(found.size()))) {
    throw DamagedState(
        fmt::format("it does not begin with '{}'", signature.substr(0, signature.size() - 1)));
  }
  offset_ = size_;
  if (!file_.read(std::as_writable_bytes(std::span(&format_, 1)))) return;
  require_known_format(file.string(), format_);
  offset_ = signature.size() + sizeof format_;
}

std::optional<Bytes> LogReader::frame_at(std::size_t offset) const {
  FrameHead head;
  if (offset + sizeof head > size_ ||
      !read_at(file_, offset, std::as_writable_bytes(std::span(&head, 1))) ||
      head.mark != kFrameMark || head.size == 0 || head.size > size_ - offset - sizeof head) {
    return std::nullopt;
  }
  Bytes frame(head.size);
  if (!file_.read(frame) || hash_bytes(frame) != head.checksum) return std::nullopt;
  return frame;
}

bool LogReader::has_frame_after(std::size_t offset) const {
  constexpr std::size_t kWindowBytes = 1 << 16;
  const ByteView mark = std::as_bytes(std::span(&kFrameMark, 1));
  for (Bytes window; ++offset + sizeof(FrameHead) <= size_;) {
    window.resize(std::min(kWindowBytes, size_ - offset));
    if (!read_at(file_, offset, window)) return false;
    const auto found = std::ranges::search(window, mark);
    offset += found.empty() ? window.size() - mark.size() : found.begin() - window.begin();
    if (!found.empty() && frame_at(offset)) return true;
  }
  return false;
}

std::optional<Entry> LogReader::next() {
  while (unread_.empty()) {
    const std::optional<Bytes> frame = frame_at(offset_);
    if (!frame && has_frame_after(offset_)) {
      throw DamagedState(fmt::format("the frame at byte {} fails its checksum", offset_));
    }
    if (!frame) return std::nullopt;
    offset_ += sizeof(FrameHead) + frame->size();
    Bytes entries;
    unpack(*frame, entries);
    read_stored(entries, format_, unread_);
  }
  Entry entry = std::move(unread_.front());
  unread_.pop_front();
  return entry;
}

}  // namespace townsfolk::store
