// From a path to text, in whichever encoding a shell or an editor chose.
import { isAscii } from 'node:buffer';
import { createReadStream, statSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { decode, type Encoding } from 'iconv-lite';
import { chardet } from 'jschardet';
import getRawBody from 'raw-body';
import { FileError } from './file-error';

export class NotText extends FileError {}

export const STDIN = '-';
export const nameOf = (path: string): string => (path === STDIN ? 'standard input' : path);

const MAX_BYTES = 256 * 1024 * 1024;
const CHUNK_BYTES = 4 * 1024 * 1024;
const TOO_LARGE = 'larger than the limit of 256 MB; split it, or plan fewer resources with -target';

/** The encodings that are read: jschardet's name for each, and iconv-lite's, whose `utf16` takes either byte order. */
const ENCODINGS = new Map<string, Encoding>([
  ['ascii', 'utf8'],
  ['utf-8', 'utf8'],
  ['utf-8-sig', 'utf8'],
  ['utf-16', 'utf16'],
  ['utf-16-le', 'utf16'],
  ['utf-16-be', 'utf16'],
  ['cp1252', 'cp1252'],
]);

const PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'no such file or folder; check the path',
  ENOTDIR: 'no such file or folder; check the path',
  EACCES: 'permission denied; make it readable',
  EISDIR: 'is a folder; name one file in it',
};

export function toFileError(path: string, error: unknown): FileError {
  if (error instanceof FileError) return error;
  const { code = 'an error', type } = error as { code?: string; type?: string };
  if (type === 'entity.too.large') return new FileError(nameOf(path), TOO_LARGE);
  return new FileError(nameOf(path), PROBLEMS[code] ?? `could not be read (${code}); check the path`);
}

function open(path: string): Readable {
  if (path === STDIN) return process.stdin;
  if (statSync(path).size > MAX_BYTES) throw new FileError(path, TOO_LARGE);
  return createReadStream(path, { highWaterMark: CHUNK_BYTES });
}

async function readBytes(path: string): Promise<Buffer> {
  let stream: Readable | undefined;
  try {
    stream = open(path);
    return await getRawBody(stream, { limit: MAX_BYTES });
  } catch (error) {
    throw toFileError(path, error);
  } finally {
    stream?.destroy();
  }
}

export async function readText(path: string): Promise<string> {
  const file = nameOf(path);
  const bytes = await readBytes(path);
  // By default only the start of a file is looked at, which is quick. But its first accented letter may come later.
  const detected = chardet.detect(bytes, {
    includeEncodings: ENCODINGS.keys(),
    maxBytes: isAscii(bytes) ? undefined : MAX_BYTES,
    compatNames: false,
  });
  if (detected.mimeType === 'application/zip') {
    const fix = `convert a plan with  terraform show -json ${file} > plan.json`;
    throw new FileError(file, `a zip archive, such as a binary Terraform plan; ${fix}`);
  }
  const encoding = ENCODINGS.get(detected.encoding ?? 'binary');
  if (!encoding) throw new NotText(file, 'not a text file; give JSON or YAML in UTF-8 or UTF-16');
  // Joining files that each start with a byte-order mark leaves one at the start of a line.
  return decode(bytes, encoding).replace(/^\uFEFF+/gm, '');
}
