// The construct's parts for an organisation: listing accounts, named routes, tags and mutes.
import { App } from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import { AwsSolutionsChecks } from 'cdk-nag';
import { DriftWatchStack } from '../../dist/lib';
import { times } from '../support/builders';
import { useScratch } from '../support/checking';

const scratch = useScratch();
let apps = 0;
const stackOf = (settings) =>
  new DriftWatchStack(new App({ outdir: `${scratch.path}/${apps++}` }), 'DriftWatch', { settings });
const templateOf = (settings) => Template.fromStack(stackOf(settings));

const secretArn = 'arn:aws:secretsmanager:us-east-1:111122223333:secret:slack-AbCdEf';
const roleArn = 'arn:aws:iam::999900001111:role/Lister';
const PAYMENTS = { name: 'payments', secretArn, tags: { team: ['payments'] } };

function statementsOf(template, name, action) {
  const [, policy] = Object.entries(template.findResources('AWS::IAM::Policy')).find(([id]) =>
    id.startsWith(`Watch${name}Role`),
  );
  return policy.Properties.PolicyDocument.Statement.filter(({ Action }) =>
    [Action].flat().some((one) => one.startsWith(action)),
  );
}

const partitionsOf = (template, name) =>
  statementsOf(template, name, 'dynamodb:PutItem').flatMap(
    ({ Condition }) => Condition['ForAllValues:StringLike']['dynamodb:LeadingKeys'],
  );

test.each([
  [{}, 'organizations:ListAccounts'],
  [
    { units: ['ou-root-shop'] },
    ['organizations:ListAccountsForParent', 'organizations:ListOrganizationalUnitsForParent'],
  ],
])('for the organisation %j, only dispatch and doctor may list, and only as they need to', (organization, Action) => {
  const template = templateOf({ organization });
  expect(['Dispatch', 'OnDemand', 'Scan'].map((name) => statementsOf(template, name, 'organizations:'))).toMatchObject([
    [{ Action }],
    [{ Action }],
    [],
  ]);
  expect(partitionsOf(template, 'Dispatch').sort()).toEqual(['accounts', 'hints#*']);
  expect(JSON.stringify(statementsOf(template, 'Scan', 'sts:'))).toContain(':iam::*:role/DriftWatchReader');
  template.hasResourceProperties('AWS::Lambda::EventSourceMapping', { ScalingConfig: { MaximumConcurrency: 200 } });
  expect(JSON.stringify(template.findResources('AWS::SQS::QueuePolicy'))).toContain('aws:PrincipalOrgID');
});

test('with a role to list through, dispatch may assume that one and no member role', () => {
  const template = templateOf({ organization: { roleArn } });
  expect(statementsOf(template, 'Dispatch', 'sts:')).toMatchObject([{ Resource: roleArn }]);
  expect(statementsOf(template, 'Dispatch', 'organizations:')).toEqual([]);
  expect(Object.keys(template.findResources('AWS::IAM::Role', { Properties: { Path: '/drift-watch/' } }))).toHaveLength(
    3,
  );
});

test('the on-demand function may write mutes only, and only with allowMuting', () => {
  expect(partitionsOf(templateOf({ allowMuting: true }), 'OnDemand')).toEqual(['mutes']);
  expect(partitionsOf(templateOf({}), 'OnDemand')).toEqual([]);
});

test('tags may be read only when a route names some', () => {
  const mayReadTags = (slack) => statementsOf(templateOf({ slack }), 'Scan', 'ecs:ListTagsForResource').length;
  expect([mayReadTags([PAYMENTS]), mayReadTags([{ secretArn }])]).toEqual([1, 0]);
});

describe('the logical ids of Slack routes', () => {
  function idsOf(slack, prefix) {
    const { Resources } = templateOf({ slack }).toJSON();
    return Object.keys(Resources)
      .filter((id) => id.includes(prefix))
      .sort();
  }

  test('stay with a name when another route is removed', () => {
    const ids = idsOf([{ name: 'search', secretArn }, PAYMENTS], 'Slackpayments');
    expect(ids).toEqual(
      expect.arrayContaining([expect.stringContaining('AlertsQueue'), expect.stringContaining('Monitoring')]),
    );
    expect(idsOf([PAYMENTS], 'Slackpayments')).toEqual(ids);
  });

  test('stay when an only route is joined by another, and is named "0"', () => {
    const ids = idsOf([{ secretArn }], 'Slack0');
    expect(ids).toContainEqual(expect.stringContaining('AlertsQueue'));
    expect(idsOf([PAYMENTS, { name: '0', secretArn }], 'Slack0')).toEqual(ids);
  });
});

test.each([
  ['only routes by tag', { slack: [PAYMENTS], emails: ['ops@example.com'] }, 1],
  ['a route that takes criticals only', { slack: [PAYMENTS, { name: 'ops', secretArn, minSeverity: 'critical' }] }, 1],
  ['routes by family, and no email', { slack: [{ secretArn, families: ['a*'] }] }, 1],
  ['routes by family, and email', { slack: [{ secretArn, families: ['a*'] }], emails: ['ops@example.com'] }, 0],
  ['a route that takes everything', { slack: [PAYMENTS, { name: 'ops', secretArn, minSeverity: 'warning' }] }, 0],
])('with %s, synth warns %#', (_, settings, count) => {
  const warnings = Annotations.fromStack(stackOf(settings)).findWarning(
    '*',
    Match.stringLikeRegexp('No route takes everything'),
  );
  expect(warnings).toHaveLength(count);
});

test.each([
  [{ slack: [PAYMENTS, PAYMENTS] }, 'two entries with the same name'],
  [{ slack: [PAYMENTS, { secretArn }] }, 'slack has several routes, so each needs a "name"'],
  [{ slack: [{ secretArn, name: '-a' }] }, 'starts with a letter'],
  [{ slack: [{ secretArn, tags: { team: 'payments' } }] }, 'slack[0].tags.team must be a list'],
  [{ slack: [{ secretArn, tags: {} }] }, 'must name a tag'],
  [{ organization: { units: ['Production'] } }, 'the id of a unit'],
  [{ organization: true }, 'organization must be an object'],
  [{ accountNames: { production: '111122223333' } }, 'account ids of 12 digits'],
  [{ excludeScopes: [{}] }, 'needs an account or a region'],
  [{ regions: ['eu-west-1'], excludeScopes: [{ region: 'eu-west-1' }] }, 'every account and region is excluded'],
])('%j is refused', (settings, reason) => {
  expect(() => stackOf(settings)).toThrow(reason);
});

test.each([[{}], [{ units: ['ou-root-shop'] }], [{ roleArn }]])(
  'with the organisation %j it is clean under cdk-nag',
  (organization) => {
    const app = stackOf({ organization, allowMuting: true, slack: [{ name: 'ops', secretArn }, PAYMENTS] }).node.root;
    expect(new AwsSolutionsChecks(app).validateScope(app).violations).toEqual([]);
  },
);

test("the names of the dead-letter queues fit the on-demand function's environment, however many routes there are", () => {
  const template = templateOf({ slack: times(35, (index) => ({ name: `team-${index}`, secretArn })) });
  const [onDemand] = Object.values(
    template.findResources('AWS::Lambda::Function', { Properties: { Description: Match.stringLikeRegexp('doctor') } }),
  );
  const [, names] = onDemand.Properties.Environment.Variables.DEAD_LETTER_QUEUE_NAMES['Fn::Join'];
  expect(names.length * 81).toBeLessThan(2600);
});
