export const DAY_S = 86_400;

/** `06:18`. */
export function timeOfDay(second: number): string {
  const minute = Math.floor(second / 60);
  const twoDigits = (value: number): string => String(value).padStart(2, "0");
  return `${twoDigits(Math.floor(minute / 60))}:${twoDigits(minute % 60)}`;
}

/** `40 min`, `5 h` or `3 days`. */
export function lengthOfTime(seconds: number): string {
  if (seconds < 2 * 3600) return `${Math.ceil(seconds / 60)} min`;
  if (seconds < 2 * DAY_S) return `${Math.round(seconds / 3600)} h`;
  return `${count(Math.round(seconds / DAY_S))} days`;
}

export function wordsOf(name: string): string {
  return name.replaceAll("_", " ");
}

export function count(value: number): string {
  return value.toLocaleString("en");
}

/** What to call an NPC that may have no name. */
export function titleOf(name: string, role: string, id: number): string {
  return name || `${role} ${id}`;
}
