// Errors that the user can fix, including those that zod finds in outside input.
import type * as z from 'zod/mini';
import { nearest } from './words';

/** An error that the user can fix. Its message names the cause and the fix, and never quotes a hidden value. */
export class UserError extends Error {
  override readonly name: string = 'UserError';
}

/** What is safe to print of any error. A library's message may quote the data that it choked on. */
export function safeMessage(error: unknown): string {
  if (error instanceof UserError) return error.message;
  return `unexpected ${error instanceof Error ? error.name : 'failure'}`;
}

type Issue = z.core.$ZodRawIssue;

const MAX_PROBLEMS_SHOWN = 5;
const MAX_OPTIONS_LISTED = 8;

const TYPE_NAMES: Readonly<Record<string, string>> = {
  array: 'a list',
  object: 'an object',
  record: 'an object',
  string: 'text in quotes',
  int: 'a whole number',
};

/** `slack[0].secretArn` */
function pathText(path: readonly PropertyKey[]): string {
  let text = '';
  for (const step of path) {
    if (typeof step === 'number') text += `[${step}]`;
    else if (text === '') text = String(step);
    else text += `.${String(step)}`;
  }
  return text || 'the top level';
}

function oneOf(input: unknown, options: readonly unknown[]): string {
  const names = options.filter((option) => option !== undefined).map(String);
  const list = `must be one of ${names.join(', ')}`;
  if (typeof input !== 'string') return list;
  const hint = `did you mean "${nearest(input, names) ?? ''}"?`;
  return names.length > MAX_OPTIONS_LISTED ? `is not a known name; ${hint}` : `${list}; ${hint}`;
}

const asSentence = (text: string): string => (/[?.]$/.test(text) ? text : `${text}.`);

function messageFor(issue: Issue): string | undefined {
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
      if (issue.input === undefined) return 'is missing';
      return `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`;
    case 'too_small':
      if (issue.origin !== 'number') return 'must not be empty';
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
    case 'too_big':
      return `must be at most ${issue.maximum}${issue.origin === 'string' ? ' characters long' : ''}`;
    default:
      return undefined;
  }
}

export function validate<T>(schema: z.ZodMiniType<T>, input: unknown, subject: string): T {
  const result = schema.safeParse(input, { error: messageFor });
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, MAX_PROBLEMS_SHOWN)
    .map(({ path, message }) => asSentence(`${pathText(path)} ${message}`));
  throw new UserError(`${subject}: ${problems.join(' ')}`);
}
