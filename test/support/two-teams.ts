// A bad hour in an account that two teams share: the same faults in both, a secret that both need, and a crash loop each.
import { MINUTE } from '../../core/util/time';
import type { Cloud } from '../stand-in/cloud';
import { definition, NOISE, pipe, ZEROS } from './builders';
import { roleArn, secretArn, withSecrets } from './references';
import { byService, CRASH, NO_SECRET } from './stopped-tasks';

/** By family. Those with few have had many deploys, and so have the higher revision numbers. */
export const NOOPS = { 'ci-a': 12, 'ci-b': 40, 'ci-c': 19, 'ci-d': 33, 'ci-e': 26, 'ci-f': 3, 'ci-g': 4, 'ci-h': 3 };

export function fillTwoTeams(cloud: Cloud, now = Date.now()): void {
  const scope = cloud.scope();
  const ago = (minutes) => now - minutes * MINUTE;
  const longAgo = { at: ago(5000) };
  scope.resources.gone.add('signing-key');

  function serve(name, family, revision, minutes, runningCount) {
    const taskDefinition = scope.revisionArn(family, revision);
    const counts = { desiredCount: 2, runningCount };
    const deployment = { id: 'ecs-svc/1', status: 'PRIMARY', taskDefinition, createdAt: ago(minutes) / 1000 };
    scope.putService(name, taskDefinition, { ...counts, deployments: [{ ...deployment, ...counts }] });
  }
  function fail(name, family, revision, ending, minutes) {
    for (const stoppedAt of [minutes, minutes - 2, minutes - 4].map((one) => ago(one) / 1000)) {
      scope.stopTask(family, revision, { ...byService(name), ...ending, createdAt: stoppedAt - 30, stoppedAt });
    }
  }

  for (const [team, memory, minutes] of [
    ['pay', 1024, 40],
    ['shop', 8192, 20],
  ]) {
    scope.register(`${team}-jobs`, definition({ memory }), longAgo);
    scope.putPipe(team === 'pay' ? 'invoices' : 'baskets', pipe(`${team}-jobs`, ZEROS));

    for (const body of [{}, NOISE]) scope.register(`${team}-cron`, definition(body), { at: ago(minutes + 5) });

    scope.register(`${team}-api`, definition({ environment: [{ name: 'DATABASE_URL', value: 'x' }] }), longAgo);
    scope.register(`${team}-api`, definition(), { at: ago(minutes), role: 'github-deploy' });
    serve(`${team}-api`, `${team}-api`, 2, minutes - 1, 0);
    fail(`${team}-api`, `${team}-api`, 2, CRASH, minutes - 12);

    const needy = definition(withSecrets(secretArn('signing-key')), { executionRoleArn: roleArn('execution') });
    scope.register(`${team}-auth`, needy, longAgo);
    serve(`${team}-login`, `${team}-auth`, 1, 4000, 1);
    fail(`${team}-login`, `${team}-auth`, 1, NO_SECRET, 9);

    // A deploy, and a moment later a deployment of another revision.
    for (const tag of [1, 2, 3]) {
      const at = tag === 1 ? ago(5000) : ago(minutes + 10) + tag * 1000;
      scope.register(`${team}-site`, definition({ image: `example/site:${tag}` }), {
        at,
        role: `${team}-ci`,
        keep: true,
      });
    }
    serve(`${team}-site`, `${team}-site`, 1, minutes + 9.9, 2);
  }

  for (const [family, noops] of Object.entries(NOOPS)) {
    const deploys = noops < 5 ? 60 : 1;
    for (let index = 0; index < deploys + noops; index++) {
      const image = `example/app:${Math.min(index + 1, deploys)}`;
      scope.register(family, definition({ image }), longAgo);
    }
  }
}
