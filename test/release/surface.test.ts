// What a deploy must never replace or rename. A resource with a new logical id loses its data, or its subscribers.
import { App } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { DriftWatchStack } from '../../dist/lib';
import { useScratch } from '../support/checking';

const scratch = useScratch();
const secretArn = 'arn:aws:secretsmanager:us-east-1:111122223333:secret:slack-AbCdEf';
let apps = 0;

const templateOf = (settings) =>
  Template.fromStack(new DriftWatchStack(new App({ outdir: `${scratch.path}/${apps++}` }), 'DriftWatch', { settings }));
const idsOf = (template, type) => Object.keys(template.findResources(`AWS::${type}`)).sort();

test('the logical ids of the table, the topics and the named queues, and the outputs', () => {
  const template = templateOf({});
  expect(idsOf(template, 'DynamoDB::Table')).toEqual(['WatchState874A6079']);
  expect(idsOf(template, 'SNS::Topic')).toEqual(['WatchAlarmTopicEC87B9AF', 'WatchAlertTopic46B75036']);
  expect(idsOf(template, 'SQS::Queue')).toEqual([
    'WatchEventsChanges37CE9D05',
    'WatchEventsFailures22F4EF73',
    'WatchScansDeadLettersA1A3D3BD',
    'WatchScansQueueD449A231',
  ]);
  template.hasResourceProperties('AWS::DynamoDB::Table', {
    TimeToLiveSpecification: { AttributeName: 'expiresAt', Enabled: true },
  });
  expect(Object.keys(template.findOutputs('*'))).toEqual(
    expect.arrayContaining([
      'AlarmTopicArn',
      'AlertTopicArn',
      'EventQueueArnPrefix',
      'OnDemandFunctionName',
      'StatusCommand',
      'TestAlertCommand',
    ]),
  );
});

test.each([
  [undefined, ['WatchSlack0AlertsDeadLetters42352A15', 'WatchSlack0AlertsQueue00778666']],
  ['1', ['WatchSlack1AlertsDeadLettersEF18D065', 'WatchSlack1AlertsQueue7B5F1831']],
  ['ops', ['WatchSlackopsAlertsDeadLettersC59D47E7', 'WatchSlackopsAlertsQueue94A6F9CD']],
])('the logical ids of the queues of a Slack route with the name %s', (name, ids) => {
  const queues = idsOf(templateOf({ slack: [{ name, secretArn }] }), 'SQS::Queue');
  expect(queues.filter((id) => id.includes('Slack'))).toEqual(ids);
});
