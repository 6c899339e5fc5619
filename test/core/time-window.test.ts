import { parseWindow } from '../../core/journal/window';

const NOW = Date.parse('2026-03-02T09:00:00Z');

test.each([
  ['1h', '2026-03-02T08:00:00Z'],
  ['90m', '2026-03-02T07:30:00Z'],
  ['1.5 hours', '2026-03-02T07:30:00Z'],
  ['2d', '2026-02-28T09:00:00Z'],
  ['999999y', '1970-01-01T00:00:00Z'],
  ['2026-03-01', '2026-03-01T00:00:00Z'],
  ['2026-03-02T08:15Z', '2026-03-02T08:15:00Z'],
  ['2026-03-02T10:00:00.250+02:00', '2026-03-02T08:00:00.250Z'],
  ['2026-03-02T09:00:20Z', '2026-03-02T09:00:00Z'],
])('since %s is %s', (since, time) => {
  expect(parseWindow({ since }, NOW)).toEqual({ since: Date.parse(time), until: NOW });
});

test.each([
  '',
  '60',
  '-1h',
  '1M',
  '1h30m',
  '1 fortnight',
  'yesterday',
  '2026-02-30',
  '2026-03-02T08:00:00',
  '03/01/2026',
])('%j is refused, with what to give', (since) => {
  expect(() => parseWindow({ since }, NOW)).toThrow(/^since ".*" is not a time: give a duration/);
});

test('a time in the future, or an end before the start, is refused', () => {
  expect(() => parseWindow({ since: '2026-03-02T10:00:00Z' }, NOW)).toThrow(/^since .* is in the future/);
  expect(() => parseWindow({ since: '1h', until: '2026-03-03' }, NOW)).toThrow(/^until .* is in the future/);
  expect(() => parseWindow({ since: '1h', until: '2h' }, NOW, '--')).toThrow(
    '--until "2h" is before --since "1h": swap',
  );
});
