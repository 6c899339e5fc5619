import picomatch from 'picomatch';

export type Matcher = (text: string) => boolean;

// These are names, paths and ARNs, not files: `*` must cross a slash, and brackets are plain text.
const unslash = (text: string): string => text.replaceAll('/', '\u2215');
const escape = (pattern: string): string => unslash(pattern).replace(/[[\]()!+@|^$\\"]/g, '\\$&');

/** Matches any of the patterns, in which `*`, `?` and `{a,b}` are special. */
export function globs(patterns: readonly string[]): Matcher {
  const expressions = patterns
    .filter(Boolean)
    .map((pattern) => picomatch.makeRe(escape(pattern), { dot: true, fastpaths: false }));
  return (text) => expressions.some((expression) => expression.test(unslash(text)));
}
