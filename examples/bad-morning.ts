// What goes wrong in an account one morning, and the alerts that the real watch sends about it.
import type { Alert } from '../core/findings/alert';
import type { JsonObject } from '../core/util/json';
import { DAY } from '../core/util/time';
import { logsTo, provide } from '../test/support/references';
import { RunningService } from '../test/support/running-service';
import { CRASH } from '../test/support/stopped-tasks';
import { Timeline } from '../test/support/timeline';

export interface Scene {
  readonly what: string;
  readonly alerts: readonly Alert[];
}

function ordersDefinition(tag: string, environment: JsonObject[]): JsonObject {
  const app = { name: 'app', image: `example/orders:${tag}`, memory: 2048, environment, ...logsTo('/ecs/orders') };
  return { containerDefinitions: [app] };
}

export async function playBadMorning(): Promise<Scene[]> {
  const watch = new Timeline({ accountNames: { '111122223333': 'production' } });
  const { scope, clock } = watch;
  const scenes: Scene[] = [];
  async function scene(what: string, happen: () => Promise<unknown>): Promise<void> {
    const first = watch.alerts.length;
    await happen();
    scenes.push({ what, alerts: watch.alerts.slice(first) });
  }

  scope.resources.logGroups.add('/ecs/orders');
  const database = { name: 'DATABASE_URL', value: 'postgres://orders:hunter2@db/orders' };
  const orders = new RunningService(watch, 'orders').deploy(ordersDefinition('1.4', [database]));
  new RunningService(watch, 'auth').deploy(provide(scope, 'auth'));
  clock.advance(2 * DAY);
  await watch.tick();

  await scene('A deploy drops a variable, and the new tasks crash again and again', async () => {
    orders.roll(ordersDefinition('1.5', []));
    for (let crashes = 0; crashes < 4; crashes++) {
      clock.advance(60_000);
      orders.stop(1, CRASH);
    }
    await watch.tick(0);
  });

  await scene('Someone pastes the command that goes back', () => {
    orders.deploy(1);
    return watch.tick();
  });

  await scene('A clean-up schedules the deletion of a secret that a healthy service needs', async () => {
    scope.resources.secrets.set('auth-key', { suffix: 'AbCdEf', deletedAt: clock.now() });
    // References are checked every hour, and once more before an alert.
    await watch.sentOver(13);
  });
  return scenes;
}
