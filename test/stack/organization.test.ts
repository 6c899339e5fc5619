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

  test.each([
    [undefined, 'Retain'],
    ['destroy', 'Delete'],
  ])('may go with a rename, so their queues follow the removal policy %s', (removalPolicy, DeletionPolicy) => {
    const queues = Object.entries(
      templateOf({ slack: [{ secretArn }], removalPolicy }).findResources('AWS::SQS::Queue'),
    );
    const ofRoute = queues.filter(([id]) => id.includes('Slack')).map(([, queue]) => queue);
    expect(ofRoute).toMatchObject([{ DeletionPolicy }, { DeletionPolicy }]);
    // A queue that stays must not hold a name that a later deploy needs.
    expect(JSON.stringify(ofRoute)).not.toContain('QueueName');
  });

  test('stay when an only route is joined by another, and is named "0"', () => {
    const ids = idsOf([{ secretArn }], 'Slack0');
    expect(ids).toContainEqual(expect.stringContaining('AlertsQueue'));
    expect(idsOf([PAYMENTS, { name: '0', secretArn }], 'Slack0')).toEqual(ids);
  });
});

const [HUB, MEMBER] = ['111122223333', '444455556666'];
const routeFor = (account) => ({ name: account, secretArn, accounts: [account] });

test.each([
  ['warns', 'only routes by tag', { slack: [PAYMENTS] }],
  ['warns', 'only routes by family', { pagerDuty: [{ secretArn, families: ['a*'] }] }],
  ['warns', 'an account that has no route', { accounts: [HUB, MEMBER], slack: [routeFor(HUB)] }],
  ['warns', 'routes by account in an organisation', { organization: {}, accounts: [HUB], slack: [routeFor(HUB)] }],
  ['warns', 'routes by tag on a shared topic', { slack: [PAYMENTS], topicArn: `arn:aws:sns:us-east-1:${HUB}:all` }],
  ['warns', 'a route for all criticals', { slack: [PAYMENTS, { name: 'ops', secretArn, minSeverity: 'critical' }] }],
  ['passes', 'routes by tag, and email', { slack: [PAYMENTS], emails: ['ops@example.com'] }],
  [
    'passes',
    'a route for each account',
    { accounts: [HUB, MEMBER], slack: [routeFor(HUB)], teams: [routeFor(MEMBER)] },
  ],
  [
    'passes',
    'a route for the watched families',
    { families: { include: ['a*'] }, slack: [{ secretArn, families: ['a*'] }] },
  ],
  ['passes', 'a route for everything', { slack: [PAYMENTS, { name: 'ops', secretArn, minSeverity: 'warning' }] }],
])('synth %s with %s', (outcome, _, settings) => {
  const annotations = Annotations.fromStack(stackOf(settings));
  const warnings = annotations.findWarning('*', Match.stringLikeRegexp('No route takes everything'));
  expect(warnings).toHaveLength(outcome === 'warns' ? 1 : 0);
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

test("the organisation's id is looked up again when the settings change, and only then", () => {
  const lookupOf = (organization) => templateOf({ organization }).findResources('AWS::CloudFormation::CustomResource');
  const before = lookupOf({ units: ['ou-root-shop'] });
  expect(lookupOf({ units: ['ou-root-shop'] })).toEqual(before);
  expect(lookupOf({ units: ['ou-next-shop'] })).not.toEqual(before);
});
