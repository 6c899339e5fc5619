import { Pacer } from '../../aws/client/pacer';
import { burstFor } from '../../aws/client/reads';
import { SimulatedClock } from '../stand-in/clock';

async function secondsFor(reads, pacer, clock) {
  const start = clock.now();
  for (let read = 0; read < reads; read++) await pacer.take();
  return (clock.now() - start) / 1000;
}

test('halves its rate when throttled, and recovers as reads succeed', async () => {
  const clock = new SimulatedClock();
  const pacer = new Pacer(10, clock, Infinity);
  expect(await secondsFor(125, pacer, clock)).toBeCloseTo(10);
  pacer.throttled();
  expect(await secondsFor(100, pacer, clock)).toBeCloseTo(20, 0);
  for (let read = 0; read < 30; read++) pacer.succeeded();
  expect(await secondsFor(100, pacer, clock)).toBeCloseTo(10, 0);
});

test('refuses a read whose turn would come after the deadline', async () => {
  const clock = new SimulatedClock();
  await expect(secondsFor(100, new Pacer(10, clock, clock.now() + 2000), clock)).rejects.toThrow('ran out of time');
});

test.each([
  ['definitions', 10, 25],
  ['services', 10, 50],
  ['services', 1000, 50],
  ['services', 2, 10],
])("%s, at %i a second, start with %i reads at once: half of ECS's burst at most", async (quota, rate, burst) => {
  const clock = new SimulatedClock();
  const pacer = new Pacer(rate, clock, Infinity, burstFor(quota));
  expect(await secondsFor(burst, pacer, clock)).toBe(0);
  expect(await secondsFor(1, pacer, clock)).toBeGreaterThan(0);
});
