#include "server/store/files/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <system_error>
#include <utility>

#include "base/state_stream.h"

namespace townsfolk::store {

Database::Database(std::filesystem::path file, Mode mode)
    : file_(std::move(file)), mode_(mode), handle_(nullptr, sqlite3_close) {
  const int flags =
      mode == Mode::kRead ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  sqlite3* handle = nullptr;
  // The path is absolute, so that SQLite cannot read it as a URI.
  const int result =
      sqlite3_open_v2(absolute(file_).c_str(), &handle, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  check(result);
  // A view in the place of a table could run for ever.
  if (mode == Mode::kRead) sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
}

void Database::check(int result) const {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return;
  std::string cause = sqlite3_errmsg(handle_.get());
  const bool systems = result == SQLITE_IOERR || result == SQLITE_CANTOPEN;
  if (const int error = sqlite3_system_errno(handle_.get()); systems && error != 0) {
    cause = std::generic_category().message(error);
  }
  if (mode_ == Mode::kRead && !systems && result != SQLITE_BUSY) throw DamagedState(cause);
  throw StoreError(fmt::format("cannot {} {}: {}", mode_ == Mode::kRead ? "read" : "write",
                               file_.string(), cause));
}

void Database::execute(const char* sql) const {
  check(sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr));
}

Database::Statement::Statement(const Database& database, const char* sql)
    : database_(database), statement_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* statement = nullptr;
  database.check(sqlite3_prepare_v2(database.handle_.get(), sql, -1, &statement, nullptr));
  statement_.reset(statement);
}

bool Database::Statement::next_row() {
  const int result = sqlite3_step(statement_.get());
  database_.check(result);
  if (result == SQLITE_DONE) sqlite3_reset(statement_.get());
  return result == SQLITE_ROW;
}

std::int64_t Database::Statement::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

double Database::Statement::real(int column) const {
  return sqlite3_column_double(statement_.get(), column);
}

std::string_view Database::Statement::text(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Database::Statement::bind(int index, std::int64_t value) {
  database_.check(sqlite3_bind_int64(statement_.get(), index, value));
}

void Database::Statement::bind(int index, double value) {
  database_.check(sqlite3_bind_double(statement_.get(), index, value));
}

void Database::Statement::bind(int index, std::string_view value) {
  database_.check(sqlite3_bind_text64(statement_.get(), index,
                                      value.empty() ? nullptr : value.data(), value.size(),
                                      SQLITE_STATIC, SQLITE_UTF8));
}

void Database::Statement::bind(int index, const Bytes& value) {
  database_.check(
      sqlite3_bind_blob64(statement_.get(), index, value.data(), value.size(), SQLITE_STATIC));
}

}  // namespace townsfolk::store
