#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <optional>
#include <string_view>

#include "server/store/files/file.h"
#include "server/store/journal/entry_codec.h"

// A log file has a signature line, a format number, and frames of entries. Each frame is compressed
// and has a checksum, so it is read completely or not at all.
namespace townsfolk::store {

inline constexpr std::string_view kJournalSignature = "townsfolk journal\n";
inline constexpr std::string_view kRecordingSignature = "townsfolk recording\n";

class LogWriter {
 public:
  // Replaces any file of that name.
  LogWriter(const std::filesystem::path& file, std::string_view signature);
  LogWriter(const LogWriter&) = delete;
  LogWriter& operator=(const LogWriter&) = delete;
  // Frees the space that was reserved.
  ~LogWriter();

  // `entries` must be whole entries. Returns the number of bytes written.
  std::size_t write_frame(ByteView entries);
  // Reserves disk space for the next frames, and throws if there is none.
  void reserve();
  void sync() const { file_.sync(); }

 private:
  File file_;
  std::size_t size_ = 0;
  std::size_t reserved_ = 0;
};

class LogReader {
 public:
  // Throws DamagedState, or StoreError for a file that is newer or cannot be read.
  LogReader(const std::filesystem::path& file, std::string_view signature);
  // Returns nothing at the end. An incomplete last frame is not damage, because a killed server
  // leaves one. Throws as the constructor does.
  std::optional<Entry> next();

  // Returns 0 for a file that ends before its format number.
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
