// Launchers whose settings were stored in version 1. The fixture holds what that release made of this account.
import { tryDecode } from '../../lambda/state/codec';
import { arn, fill, ROLE } from '../drift/account';
import stored from '../fixtures/launchers-v1.json';
import { runTaskState, workflow } from '../support/builders';
import { Timeline } from '../support/timeline';

const BREAKER = { enable: true, rollback: true };
const ASSUMED = { RoleArn: 'arn:aws:iam::999988887777:role/runner' };
let watch, scope;

const service = () => scope.services.get(arn('ecs', 'service/main/web'));

function putMachine(family, Credentials = ASSUMED) {
  scope.putStateMachine('remote', workflow({ Run: { ...runTaskState(family), Credentials } }), { roleArn: ROLE });
}

beforeEach(async () => {
  watch = new Timeline({ minSeverity: 'info' });
  scope = watch.scope;
  fill(scope);
  Object.assign(service(), {
    deploymentConfiguration: { deploymentCircuitBreaker: BREAKER, minimumHealthyPercent: 50, strategy: 'BLUE_GREEN' },
    healthCheckGracePeriodSeconds: 90,
    propagateTags: 'SERVICE',
  });
  putMachine('batch');
  await watch.tick();

  const unused = new Set(stored);
  for (const item of watch.rows.values()) {
    const row = tryDecode(item);
    const seen = stored.find(({ resource }) => resource === row?.memory?.seen.resource);
    if (!seen) continue;
    unused.delete(seen);
    item.data = JSON.stringify({ ...row, memory: { ...row.memory, seen, settingsVersion: 1 } });
  }
  expect([...unused]).toEqual([]);
  // Like a new release, new settings have every launcher compared again.
  watch.settings = { ...watch.settings, reveal: ['KEY'] };
});

const changedPaths = async () =>
  (await watch.tick())
    .filter(({ rule }) => rule === 'launcher-changed')
    .flatMap(({ changes }) => changes.map(({ path }) => path))
    .sort();

test('none looks changed, and the new fields are compared from then on', async () => {
  expect(await watch.tick()).toEqual([]);
  expect([...watch.rows.values()].filter(({ data }) => data.includes('"settingsVersion":1'))).toEqual([]);
  service().healthCheckGracePeriodSeconds = 0;
  putMachine('batch', { RoleArn: 'arn:aws:iam::999988887777:role/admin' });
  expect(await changedPaths()).toEqual(['credentials.role', 'healthCheckGracePeriodSeconds']);
});

test('a change that was made across the upgrade is sent', async () => {
  service().enableExecuteCommand = true;
  const [override] = scope.pipes.get('jobs').TargetParameters.EcsTaskParameters.Overrides.ContainerOverrides;
  override.Command = ['rest'];
  expect(await changedPaths()).toEqual(['enableExecuteCommand', 'overrides.containerOverrides[app].command']);
});

test.each(['other', 'arn:aws:ecs:us-east-1:444455556666:task-definition/batch'])(
  'so is the move to %s of a state that assumes a role',
  async (definition) => {
    putMachine(definition);
    expect(await changedPaths()).toEqual(['taskDefinition']);
  },
);
