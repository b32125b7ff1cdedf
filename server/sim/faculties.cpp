#include "server/sim/faculty.h"

namespace townsfolk::sim {

Faculties make_faculties(const Core& /*core*/) {
  Faculties faculties;
  return faculties;
}

}  // namespace townsfolk::sim
