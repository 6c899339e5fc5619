import { UserError } from '../../core/util/errors';

/** A file that cannot be read. The message gives the place, the cause and what to do, and quotes nothing from it. */
export class FileError extends UserError {
  override readonly name = 'FileError';

  constructor(place: string, problem: string) {
    super(`${place}: ${problem}.`);
  }
}

const NOT_READ = 'Not read:';

/** The note that a report gets for a file that could not be read. */
export const notReadNote = ({ message }: FileError): string => `${NOT_READ} ${message}`;

export const isNotReadNote = (note: string): boolean => note.startsWith(NOT_READ);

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
