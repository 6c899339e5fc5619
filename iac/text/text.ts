// From a path to text.
import { isUtf8 } from 'node:buffer';
import { createReadStream, existsSync, lstatSync, readFileSync, statSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { FileError, placeIn } from './file-error';

export const STDIN = '-';
export const nameOf = (path: string): string => (path === STDIN ? 'standard input' : path);

const MAX_BYTES = 256 * 1024 * 1024;
const CHUNK_BYTES = 4 * 1024 * 1024;
const TOO_LARGE = 'larger than the limit of 256 MB; split it, or plan fewer resources with -target';
const ZIP_START = 'PK\x03\x04';
const REPLACEMENT_CHARACTER = '\uFFFD';

const PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'no such file or folder; check the path',
  ENOTDIR: 'no such file or folder; check the path',
  EACCES: 'permission denied; make it readable',
  ELOOP: 'its links lead in a circle; remove one of them',
  EISDIR: 'is a folder; name one file in it',
};

export class UndecodableFile extends FileError {
  constructor(
    place: string,
    problem: string,
    /** Only good for telling what the file is about. */
    readonly garbledText: string,
  ) {
    super(place, `${problem}; save it as UTF-8`);
  }
}

/** As against a fault of the program. */
export const isAboutFile = (error: unknown): boolean =>
  error instanceof FileError || (error as NodeJS.ErrnoException).syscall !== undefined;

export const isFolder = (path: string): boolean => path !== STDIN && existsSync(path) && statSync(path).isDirectory();

export const isBrokenLink = (path: string): boolean =>
  !existsSync(path) && lstatSync(path, { throwIfNoEntry: false }) !== undefined;

export const BROKEN_LINK = 'a link to a file that is not there; restore that file, or remove the link';

export function toFileError(path: string, error: unknown): FileError {
  if (error instanceof FileError) return error;
  const { code = 'an error' } = error as { code?: string };
  return new FileError(nameOf(path), PROBLEMS[code] ?? `could not be read (${code}); check the path`);
}

async function readBytes(path: string): Promise<Buffer> {
  if (path !== STDIN && statSync(path).size > MAX_BYTES) throw new FileError(path, TOO_LARGE);
  const stream = path === STDIN ? process.stdin : createReadStream(path, { highWaterMark: CHUNK_BYTES });
  const chunks: Buffer[] = [];
  // A pipe has no size until it is read.
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_BYTES) throw new FileError(nameOf(path), TOO_LARGE);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Reads UTF-8, or UTF-16 with a byte-order mark, as PowerShell writes it. */
export async function readText(path: string): Promise<string> {
  const bytes = await readBytes(path).catch((error: unknown) => {
    throw toFileError(path, error);
  });
  return decode(bytes, nameOf(path));
}

/** The text of a file that another one names. Undefined if it is not there, as when a build makes it. */
export function readLinkedText(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return undefined;
    if (stats.size > MAX_BYTES) throw new FileError(path, TOO_LARGE);
    return decode(readFileSync(path), path);
  } catch (error) {
    throw toFileError(path, error);
  }
}

function decode(bytes: Buffer, file: string): string {
  const text = legacyHookDecode(bytes);

  if (text.startsWith(ZIP_START)) {
    const fix = `convert a plan with  terraform show -json ${file} > plan.json`;
    throw new FileError(file, `a zip archive, such as a binary Terraform plan; ${fix}`);
  }
  if (text.includes('\0')) {
    const problem = 'holds zero bytes, so it is not a text file, or is UTF-32, or UTF-16 with no byte-order mark';
    throw new UndecodableFile(file, problem, text);
  }
  // The decoder never fails: it puts this character for what it cannot decode. Valid UTF-8 may hold it too.
  const replaced = text.indexOf(REPLACEMENT_CHARACTER);
  if (replaced !== -1 && !isUtf8(bytes)) {
    const problem = 'not valid UTF-8 or UTF-16, so perhaps in an older encoding such as Windows-1252';
    throw new UndecodableFile(placeIn(file, text, replaced), problem, text);
  }
  // Joining files that each start with a byte-order mark leaves one at the start of a line.
  return text.replace(/^\uFEFF+/gm, '');
}
