import { isatty } from 'node:tty';
import type { Severity } from '../../core/findings/finding';
import { failsAt, type Report } from '../../core/findings/report';
import { safeMessage, UserError } from '../../core/util/errors';
import { printable } from '../../core/util/words';
import { reportGithub } from '../format/github';
import { errorHtml } from '../format/html/page';
import { reportHtml } from '../format/html/report';
import { reportMarkdown } from '../format/markdown';
import { reportText, type Terminal } from '../format/text';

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

export type Format = 'text' | 'json' | 'markdown' | 'html' | 'github';

type Render<T> = (value: T, terminal: Terminal) => string;
type Renderers<T> = { readonly text: Render<T> } & Partial<Record<Exclude<Format, 'json'>, Render<T>>>;

export function hasColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== '0' : isatty(process.stdout.fd) && TERM !== 'dumb';
}

/** JSON leaves some control characters as they are; spelt out, they mean the same and cannot drive a terminal. */
export const toJsonText = (value: unknown): string => JSON.stringify(value, null, 2).replace(/[^\n -~]+/g, printable);

export const print = (text: string): void => void process.stdout.write(`${text}\n`);

export function show<T>(value: T, format: Format, renderers: Renderers<T>): void {
  const render = format === 'json' ? toJsonText : (renderers[format] ?? renderers.text);
  print(render(value, { colour: hasColour(), now: Date.now() }));
}

/** Prints a report, and gives the exit status that it calls for. */
export function showReport(report: Report, format: Format, failOn: Severity): number {
  show(report, format, {
    text: reportText,
    markdown: reportMarkdown,
    github: reportGithub,
    html: (value, { now }) => reportHtml(value, now),
  });
  if (!report.complete) return STATUS.error;
  return failsAt(report, failOn) ? STATUS.findings : STATUS.clean;
}

/** For a command that ends with no result. Its problems are on standard error already. */
export function showNoResult(problems: readonly string[], format: unknown): number {
  if (format === 'html') print(errorHtml(problems, Date.now()));
  return STATUS.error;
}
