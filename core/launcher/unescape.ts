const JSON_ESCAPE = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/g;
const PERCENT_ESCAPES = /(?:%[0-9a-fA-F]{2})+/g;
const MAX_LAYERS = 6;

function unescapeOnce(text: string): string {
  return text
    .replace(PERCENT_ESCAPES, (escapes) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString())
    .replace(JSON_ESCAPE, (escape) => JSON.parse(`"${escape}"`) as string);
}

/** Undoes layers of JSON and URL escaping, in text that may be neither as a whole. */
export function unescapeText(text: string): string {
  let plain = text;
  for (let layer = 0; layer < MAX_LAYERS; layer++) plain = unescapeOnce(plain);
  return plain;
}
