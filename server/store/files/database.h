#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

#include "server/store/files/bytes.h"

struct sqlite3;
struct sqlite3_stmt;

namespace townsfolk::store {

// The parts of SQLite that a save needs. It throws DamagedState if a file that it reads is damaged,
// and StoreError for any other failure.
class Database {
 public:
  enum class Mode { kRead, kCreate };

  class Statement {
   public:
    Statement(const Database& database, const char* sql);

    // Binds the next parameters to the values, without copying them. Empty text is NULL.
    template <typename... Values>
    void bind_next(const Values&... values) {
      (bind(++bound_, values), ...);
    }
    // Binds the last parameters, and runs the statement.
    template <typename... Values>
    void run(const Values&... values) {
      bind_next(values...);
      bound_ = 0;
      next_row();
    }
    // Returns false after the last row. The statement can then be run again.
    bool next_row();
    std::int64_t integer(int column) const;
    double real(int column) const;
    std::string_view text(int column) const;

   private:
    void bind(int index, std::int64_t value);
    void bind(int index, double value);
    void bind(int index, std::string_view value);
    void bind(int index, const Bytes& value);

    const Database& database_;
    int bound_ = 0;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  };

  Database(std::filesystem::path file, Mode mode);

  void execute(const char* sql) const;

 private:
  void check(int result) const;

  std::filesystem::path file_;
  Mode mode_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace townsfolk::store
