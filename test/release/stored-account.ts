// The account behind test/fixtures/state-v1.json: every kind of record, and one alert that SNS has not yet taken.
import { definition, NOISE, pipe, SIZES, ZEROS } from '../support/builders';
import type { Timeline } from '../support/timeline';

/** `scan` runs wherever the fixture's watch scanned; its argument says whether SNS was down. */
export async function playAccount({ scope }: Timeline, scan: (isSnsDown: boolean) => Promise<unknown>): Promise<void> {
  for (const family of ['web', 'api', 'worker']) scope.register(family, definition());
  scope.putPipe('jobs', pipe('worker', ZEROS));
  scope.putPipe('pinned', pipe('worker:1', SIZES));
  await scan(false);
  scope.register('api', definition(NOISE));
  scope.register('worker', definition({ image: 'example/app:2.0.0' }), { keep: true, at: 0 });
  await scan(false);
  scope.register('web', definition({ memory: 512 }));
  scope.putPipe('early', pipe('api:9', SIZES));
  await scan(true);
}
