// Parses outside input with zod, and words its complaints for people.
import type * as z from 'zod/mini';
import { UserError } from './errors';
import { nearest } from './nearest';

type Issue = z.core.$ZodRawIssue;

const KINDS: Readonly<Record<string, string>> = {
  array: 'a list',
  object: 'an object',
  record: 'an object',
  string: 'text in quotes',
  int: 'a whole number',
};

const pathText = (path: readonly PropertyKey[]): string =>
  path
    .map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index > 0 ? '.' : ''}${String(step)}`))
    .join('');

function oneOf(input: unknown, options: readonly unknown[]): string {
  const names = options.filter((option) => option !== undefined).map(String);
  const hint = typeof input === 'string' ? `; did you mean "${nearest(input, names) ?? ''}"?` : '';
  return names.length > 8 && hint ? `is not a known name${hint}` : `must be one of ${names.join(', ')}${hint}`;
}

function complaint(issue: Issue): string | undefined {
  switch (issue.code) {
    case 'unrecognized_keys': {
      const known = Object.keys((issue.inst as z.ZodMiniObject).shape);
      return issue.keys
        .map((key) => `has an unknown key "${key}"; did you mean "${nearest(key, known) ?? ''}"?`)
        .join(' It also ');
    }
    case 'invalid_value':
      return oneOf(issue.input, issue.values);
    case 'invalid_type':
      return issue.input === undefined ? 'is missing' : `must be ${KINDS[issue.expected] ?? `a ${issue.expected}`}`;
    case 'too_small':
      return issue.origin === 'number'
        ? `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`
        : 'must not be empty';
    case 'too_big':
      return `must be at most ${issue.maximum}`;
    default:
      return undefined;
  }
}

export function validate<T>(schema: z.ZodMiniType<T>, input: unknown, subject: string): T {
  const result = schema.safeParse(input, { error: complaint });
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${pathText(path) || 'the top level'} ${message}`);
  throw new UserError(`${subject}: ${problems.map((problem) => problem.replace(/([^?.])$/, '$1.')).join(' ')}`);
}
