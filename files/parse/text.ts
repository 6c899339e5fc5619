// From a path to text, whatever the encoding that a shell or an editor chose.
import { isUtf8 } from 'node:buffer';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { FileError } from './file-error';

export const STDIN = '-';
export const nameOf = (path: string): string => (path === STDIN ? 'standard input' : path);

const MOST_BYTES = 256 * 1024 * 1024;

const PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'no such file or folder; check the path',
  ENOTDIR: 'no such file or folder; check the path',
  EACCES: 'permission denied; make it readable',
  EISDIR: 'is a folder; name one file in it',
};

export function unreadable(path: string, error: unknown): FileError {
  if (error instanceof FileError) return error;
  const { code = 'an error' } = error as NodeJS.ErrnoException;
  return new FileError(nameOf(path), PROBLEMS[code] ?? `could not be read (${code}); check the path`);
}

function readChunk(descriptor: number, buffer: Buffer): number {
  for (;;) {
    try {
      return readSync(descriptor, buffer);
    } catch (error) {
      // A pipe may be set not to block, and Windows ends one with an error.
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EOF') return 0;
      if (code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}

/** A pipe has no size to ask for, so the limit is also kept while reading. */
function readBytes(path: string): Buffer {
  const descriptor = path === STDIN ? 0 : openSync(path, 'r');
  try {
    const chunks: Buffer[] = [];
    const buffer = Buffer.allocUnsafe(64 * 1024);
    const { size } = fstatSync(descriptor);
    for (let total = 0; Math.max(size, total) <= MOST_BYTES;) {
      const length = readChunk(descriptor, buffer);
      if (length === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(buffer.subarray(0, length)));
      total += length;
    }
    throw new FileError(
      nameOf(path),
      'larger than the limit of 256 MB; split it, or plan fewer resources with -target',
    );
  } finally {
    if (path !== STDIN) closeSync(descriptor);
  }
}

function encodingOf(bytes: Buffer): 'utf-16le' | 'utf-16be' | 'utf-8' | 'latin1' {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  // Decoding an older Windows file as UTF-8 would turn different letters into one replacement mark.
  return isUtf8(bytes) ? 'utf-8' : 'latin1';
}

function decode(bytes: Buffer, file: string): string {
  if (bytes.subarray(0, 4).equals(Buffer.from('PK\x03\x04'))) {
    throw new FileError(
      file,
      `a zip archive, such as a binary Terraform plan; convert a plan with  terraform show -json ${file} > plan.json`,
    );
  }
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  if (text.slice(0, 4096).includes('\u0000'))
    throw new FileError(file, 'not a text file; give JSON or YAML in UTF-8 or UTF-16');
  // Joining files that each start with a byte-order mark leaves one at the start of a line.
  return text.replace(/^\uFEFF+/gm, '');
}

export function readText(path: string): string {
  try {
    return decode(readBytes(path), nameOf(path));
  } catch (error) {
    throw unreadable(path, error);
  }
}
