/** Wraps a pure function so that it runs again only when one of its immutable arguments has been replaced. */
export function lastResult<Arguments extends readonly unknown[], Result>(
  compute: (...input: Arguments) => Result,
): (...input: Arguments) => Result {
  let last: { readonly input: Arguments; readonly result: Result } | undefined;
  return (...input) => {
    if (!last?.input.every((value, index) => value === input[index])) last = { input, result: compute(...input) };
    return last.result;
  };
}
