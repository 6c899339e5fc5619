import { UserError } from '../../core/util/errors';

/** A file that cannot be read. The message gives the place, the cause and what to do, and quotes nothing from it. */
export class FileError extends UserError {
  override readonly name = 'FileError';

  constructor(place: string, problem: string) {
    super(`${place}: ${problem}.`);
  }
}

/** The note that a report gets for a file that could not be read. */
export const notReadNote = ({ message }: FileError): string => `Not read: ${message}`;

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
