import { isUnknown, shownText, unknownFrom } from '../../core/util/unknown';
import { parseWithGaps } from '../../iac/text/json-with-gaps';

/** Each capital letter after a `$` is a gap. */
const parse = (text) => parseWithGaps(text.split(/\$([A-Z])/).map((part, at) => (at % 2 ? unknownFrom(part) : part)));
const shown = (text) =>
  JSON.parse(JSON.stringify(parse(text), (_, value) => (isUnknown(value) ? shownText(value) : value)));

test.each([
  ['{"image": "$A/web:\\u0031", "cpu": $B}', { image: '(unknown)/web:1', cpu: '(unknown)' }],
  ['{"port": 80$A, "on": true}', { port: '(unknown)', on: true }],
  ['[$A {"a": 1} $B]', ['(unknown)', { a: 1 }, '(unknown)']],
  ['[{"a": 1 $A}, {$B: 1}, {"b": null}]', ['(unknown)', '(unknown)', { b: null }]],
  ['{"url": "http://$A" // the host\n}', { url: 'http://(unknown)' }],
])('%s keeps what is known', (text, expected) => {
  expect(shown(text)).toEqual(expected);
});

test.each(['{"a": $A', '{"a" $A}', '[$A] 1', '{"a": word, "b": $A}', '["a $A]', '{a: $A}', '['.repeat(100_000)])(
  'text %# is not JSON',
  (text) => {
    expect(parse(text)).toBeUndefined();
  },
);

test('an object with a gap for members is the same only while its text is', () => {
  expect(parse('{"a": 1 $A}')).toBe(parse('{ "a": 1, $A }'));
  expect(parse('{"a": 1 $A}')).not.toBe(parse('{"a": 2 $A}'));
});
