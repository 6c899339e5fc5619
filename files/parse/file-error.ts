import { UserError } from '../../core/util/errors';

/** A file that cannot be read. The message gives the place, the cause and what to do, and quotes nothing from it. */
export class FileError extends UserError {
  override readonly name = 'FileError';

  constructor(place: string, problem: string) {
    super(`${place}: ${problem}.`);
  }
}

/** `file:line:column` of an offset in the text. */
export function placeIn(file: string, text: string, offset: number): string {
  let line = 1;
  let start = 0;
  let end = text.indexOf('\n');
  while (end !== -1 && end < offset) {
    line++;
    start = end + 1;
    end = text.indexOf('\n', start);
  }
  return `${file}:${line}:${offset - start + 1}`;
}

export const MAX_LEVELS = 200;
export const TOO_DEEP = `nested more than ${MAX_LEVELS} levels deep, which no task definition or plan is; check that this is the right file`;
