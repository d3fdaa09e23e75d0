// Writing numbers, and searching sorted ones.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const PRECISE = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** JSON turns an infinite value into null. */
export const number = (value) =>
  value === null ? "–" : (Math.abs(value) < 100 ? PRECISE : WHOLE).format(value);

export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/** The last index of the sorted `numbers` that holds at most `limit`, or -1. */
export function lastAtMost(numbers, limit) {
  let low = -1;
  let high = numbers.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (numbers[middle] <= limit) low = middle;
    else high = middle - 1;
  }
  return low;
}
