#include "server/net/game/game_link.h"

#include "server/net/transport/system.h"
#include "server/stream/stream.h"

namespace townsfolk::net {

void GameLink::join(bool local) {
  connection_->keep_open();
  client_ = stream_.connect(*this, local);
  if (client_) read();
}

bool GameLink::send(std::string_view bytes) {
  if (connection_->is_backed_up()) return false;
  write(bytes);
  return true;
}

void GameLink::close() {
  client_.reset();
  send_close_frame();
  connection_->close();
}

bool GameLink::allows_message() { return connection_->address_allows(1); }

void GameLink::take(std::string_view bytes) {
  if (client_) stream_.receive(*client_, bytes, now_us());
  if (client_) read();
}

void GameLink::end() {
  if (client_) stream_.disconnect(*client_);
}

}  // namespace townsfolk::net
