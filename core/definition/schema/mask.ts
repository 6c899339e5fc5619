// Secrets in text that is otherwise shown: credentials in an image, and a value written into a name.
import { isObject, type Json } from '../../util/json';
import { shownText } from '../../util/unknown';

/** Stands for a hidden part of something that is shown. */
export const MASK = '(hidden)';

const DIGEST = /@sha(256|384|512):[^@/]*$/i;

/** `KEY=value` written as a name. Either side may be the secret: base64 text ends in `=`. */
export const isSecretName = (name: string): boolean => name.includes('=');

export const maskName = (name: string): string => (isSecretName(name) ? MASK : name);

/** The `user:password` before an image's registry, or `""`. A password may hold any character, `@` and `/` included. */
export function credentialsIn(image: Json | undefined): string {
  if (typeof image !== 'string') return '';
  const end = image.replace(DIGEST, '').lastIndexOf('@');
  return end < 0 ? '' : image.slice(0, end);
}

export function maskImage(image: string): string {
  const credentials = credentialsIn(image);
  return credentials === '' ? image : MASK + image.slice(credentials.length);
}

/** Masks the images and names in the value of a field, whatever shape it was given. */
export function maskWithin(value: Json, fieldName: string): Json {
  if (Array.isArray(value)) return value.map((item) => maskWithin(item, fieldName));
  if (isObject(value)) {
    const entries = Object.entries(value).map(
      ([key, inner]) => [maskName(key), maskWithin(inner ?? null, key)] as const,
    );
    return Object.fromEntries(entries);
  }
  if (isSecretName(fieldName)) return MASK;
  if (typeof value !== 'string') return value;
  const text = shownText(value);
  if (fieldName === 'image') return maskImage(text);
  return fieldName === 'name' ? maskName(text) : text;
}
