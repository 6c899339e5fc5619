import { compileFunction } from 'node:vm';
import { App } from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import { transformSync } from 'esbuild';
import { parseSettings } from '../../core/settings/settings';
import { DriftWatchStack } from '../../dist/lib';
import { makeAlert } from '../../lambda/notify/alert/pack';
import { senderOf } from '../../lambda/notify/channels';
import { partFor } from '../../lambda/notify/route';
import { snippets } from '../release/manual';
import { HOME } from '../stand-in/scope';
import { useScratch } from '../support/checking';
import { changed, distinctCriticals } from '../support/findings';

const scratch = useScratch();
const secretArn = 'arn:aws:secretsmanager:us-east-1:111122223333:secret:route-AbCdEf';
let apps = 0;
const stackOf = (settings) =>
  new DriftWatchStack(new App({ outdir: `${scratch.path}/${apps++}` }), 'DriftWatch', { settings });
const alertOf = (findings) => makeAlert('findings', HOME, findings, 0);

test("each route has an alarm, and only PagerDuty's may use the table, writing nothing but its own incidents", () => {
  const settings = { slack: [{ secretArn }], teams: [{ secretArn }], pagerDuty: [{ name: 'on-call', secretArn }] };
  const template = Template.fromStack(stackOf(settings));
  for (const label of ['Slack route 0', 'Teams route 0', 'PagerDuty route on-call']) {
    template.hasResourceProperties('AWS::CloudWatch::Alarm', { AlarmDescription: Match.stringLikeRegexp(label) });
  }
  const policies = Object.entries(template.findResources('AWS::IAM::Policy'));
  function tableStatements(route) {
    const [, { Properties }] = policies.find(([id]) => id.startsWith(`Watch${route}`));
    return Properties.PolicyDocument.Statement.filter(({ Action }) => String(Action).includes('dynamodb:'));
  }
  expect(tableStatements('Slack0')).toEqual([]);
  expect(tableStatements('Teams0')).toEqual([]);
  expect(tableStatements('PagerDuty')).toMatchObject([
    { Action: ['dynamodb:GetItem', 'dynamodb:Query'] },
    {
      Action: 'dynamodb:PutItem',
      Condition: { 'ForAllValues:StringLike': { 'dynamodb:LeadingKeys': ['incidents#pagerDuty/on-call'] } },
    },
  ]);
  template.hasResourceProperties('AWS::Events::Rule', {
    ScheduleExpression: 'rate(5 minutes)',
    Targets: [{ Arn: { 'Fn::GetAtt': [Match.stringLikeRegexp('PagerDuty'), 'Arn'] } }],
  });
});

test.each([
  [
    'pagerDuty',
    'url',
    ['https://events.eu.pagerduty.com', 'https://events.pagerduty.com/', 'http://127.0.0.1:8080'],
    [
      'http://events.pagerduty.com',
      'events.pagerduty.com',
      'https://events.pagerduty.com/v2/enqueue',
      'http://127.0.0.1.example.com',
      'https://a:b@example.com',
    ],
  ],
  [
    'slack',
    'mention',
    ['<!subteam^S0123456789>', '<!here>', '<@U012> <@W345>'],
    ['@on-call', '', '<!here> look', '<!here> ', '<https://example.com|x>'],
  ],
])("a %s route's %s is checked", (channel, key, valid, invalid) => {
  const parse = (value) => () => parseSettings({ [channel]: [{ secretArn, [key]: value }] });
  for (const value of valid) expect(parse(value)).not.toThrow();
  for (const value of invalid) expect(parse(value)).toThrow(`${key} must be`);
});

test('Slack mentions once for a critical that fires, and for nothing else', () => {
  const mention = '<!subteam^S0123456789>';
  function mentions(findings) {
    const messages = senderOf('slack').render(alertOf(findings), 0, { mention });
    return messages.filter(({ blocks }) => JSON.stringify(blocks).includes(mention)).length;
  }
  expect(mentions(distinctCriticals(40))).toBe(1);
  expect(mentions([changed('web')])).toBe(0);
  expect(mentions([changed('web'), { ...distinctCriticals(1)[0], status: 'resolved' }])).toBe(0);
});

test('a finding about several families goes to the routes of any of them', () => {
  const alert = alertOf([{ ...changed('web'), family: undefined, families: ['mail', 'reports'] }]);
  expect(partFor(alert, { families: ['rep*'] })).toBeDefined();
  expect(partFor(alert, { families: ['web'] })).toBeUndefined();
});

test('PagerDuty alone does not take everything', () => {
  const annotations = Annotations.fromStack(stackOf({ pagerDuty: [{ secretArn }] }));
  annotations.hasWarning('*', Match.stringLikeRegexp('No route takes everything'));
});

test("the manual's snippet subscribes PagerDuty to the alarms, and keeps its URL out of the template", () => {
  const snippet = snippets('ts').find((code) => code.includes('pagerduty-alarms'));
  const { code } = transformSync(snippet, { loader: 'ts', format: 'cjs' });
  const load = (name) => jest.requireActual(name === 'ecs-drift-watch' ? '../../dist/lib' : name);
  const template = Template.fromStack(compileFunction(`${code}; return stack;`, ['require'])(load));
  const alarmTopic = { Ref: Match.stringLikeRegexp('AlarmTopic') };
  template.hasResourceProperties('AWS::SNS::Subscription', {
    TopicArn: alarmTopic,
    Protocol: 'https',
    Endpoint: Match.stringLikeRegexp('resolve:secretsmanager:drift-watch/pagerduty-alarms'),
    RawMessageDelivery: Match.absent(),
  });
  template.allResourcesProperties('AWS::CloudWatch::Alarm', { AlarmActions: [alarmTopic], OKActions: [alarmTopic] });
});
