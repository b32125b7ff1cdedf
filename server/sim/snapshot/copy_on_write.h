#pragma once

#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "base/slot.h"
#include "server/sim/snapshot/cut.h"

namespace townsfolk::sim {

// Keeps each NPC's state as it was at a cut, for state that is too large to copy all at once. The
// saver's thread copies an NPC's record when it comes to that NPC. If the owner is about to change
// the NPC before then, the owner's thread copies the record first.
template <typename Record>
class CopyOnWrite {
  class Version;

 public:
  // Overwrites the record with one NPC's state. It may run on the saver's thread while the town
  // ticks. So it may read only memory that never moves, and that changes only after a call of
  // before_change() for that NPC.
  using Copy = std::function<void(Slot, Record&)>;

  // The records at one cut. One thread at a time may use it.
  class Reader {
   public:
    // Call it at most once for each NPC. The result lasts until the next call.
    const Record& take(Slot npc) {
      if (version_ == nullptr) {
        (*copy_)(npc, *record_);
      } else {
        version_->take(npc, *copy_, record_);
      }
      return *record_;
    }

   private:
    friend class CopyOnWrite;
    struct Close {
      void operator()(Version* version) const { version->is_open = false; }
    };

    Reader(const Copy& copy, Version* version) : copy_(&copy), version_(version) {}

    const Copy* copy_;
    // Null if the town does not go on.
    std::unique_ptr<Version, Close> version_;
    std::unique_ptr<Record> record_ = std::make_unique<Record>();
  };

  CopyOnWrite(std::uint32_t slots, Copy copy) : slots_(slots), copy_(std::move(copy)) {}

  // Call it before anything that the copy function reads of the NPC changes. Several threads may
  // call it at once.
  void before_change(Slot npc) {
    for (const std::unique_ptr<Version>& version : versions_) {
      if (version->is_open) version->keep(npc, copy_);
    }
  }

  // The result must not outlive this object.
  Reader capture(Cut& cut) {
    if (!cut.town_goes_on()) return {copy_, nullptr};
    auto free = versions_.begin();
    while (free != versions_.end() && (*free)->is_open) ++free;
    if (free == versions_.end()) free = versions_.insert(free, std::make_unique<Version>(slots_));
    Version* version = free->get();
    cut.add_job([version] { version->reset(); });
    version->is_open = true;
    return {copy_, version};
  }

 private:
  // What has become of each NPC's record since one cut.
  class Version {
   public:
    explicit Version(std::uint32_t slots) : entries_(slots) {}
    Version(const Version&) = delete;
    Version& operator=(const Version&) = delete;
    ~Version() { reset(); }

    void reset() {
      for (Entry& entry : entries_) {
        void* held = entry.load(std::memory_order_relaxed);
        if (held != taken()) delete static_cast<Record*>(held);
        entry.store(nullptr, std::memory_order_relaxed);
      }
    }

    void keep(Slot npc, const Copy& copy) {
      Entry& entry = entries_[npc];
      if (lock_if_unchanged(entry) != nullptr) return;
      Unlock unlock{entry, nullptr};
      auto record = std::make_unique<Record>();
      copy(npc, *record);
      unlock.with = record.release();
    }

    void take(Slot npc, const Copy& copy, std::unique_ptr<Record>& record) {
      void* kept = lock_if_unchanged(entries_[npc]);
      const Unlock unlock{entries_[npc], taken()};
      if (kept == nullptr) {
        copy(npc, *record);
      } else {
        record.reset(static_cast<Record*>(kept));
      }
    }

    std::atomic<bool> is_open = false;

   private:
    // Null for an NPC that has not changed. Otherwise locked(), taken(), or a record that it owns.
    using Entry = std::atomic<void*>;
    struct Unlock {
      Entry& entry;
      void* with;
      ~Unlock() { entry.store(with, std::memory_order_release); }
    };

    void* locked() { return &entries_; }
    void* taken() { return &is_open; }

    // Gives null if it has locked the entry, and otherwise what the entry holds.
    void* lock_if_unchanged(Entry& entry) {
      while (true) {
        void* held = entry.load(std::memory_order_acquire);
        if (held == nullptr && entry.compare_exchange_strong(held, locked())) return nullptr;
        if (held != locked()) return held;
        // The other thread may have a lower priority, and need this core to finish.
        usleep(20);
      }
    }

    std::vector<Entry> entries_;
  };

  std::uint32_t slots_;
  Copy copy_;
  // One for each of the cuts that have been open at the same time.
  std::vector<std::unique_ptr<Version>> versions_;
};

}  // namespace townsfolk::sim
