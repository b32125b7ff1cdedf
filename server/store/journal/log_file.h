#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <optional>
#include <string_view>

#include "server/store/files/file.h"
#include "server/store/journal/entry_codec.h"

// A log is a line that says what it is, a format number, and frames of entries. A frame is packed
// and has a checksum, so it is there whole or not at all.
namespace townsfolk::store {

inline constexpr std::string_view kJournalSignature = "townsfolk journal\n";
inline constexpr std::string_view kRecordingSignature = "townsfolk recording\n";

class LogWriter {
 public:
  // Replaces any file of that name.
  LogWriter(const std::filesystem::path& file, std::string_view signature);
  LogWriter(const LogWriter&) = delete;
  LogWriter& operator=(const LogWriter&) = delete;
  // Gives back what was reserved.
  ~LogWriter();

  // Takes whole entries, and gives the bytes that they took.
  std::size_t write_frame(ByteView entries);
  // Has the disk set room aside for the next frames, and throws if there is none.
  void reserve();
  void sync() const { file_.sync(); }

 private:
  File file_;
  std::size_t size_ = 0;
  std::size_t reserved_ = 0;
};

class LogReader {
 public:
  // These two throw DamagedState, and StoreError for a file that is newer or cannot be read.
  LogReader(const std::filesystem::path& file, std::string_view signature);
  // Nothing at the end. A last frame that is not whole is what a kill leaves, and no damage.
  std::optional<Entry> next();

  // 0 for a file that ends before its format number.
  std::uint32_t format() const { return format_; }
  double fraction_read() const { return static_cast<double>(offset_) / (size_ + 1.0); }

 private:
  std::optional<Bytes> frame_at(std::size_t offset) const;
  bool has_frame_after(std::size_t offset) const;

  File file_;
  std::size_t size_ = 0;
  std::size_t offset_ = 0;
  std::uint32_t format_ = 0;
  // The rest of the current frame.
  std::deque<Entry> unread_;
};

}  // namespace townsfolk::store
