// What the printed member template makes when it is deployed over an existing stack.
import { HOME } from '../stand-in/scope';
import { useScratch } from '../support/checking';

const scratch = useScratch();
const MEMBER = '444455556666';
const QUEUES = 'arn:aws:sqs:us-east-1:111122223333:DriftWatch-Watch-1A2B3C4D';
const KEY = 'arn:aws:kms:us-east-1:444455556666:key/1234abcd';

/** The parameters of a stack that was made from the released template, with the defaults. */
const RELEASED = {
  HubAccountId: HOME.account,
  HubRolePattern: '/drift-watch/*',
  RoleName: 'DriftWatchReader',
  LauncherKeyArns: '',
  EventQueueArnPrefix: '',
};

let files = 0;
async function print(settings, ...flags) {
  const config = scratch.save(`settings-${files++}.json`, settings);
  return JSON.parse((await scratch.command(['member-role', '--config', config, ...flags])).out);
}

/** As `aws cloudformation deploy` does it: a parameter that the stack has keeps its value, whatever its default. */
function deploy({ Parameters, Conditions, Resources }, stackParameters, account = MEMBER) {
  const values = { 'AWS::AccountId': account, 'AWS::Partition': 'aws', Reader: 'Reader' };
  for (const [name, { Default }] of Object.entries(Parameters)) values[name] = stackParameters[name] ?? Default;
  const valueOf = (name) => {
    if (values[name] === undefined) throw new Error(`${name} has no value`);
    return values[name];
  };
  const resolve = (part) =>
    JSON.parse(JSON.stringify(part), (_, value) => {
      if (value?.Ref) return valueOf(value.Ref);
      if (value?.['Fn::Sub']) return value['Fn::Sub'].replace(/\$\{(.+?)\}/g, (_, name) => valueOf(name));
      if (value?.['Fn::Equals']) return value['Fn::Equals'][0] === value['Fn::Equals'][1];
      if (value?.['Fn::And']) return value['Fn::And'].every(Boolean);
      return value?.['Fn::Not'] ? !value['Fn::Not'][0] : value;
    });
  const made = Object.entries(Resources).filter(([, { Condition }]) => !Condition || resolve(Conditions[Condition]));
  return resolve(Object.fromEntries(made.map(([id, { Properties }]) => [id, Properties])));
}

const trustedBy = ({ AssumeRolePolicyDocument }) =>
  AssumeRolePolicyDocument.Statement[0].Condition.ArnLike['aws:PrincipalArn'];

test('new queues, keys, a role name and a hub all take effect', async () => {
  const settings = { launcherKeyArns: [KEY], memberRoleName: 'Watcher' };
  const made = deploy(await print(settings, '--hub-account', '999900001111', '--event-queues', QUEUES), RELEASED);
  expect(made.Reader.RoleName).toBe('Watcher');
  expect(trustedBy(made.Reader)).toBe('arn:aws:iam::999900001111:role/drift-watch/*');
  expect(made.DecryptLaunchers.PolicyDocument.Statement).toMatchObject([{ Resource: [KEY] }]);
  expect(made.ForwardFailedTasks.Targets).toMatchObject([{ Arn: `${QUEUES}-failures` }]);
});

test('keys that are no longer given are removed, and so is the forwarding once events are off', async () => {
  const made = deploy(await print({ events: false }), {
    ...RELEASED,
    LauncherKeyArns: KEY,
    EventQueueArnPrefix: QUEUES,
  });
  expect(Object.keys(made)).toEqual(['Reader']);
});

describe('a template that is printed without the queues', () => {
  test('keeps those that the stack has as a parameter', async () => {
    const made = deploy(await print({}), { ...RELEASED, EventQueueArnPrefix: QUEUES });
    expect(made).toEqual(deploy(await print({}, '--event-queues', QUEUES), RELEASED));
  });

  test('cannot be deployed over a stack that has them written in', async () => {
    const template = await print({}, '--hub-account', HOME.account);
    expect(() => deploy(template, {})).toThrow('EventQueueArnPrefix has no value');
  });

  test('forwards nothing if the parameter is empty', async () => {
    const template = await print({});
    expect(Object.keys(deploy(template, RELEASED))).toEqual(['Reader']);
    expect('').toMatch(new RegExp(`^${template.Parameters.EventQueueArnPrefix.AllowedPattern}$`));
  });
});

test("a second copy keeps the role's name, the hub and the trusted role that it was deployed with", async () => {
  const { Reader } = deploy(await print({}), { ...RELEASED, RoleName: 'Laptop', HubRolePattern: '/Developer' });
  expect(Reader.RoleName).toBe('Laptop');
  expect(trustedBy(Reader)).toBe(`arn:aws:iam::${HOME.account}:role/Developer`);
});

test.each([[[]], [['--hub-account', HOME.account]]])('the hub gets no second set of rules: %j', async (flags) => {
  const template = await print({}, '--event-queues', QUEUES, ...flags);
  expect(Object.keys(deploy(template, RELEASED, HOME.account))).toEqual(['Reader']);
  expect(Object.keys(deploy(template, RELEASED, MEMBER))).toContain('Forwarder');
});
