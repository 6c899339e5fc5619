/**
 * For every SDK client. Without these, one silent connection would hold a scan until Lambda stops it.
 * `requestTimeout` ends with an answer's headers, so only `socketTimeout` notices a body that stalls halfway.
 */
export const TIMEOUTS = {
  connectionTimeout: 5_000,
  requestTimeout: 10_000,
  socketTimeout: 5_000,
  throwOnRequestTimeout: true,
};
