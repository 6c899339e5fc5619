import { simulateMany } from './simulation';

test('through 300 timelines of faults, no change is lost, no all-clear is false and no secret leaks', async () => {
  const { broken, changes, faults, resolutions } = await simulateMany(300);
  expect(broken).toEqual([]);
  expect(Math.min(changes, faults, resolutions)).toBeGreaterThan(300);
});

test('the simulation catches an outbox that drops what SNS did not take', async () => {
  const { broken } = await simulateMany(30, (publish) => (alert) => publish(alert).catch(() => 'sent'));
  expect(broken).toContainEqual(expect.stringContaining('never told'));
});
