// How two texts differ, and joining two drafts that grew from one.

/** Past this many pairs of lines, all between the first difference and the last is one change. */
const MOST_PAIRS = 4_000_000;

export const linesOf = (text) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** The number of items that two sequences share at their start, and then at their end. */
export function sharedEnds(one, other) {
  const most = Math.min(one.length, other.length);
  let [start, end] = [0, 0];
  while (start < most && one[start] === other[start]) start++;
  while (start + end < most && one.at(-1 - end) === other.at(-1 - end)) end++;
  return [start, end];
}

/** The runs of lines that differ, in order. Each has a `[from, to]` in `old` and one in `now`. */
export function changedLines(old, now) {
  const [start, end] = sharedEnds(old, now);
  const middles = [old, now].map((lines) => lines.slice(start, lines.length - end));
  const changes = [];
  let [from, fromNow] = [0, 0];
  for (const [to, toNow] of [...commonLines(...middles), middles.map(({ length }) => length)]) {
    if (to > from || toNow > fromNow) {
      changes.push({ old: [start + from, start + to], now: [start + fromNow, start + toNow] });
    }
    [from, fromNow] = [to + 1, toNow + 1];
  }
  return changes;
}

/** A longest common subsequence, as pairs of indices. */
function commonLines(one, other) {
  if (one.length * other.length > MOST_PAIRS) return [];
  const longest = [...one, null].map(() => new Uint16Array(other.length + 1));
  for (let i = one.length - 1; i >= 0; i--) {
    for (let j = other.length - 1; j >= 0; j--) {
      const skipping = Math.max(longest[i + 1][j], longest[i][j + 1]);
      longest[i][j] = one[i] === other[j] ? longest[i + 1][j + 1] + 1 : skipping;
    }
  }
  const pairs = [];
  for (let i = 0, j = 0; i < one.length && j < other.length; ) {
    if (one[i] === other[j]) pairs.push([i++, j++]);
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return pairs;
}

export const fileOf = (bot, name) => bot.files.find((file) => file.name === name);

const isSame = (one, other) => one?.text === other?.text && one?.digest === other?.digest;

/**
 * Take each file from the side that changed it since `base`. Where both did, the result has the
 * `preferred` side's, and `clashes` has the file's name.
 */
export function merge(base, preferred, other) {
  const main = preferred.main === base.main ? other.main : preferred.main;
  const names = new Set([...preferred.files, ...other.files].map(({ name }) => name));
  const [files, clashes] = [[], []];
  for (const name of names) {
    const [old, first, second] = [base, preferred, other].map((bot) => fileOf(bot, name));
    if (!(isSame(first, old) || isSame(second, old) || isSame(first, second))) clashes.push(name);
    const file = isSame(first, old) ? second : first;
    if (file || name === main) files.push(file ?? first ?? second);
  }
  return { bot: { main, files }, clashes };
}
