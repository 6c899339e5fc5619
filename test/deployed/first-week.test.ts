// One deployed watch through a first week. Each test goes on from the one before.
import { DynamoDBClient, ScanCommand } from '@aws-sdk/client-dynamodb';
import { CreateSecretCommand, PutSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { SendMessageCommand } from '@aws-sdk/client-sqs';
import { AwsError } from '../stand-in/api';
import { Cloud } from '../stand-in/cloud';
import { HOME } from '../stand-in/scope';
import { SlackServer } from '../stand-in/slack';
import { definition, NOISE, pipe, SECRET, SIZES, ZEROS } from '../support/builders';
import { useScratch } from '../support/checking';
import { startMoto } from '../support/moto';
import { rulesOf } from '../support/scanning';
import { Deployment } from './deployed-watch';

const scratch = useScratch();
const MEMBER = '444455556666';
let moto, cloud, slack, secrets, watch, scope, hooks;

beforeAll(async () => {
  [moto, cloud, slack] = await Promise.all([
    startMoto(),
    new Cloud(() => watch.now()).start(),
    new SlackServer().start(),
  ]);
  watch = new Deployment(moto, cloud, scratch);
  scope = cloud.scope();
  for (const memory of [512, 2048])
    for (const family of ['web', 'legacy']) scope.register(family, definition({ memory }));
  cloud.scope(MEMBER).register('payments', definition());

  secrets = new SecretsManagerClient({ endpoint: moto.url });
  const store = async (Name) =>
    (await secrets.send(new CreateSecretCommand({ Name, SecretString: slack.url(`${Name}/${SECRET}`) }))).ARN;
  hooks = { all: await store('all'), payments: await store('payments') };
  await watch.deploy({
    accounts: [HOME.account, MEMBER],
    emails: ['ops@example.com'],
    slack: [{ secretArn: hooks.all }, { secretArn: hooks.payments, families: ['payments'] }],
    mute: [{ rule: 'revision-noop', resource: '*/legacy:*' }],
  });
}, 900_000);

afterAll(() => [moto, cloud, slack].forEach((server) => server?.stop()));

const findingsIn = (alerts) => alerts.flatMap(({ findings }) => findings);
const posted = () => slack.received.splice(0).map(({ path, message }) => `${path.split('/')[2]}: ${message.text}`);

test('the first scan sends one baseline, and no history', async () => {
  expect(await watch.tick()).toMatchObject([{ schemaVersion: 1, kind: 'baseline', ...HOME, findings: [] }]);
  expect(posted()).toEqual(['all: First scan done: nothing to report', 'payments: First scan done: nothing to report']);
});

test('a test alert goes down every channel', async () => {
  expect((await watch.onDemand({ action: 'test-alert' })).result.sentTo).toEqual([
    watch.named('WatchAlertTopic'),
    watch.named('WatchAlarmTopic'),
  ]);
  expect(await watch.drain()).toMatchObject([{ kind: 'test' }]);
  expect(posted()).toHaveLength(2);
});

test('re-applying an unchanged definition is told, unless it is muted', async () => {
  for (const family of ['web', 'legacy']) scope.register(family, definition(NOISE));
  expect(findingsIn(await watch.tick())).toMatchObject([{ rule: 'revision-noop', family: 'web' }]);
  expect([watch.staleScopes, posted()]).toEqual([
    0,
    ['all: WARNING: web:3 was registered with its definition unchanged'],
  ]);
});

test('halved memory is told after SNS has been down', async () => {
  scope.register('web', definition({ memory: 1024, command: [`${SECRET}2`] }));
  watch.environment = { AWS_ENDPOINT_URL_SNS: cloud.url };
  expect(await watch.tick()).toEqual([]);
  watch.environment = {};
  expect(findingsIn(await watch.tick())).toMatchObject([
    { resource: scope.revisionArn('web', 4), changes: [{ before: 2048, after: 1024 }, { hidden: true }] },
  ]);
  expect([watch.staleScopes, posted()]).toEqual([1, ['all: WARNING: web:4 changed']]);
});

test('a zeroed Pipe is told by a scan on request', async () => {
  scope.putPipe('jobs', pipe('web', ZEROS));
  await watch.onDemand({ action: 'run', account: HOME.account });
  expect(await watch.drain()).toMatchObject([
    {
      severity: 'critical',
      findings: [{ rule: 'override-zero-memory', fix: expect.stringContaining('memory = 1024') }],
    },
    { severity: 'warning', findings: [{ rule: 'override-zero-cpu' }] },
  ]);
});

test('on demand, scan, diff and history answer and send nothing', async () => {
  expect(rulesOf((await watch.onDemand({})).result.findings)).toContain('override-zero-memory');
  expect((await watch.onDemand({ action: 'diff', before: 'web:2', after: 'web:3' })).result.verdict).toBe('equivalent');
  expect(
    (await watch.onDemand({ action: 'history', family: 'payments', account: MEMBER })).result.entries,
  ).toMatchObject([{ kind: 'first' }]);
  expect(await watch.drain()).toEqual([]);
});

test('the mended Pipe resolves', async () => {
  scope.putPipe('jobs', pipe('web', SIZES));
  expect(findingsIn(await watch.tick()).map(({ status }) => status)).toEqual(['resolved', 'resolved']);
  expect(posted()).toHaveLength(4);
});

test('a revoked webhook sends its message to the dead letters, and troubles no other', async () => {
  await secrets.send(new PutSecretValueCommand({ SecretId: hooks.all, SecretString: slack.url(`revoked/${SECRET}`) }));
  cloud.scope(MEMBER).register('payments', definition({ privileged: true }));
  await watch.tick();
  expect(posted()).toEqual(['payments: CRITICAL: payments:2 gained privilege']);
  expect(await watch.take(watch.named('WatchSlack0AlertsDeadLetters'))).toEqual([
    expect.stringContaining('payments:2'),
  ]);
});

test('a long Retry-After leaves the alert in its queue', async () => {
  slack.replies.push({ status: 429, body: 'rate_limited', retryAfter: 900 });
  await watch.onDemand({ action: 'test-alert' });
  await watch.drain();
  expect([posted(), await watch.take(watch.named('WatchSlack1AlertsDeadLetters'))]).toEqual([[], []]);
  expect(watch.output).toContain('Slack answered 429 rate_limited: the alert stays in the queue');
});

test('a malformed message is set aside, and blocks nothing', async () => {
  const message = {
    MessageBody: `{"account": ${SECRET}`,
    MessageGroupId: `${HOME.account}/${HOME.region}`,
    MessageDeduplicationId: 'bad',
  };
  await watch.sqs.send(new SendMessageCommand({ QueueUrl: watch.named('WatchScansQueue'), ...message }));
  scope.register('web', definition({ memory: 768 }));
  expect(rulesOf(findingsIn(await watch.tick()))).toEqual(['revision-changed']);
  expect(await watch.take(watch.named('WatchScansDeadLetters'))).toEqual([message.MessageBody]);
});

test.each([
  [{ action: 'staus' }, /did you mean "status"/],
  [{ action: 'diff', before: 'web:1' }, /after is missing/],
  [{ region: 'eu-west-1' }, /is not watched/],
])('the payload %j gets a clear error', async (payload, message) => {
  expect((await watch.onDemand(payload)).error).toMatch(message);
});

test('a broken member role is told, shows in status, and counts as stale', async () => {
  cloud.fault = ({ action }) => action === 'AssumeRole' && new AwsError('AccessDenied', 'no', 403);
  expect(await watch.tick(20)).toMatchObject([
    { account: MEMBER, findings: [{ rule: 'scan-incomplete', title: expect.stringContaining('sts:AssumeRole') }] },
  ]);
  expect((await watch.onDemand({ action: 'status' })).result.summary).toBe('1 of 2 scopes complete');
  expect([await watch.tick(), watch.staleScopes]).toEqual([[], 1]);
});

test('with the schedule stopped, status says so', async () => {
  watch.ahead += 3_600_000;
  expect((await watch.onDemand({ action: 'status' })).result.summary).toBe('0 of 2 scopes complete');
});

test('no secret and no webhook URL reached a log, an answer or the table', async () => {
  const { Items } = await new DynamoDBClient({ endpoint: moto.url }).send(
    new ScanCommand({ TableName: watch.named('WatchState') }),
  );
  expect(JSON.stringify(Items)).toContain('family#web');
  expect(watch.output).toContain('Scan done');
  expect(JSON.stringify(Items) + watch.output).not.toContain(SECRET);
});
