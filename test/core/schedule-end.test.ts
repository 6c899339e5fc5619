import { scheduleEnd } from '../../core/kinds/schedule/launcher';
import { iso } from '../../core/util/time';
import { UNKNOWN } from '../../core/util/unknown';

const at = (time, zone = null, rest = {}) => ({
  ScheduleExpression: `at(${time})`,
  ScheduleExpressionTimezone: zone,
  ...rest,
});
const flexible = (Mode, MaximumWindowInMinutes) => ({ FlexibleTimeWindow: { Mode, MaximumWindowInMinutes } });
const NOON = '2026-07-01T12:00:00';

test.each([
  ['UTC by default', at(NOON), '2026-07-01T12:00'],
  ['summer time', at(NOON, 'America/New_York'), '2026-07-01T16:00'],
  ['a zone of half hours', at(NOON, 'Asia/Kolkata'), '2026-07-01T06:30'],
  ['a time that occurs twice', at('2026-11-01T01:30:00', 'America/New_York'), '2026-11-01T06:30'],
  ['a time that is skipped', at('2026-03-08T02:30:00', 'America/New_York'), '2026-03-08T07:30'],
  ['just after the clocks change', at('2026-03-08T03:30:00', 'America/New_York'), '2026-03-08T07:30'],
  ['a zone that is not known', at(NOON, UNKNOWN), '2026-07-02T00:00'],
  ['a flexible window', at(NOON, 'UTC', flexible('FLEXIBLE', '90')), '2026-07-01T13:30'],
  ['a window that is off', at(NOON, 'UTC', flexible('OFF', 90)), '2026-07-01T12:00'],
  ['a window that is not known', at(NOON, 'UTC', { FlexibleTimeWindow: UNKNOWN }), '2026-07-02T12:00'],
  ['a one-time schedule with an end date', at(NOON, 'UTC', { EndDate: 1000 }), '2026-07-01T12:00'],
  ['an end date from the API', { ScheduleExpression: 'rate(1 day)', EndDate: 86_400 }, '1970-01-02T00:00'],
  ['an end date in Terraform', { schedule_expression: 'cron(0 1 * * ? *)', end_date: `${NOON}Z` }, '2026-07-01T12:00'],
  ['no end date', { schedule_expression: 'rate(1 day)', end_date: '' }, undefined],
  ['an end date that is not known', { ScheduleExpression: 'rate(1 day)', EndDate: `${UNKNOWN}:1` }, undefined],
  ['an expression that is not known', { ScheduleExpression: UNKNOWN, EndDate: 1000 }, undefined],
  ['a date that does not exist', at('2026-13-01T12:00:00'), undefined],
])('the end of a schedule: %s', (_, schedule, end) => {
  expect(iso(scheduleEnd(schedule))?.slice(0, 16)).toBe(end);
});
