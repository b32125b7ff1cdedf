#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

namespace townsfolk::base {

// What to do with half of a UTF-16 character, or a number that is no UTF-32 character.
enum class BrokenCharacters { kRefuse, kSkip };

// Returns a file's bytes as UTF-8 with no byte-order mark. A mark selects UTF-16 or UTF-32. Any
// other bytes come back unchecked, because a comment in an old code page, or a binary level, is not
// an error.
absl::StatusOr<std::string> decode_text(std::string bytes,
                                        BrokenCharacters broken = BrokenCharacters::kRefuse);

bool is_utf8(std::string_view text);

// Two UTF-8 texts that differ only in letter case give the same result.
std::string fold_case(std::string_view text);

// The text with LF at the end of each line, in place of CR, CR LF or CR CR LF.
std::string with_lf_line_ends(std::string_view text);

}  // namespace townsfolk::base
