import type { Report } from '../core/findings/report';
import { safeMessage, UserError } from '../core/util/errors';
import { printable } from '../core/util/words';

export const STATUS = { clean: 0, findings: 1, error: 2 } as const;

export const warn = (message: string): void => void process.stderr.write(`drift-watch: ${printable(message)}\n`);

export const isUserError = (error: unknown): error is UserError => error instanceof UserError;

/** One line, never a stack trace. */
export function errorLine(error: unknown): string {
  if (isUserError(error)) return error.message;
  return `${safeMessage(error)}: this is a bug, please report it with the command that you ran.`;
}

/** The first failed read and its fix. Undefined if no finding names one. */
export function whyIncomplete({ findings }: Report): string | undefined {
  const [first, ...others] = findings.filter(({ rule }) => rule === 'scan-incomplete');
  if (!first) return undefined;
  const reason = `${first.title}: ${first.fix}.`;
  return others.length > 0 ? `${reason} The report names ${others.length} more.` : reason;
}
