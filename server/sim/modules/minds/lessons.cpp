#include "server/sim/modules/minds/lessons.h"

#include <vector>

namespace townsfolk::sim {

void Lessons::learn(Mind& mind, world::LessonId lesson) {
  if (memories_.memorize(mind, lesson_topic(lesson)) && pool_.town.recording)
    pool_.town.note(mind.npc, "learned", {{"lesson", pool_.rules.lessons[lesson].name}});
}

void Lessons::perceive(Mind& mind, world::StimulusId stimulus) {
  std::vector<world::LessonId> cued;
  for (const memory::MemoryCell& cell : mind.long_term.of_kind(memory::Kind::kRule)) {
    if (pool_.rules.lessons[cell.subject_id].cue == stimulus && memories_.holds(mind, cell))
      cued.push_back(cell.subject_id);
  }
  for (const world::LessonId lesson : cued) errands_.follow_lesson(mind, lesson);
  for (const world::LessonId id : pool_.character(mind).learns) {
    const world::Lesson& lesson = pool_.rules.lessons[id];
    if (lesson.taught_by == stimulus &&
        memories_.is_in_short_term(mind, stimulus_topic(lesson.cue)))
      learn(mind, id);
  }
}

}  // namespace townsfolk::sim
