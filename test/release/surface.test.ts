// What users' programs are written against. Add to these lists; never take from them.
import { App } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import * as core from '../../dist/core';
import * as lib from '../../dist/lib';
import schema from '../../settings.schema.json';
import { withWatch } from '../handlers/running-watch';
import { Cloud } from '../stand-in/cloud';
import { HOME } from '../stand-in/scope';
import { definition, NOISE, pipe, ZEROS } from '../support/builders';
import { useScratch } from '../support/checking';
import { Timeline } from '../support/timeline';

const scratch = useScratch();
const keysOf = (value) =>
  Object.keys(JSON.parse(JSON.stringify(value)))
    .sort()
    .join(' ');

test('the exports', () => {
  expect(Object.keys(lib).sort()).toEqual(['DriftWatch', 'DriftWatchStack']);
  expect(Object.keys(core).sort()).toEqual(['canonicalize', 'diffDefinitions', 'parseSettings']);
});

test('the settings and the rule ids', () => {
  expect(keysOf(schema.properties)).toBe(
    '$schema accountNames accounts allowMuting deployStamps emails events excludeScopes families ignore intervalMinutes journalDays kmsKeyArn launcherKeyArns logRetentionDays memberRoleName minSeverity mute organization readsPerSecond regions removalPolicy reveal rules skipLaunchers slack topicArn trustedDeployers',
  );
  expect(Object.keys(schema.properties.rules.properties)).toEqual([
    ...['revision-changed', 'revision-reverted', 'revision-noop', 'revision-failing', 'family-created'],
    ...['launcher-changed', 'service-rolled-back', 'override-masks-change', 'definition-unresolved-value'],
    ...['definition-invalid-size', 'definition-invalid-dependency', 'definition-missing-volume'],
    ...['definition-missing-execution-role', 'definition-invalid-secret', 'definition-invalid-log-option'],
    ...['definition-invalid-image', 'definition-unknown-field'],
    ...['override-zero-memory', 'override-zero-cpu', 'override-zero-memory-reservation', 'override-unknown-container'],
    ...['override-exceeds-task', 'override-invalid-fargate-size', 'override-reservation-above-memory'],
    ...['target-missing-revision', 'target-inactive-revision', 'target-stale-revision'],
    ...['launcher-failed-state', 'launcher-network-mismatch', 'launcher-invalid', 'service-definition-mismatch'],
    ...['plan-noop', 'resource-drifted', 'mute-added', 'scan-incomplete'],
  ]);
});

test('the logical ids of the table, the topics and the named queues, and the outputs', () => {
  const template = Template.fromStack(new lib.DriftWatchStack(new App({ outdir: scratch.path }), 'DriftWatch'));
  expect(
    ['DynamoDB::Table', 'SNS::Topic', 'SQS::Queue'].map((type) => keysOf(template.findResources(`AWS::${type}`))),
  ).toEqual([
    'WatchState874A6079',
    'WatchAlarmTopicEC87B9AF WatchAlertTopic46B75036',
    'WatchEventsChanges37CE9D05 WatchEventsFailures22F4EF73 WatchScansDeadLettersA1A3D3BD WatchScansQueueD449A231',
  ]);
  template.hasResourceProperties('AWS::DynamoDB::Table', {
    TimeToLiveSpecification: { AttributeName: 'expiresAt', Enabled: true },
  });
  expect(keysOf(template.findOutputs('*'))).toBe(
    'AlarmTopicArn AlertTopicArn EventQueueArnPrefix OnDemandFunctionName StatusCommand TestAlertCommand',
  );
});

