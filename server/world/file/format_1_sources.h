#pragma once

namespace townsfolk::world {

struct Sources;

// For sources that were stored in format 1, whose writer accepted some mistakes that are errors
// now, such as an unclosed quote. Rewrites each stored copy that has one, so that it loads as the
// world that the stored state belongs to. The other copies keep their bytes.
void migrate_format_1_sources(Sources& sources);

}  // namespace townsfolk::world
