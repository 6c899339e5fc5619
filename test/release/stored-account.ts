// The account behind the fixtures of stored state: every kind of record, and one alert that SNS has not yet taken.
import { HOME } from '../stand-in/scope';
import { definition, NOISE, pipe, SIZES, ZEROS } from '../support/builders';
import { NETWORK, provide } from '../support/references';
import { RunningService } from '../support/running-service';
import { CRASH } from '../support/stopped-tasks';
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

export const SETTINGS_OF_VERSION_2 = { slack: [{ tags: { team: ['shop'] } }], organization: {}, allowMuting: true };

/** What version 2's account has from the start, beside the above: a service with an owner. */
export function addService({ scope }: Timeline, rest = {}): void {
  scope.putService('site', 'web', { tags: [{ key: 'team', value: 'shop' }], ...rest });
}

export const SETTINGS_OF_VERSION_3 = { ...SETTINGS_OF_VERSION_2, production: { accounts: [HOME.account] } };

/** Version 3's account also has a service that keeps crashing, and one whose secret is about to go. */
export async function playAccountOfVersion3(watch: Timeline, scan: (isSnsDown: boolean) => Promise<unknown>) {
  addService(watch);
  const orders = new RunningService(watch, 'orders').deploy(definition());
  new RunningService(watch, 'auth', NETWORK).deploy(provide(watch.scope, 'auth'));
  const secret = watch.scope.resources.secrets.get('auth-key');
  secret.deletedAt = watch.clock.now();
  await scan(false);
  orders.roll(definition({ image: 'example/app:2.0.0' })).stop(5, CRASH);
  await playAccount(watch, scan);
  return { orders, secret };
}