test.each([
  ['scan', 'account config depth fail-on family format profile rate region reveal'],
  ['check', 'base config fail-on fail-on-unknown format only-new reveal source'],
  ['drift', 'account config fail-on format profile rate region reveal'],
  ['diff', 'account config format profile rate region reveal'],
  ['history', 'account config format limit profile rate region reveal'],
  ['changes', 'account config family format function profile rate region reveal since stack until'],
  ['status', 'account format function profile region stack'],
  ['doctor', 'account format function profile region stack'],
  ['mute', 'account for format function max-severity part profile reason region rule stack'],
  ['unmute', 'account format function max-severity part profile region rule stack'],
  ['rules', 'format'],
  ['member-role', 'config event-queues hub-account'],
])('the flags of %s', async (name, flags) => {
  const { out } = await scratch.command([name, '--help']);
  expect(
    out
      .match(/(?<=^ {2}--)[\w-]+/gm)
      .sort()
      .join(' '),
  ).toBe(flags);
});

test("the command's JSON", async () => {
  const cloud = await new Cloud().start();
  for (const container of [{}, { ...NOISE, memory: 512, command: [] }]) {
    cloud.scope().register('web', definition(container));
  }
  const json = async (...args) =>
    JSON.parse((await scratch.command([...args, '--format', 'json'], { endpoint: cloud.url })).out);
  const [report, diff, history, changes] = await Promise.all([
    json('scan'),
    json('diff', 'web:1', 'web:2'),
    json('history', 'web'),
    json('changes'),
  ]).finally(() => cloud.stop());
  expect(
    [
      diff,
      ...diff.changes,
      diff.ignored[0],
      report,
      report.comparisons[0],
      report.findings[0],
      history,
      history.entries[0],
      changes,
      changes.entries[0],
    ].map(keysOf),
  ).toEqual([
    'changes ignored schemaVersion verdict',
    'after before kind path',
    'hidden kind path',
    'cause path reason',
    'comparisons complete findings notes schemaVersion unjudged',
    'account at by changes family from ignored kind region resource to verdict',
    'account affected at by changes evidence family fix group key link region resource rule severity title',
    'account complete entries family notes region schemaVersion',
    'active at by changes kind revisions usedBy',
    'complete entries notes schemaVersion since until',
    'account at by changes family id kind region resource title',
  ]);
});

test("the watch's JSON, and a condition's key", async () => {
  const watch = new Timeline();
  const arn = watch.scope.putPipe('jobs', pipe('web', ZEROS));
  const [finding] = await watch.tick();
  const status = await watch.status();
  expect(finding.key).toBe(`111122223333/us-east-1/override-zero-memory/${arn}/app`);
  expect([watch.alerts[0], finding, status, status.scopes[0]].map(keysOf)).toEqual([
    'account at findings kind region schemaVersion severity',
    'account at evidence family fix group id key link part region resource rule severity status title',
    'complete mutes schemaVersion scopes summary',
    'account complete findings lastCompleteScan lastEvent lastScan notes openCount region undelivered',
  ]);
});

test('the payloads, and the JSON of doctor, mute and status', () =>
  withWatch({ allowMuting: true, organization: {} }, async (watch) => {
    watch.cloud.organization.add(HOME.account, 'production');
    watch.cloud.scope().register('web', definition());
    const [alert] = (await watch.tick()).alerts;
    await expect(watch.ask({ action: 7 })).rejects.toThrow(
      'scan, diff, history, changes, run, status, doctor, mute, unmute, test-alert',
    );
    const doctor = await watch.ask({ action: 'doctor' });
    const muted = await watch.ask({
      action: 'mute',
      resource: 'web',
      rule: 'revision-noop',
      for: '1d',
      reason: 'known',
    });
    const status = await watch.ask({ action: 'status' });
    const { subject, email, ...sent } = alert;
    expect(
      [sent, doctor, doctor.checks[0], muted, muted.mutes[0], status, status.mutes[0], status.organization].map(keysOf),
    ).toEqual([
      'account accountName at findings kind muteFunction region schemaVersion severity watch',
      'checks ok schemaVersion',
      'detail fix name ok',
      'mutes schemaVersion',
      'reason resource rule until',
      'complete mutes organization schemaVersion scopes summary',
      'matches reason resource rule source until',
      'listedAt',
    ]);
  }));
