import { explain, UserError } from '../core/util/errors';
import { printable } from '../core/format/words';

export const STATUS = { clean: 0, findings: 1, error: 2 } as const;

export const warn = (message: string): void => void process.stderr.write(`drift-watch: ${printable(message)}\n`);

export const isUserError = (error: unknown): error is UserError => error instanceof UserError;

/** One line on standard error, never a stack trace. */
export function reportError(error: unknown): number {
  warn(
    isUserError(error)
      ? error.message
      : `${explain(error)}: this is a bug, please report it with the command that you ran.`,
  );
  return STATUS.error;
}
