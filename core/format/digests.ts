import { unique } from '../util/collections';

const DIGEST = /(?<=sha256:)[\da-f]{64}\b/g;
const MIN_LENGTH = 12;

/** Cuts each image digest in `text` to 12 characters, or to as many as tell apart the digests in `context`. */
export function shortDigests(text: string, context = text): string {
  const digests = unique(context.match(DIGEST) ?? []);
  const tellsApart = (length: number): boolean =>
    unique(digests.map((digest) => digest.slice(0, length))).length === digests.length;
  let length = MIN_LENGTH;
  while (!tellsApart(length)) length++;
  return text.replace(DIGEST, (digest) => digest.slice(0, length));
}
