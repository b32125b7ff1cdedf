#include "base/text.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>

#include <algorithm>

namespace townsfolk::base {
namespace {

absl::StatusOr<std::string> convert_to_utf8(std::string_view bytes, const char* encoding,
                                            BrokenCharacters broken) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::LocalUConverterPointer converter(ucnv_open(encoding, &error));
  ucnv_setToUCallBack(
      converter.getAlias(),
      broken == BrokenCharacters::kSkip ? UCNV_TO_U_CALLBACK_SKIP : UCNV_TO_U_CALLBACK_STOP,
      nullptr, nullptr, nullptr, &error);
  std::u16string units(bytes.size() / 2 + 1, u'\0');
  char16_t* end = units.data();
  const char* next = bytes.data();
  ucnv_toUnicode(converter.getAlias(), &end, end + units.size(), &next, next + bytes.size(),
                 nullptr, /*flush=*/1, &error);
  if (U_FAILURE(error)) {
    return absl::InvalidArgumentError(
        absl::StrCat("line ", std::count(units.data(), end, u'\n') + 1,
                     " has a broken character: the file is damaged ", encoding,
                     " text. Check that line, and save the file as UTF-8"));
  }
  std::string text;
  icu::UnicodeString(/*isTerminated=*/0, units.data(), static_cast<int>(end - units.data()))
      .toUTF8String(text);
  return text;
}

}  // namespace

absl::StatusOr<std::string> decode_text(std::string bytes, BrokenCharacters broken) {
  constexpr std::string_view kByteOrderMark = "\ufeff";
  UErrorCode error = U_ZERO_ERROR;
  const char* marked =
      ucnv_detectUnicodeSignature(bytes.data(), static_cast<int>(bytes.size()), nullptr, &error);
  const std::string_view encoding = marked != nullptr ? marked : "";
  if (encoding.starts_with("UTF-16") || encoding.starts_with("UTF-32")) {
    absl::StatusOr<std::string> text = convert_to_utf8(bytes, marked, broken);
    if (!text.ok()) return text;
    bytes = *std::move(text);
  }
  std::string_view unmarked = bytes;
  while (unmarked.starts_with(kByteOrderMark)) unmarked.remove_prefix(kByteOrderMark.size());
  bytes.erase(0, bytes.size() - unmarked.size());
  return bytes;
}

std::string fold_case(std::string_view text) {
  std::string folded;
  const icu::StringPiece bytes(text.data(), static_cast<std::int32_t>(text.size()));
  return icu::UnicodeString::fromUTF8(bytes).foldCase().toUTF8String(folded);
}

bool is_utf8(std::string_view text) {
  // With no room for the result, ICU only checks and measures the text.
  UErrorCode error = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<int>(text.size()), &error);
  return error != U_INVALID_CHAR_FOUND;
}

std::string with_lf_line_ends(std::string_view text) {
  return absl::StrReplaceAll({text.data(), text.size()},
                             {{"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}});
}

}  // namespace townsfolk::base
