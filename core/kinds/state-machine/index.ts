// Step Functions state machines: how they are addressed, read and heard of.
// A machine's entry in the listing says neither what it launches nor when it changed, so every machine costs a read.
import { ReadError } from '../../reads/failure';
import { type ListRequest, PAGE_SIZE, readPage, readResource } from '../../reads/reader';
import { arnIn, nameInArn } from '../../util/arn';
import { asObject, asText, tryParse } from '../../util/json';
import { callRule, matching, REQUEST, RESPONSE } from '../shared/event-rule';
import {
  type Addressing,
  addressOf,
  createsOrUpdates,
  type Kind,
  type LauncherEvent,
  type LauncherSource,
  oneListing,
} from '../shared/kind';
import { readStateMachine, stateMachineDescriptor } from './launcher';
import { hasStates } from './states-language';

const ACTIONS = ['states:DescribeStateMachine', 'states:ListStateMachines'] as const;
type Action = (typeof ACTIONS)[number];

const MACHINE_NAME = /^[\p{L}\p{N}_.+=@!'()-]{1,80}$/u;

const addressing: Addressing = {
  service: 'states',
  prefix: 'stateMachine:',
  pathFrom: (nameIn) => [nameIn('stateMachineName') ?? nameIn('name')],
  arnAttributes: ['arn', 'id'],
  isWhole: () => true,
  consolePages: [[/^stateMachine:[\w.-]+$/, 'states/home?region={region}#/statemachines/view/{arn}']],
};

const LISTING: ListRequest<Action> = {
  action: 'states:ListStateMachines',
  input: { maxResults: PAGE_SIZE },
  itemsKey: 'stateMachines',
  tokenKey: 'nextToken',
};

const DESCRIBE = 'states:DescribeStateMachine';

const source: LauncherSource<Action> = {
  batchSize: 1,
  isMissingFrom: () => false,
  listParents: oneListing,

  async list(aws, _, token) {
    const page = await readPage(aws, LISTING, token);
    const items = page.items.map((listed) => ({ address: asText(asObject(listed).stateMachineArn) ?? '' }));
    return { items, token: page.token };
  },

  async read(aws, [resource]) {
    const { scope } = aws;
    const address = resource?.address ?? '';
    const machine = await readResource(aws, DESCRIBE, { stateMachineArn: address }, 'definition');
    if (!machine) return [];
    const definition = tryParse(asText(machine.definition) ?? '');
    if (!hasStates(definition)) {
      throw new ReadError({ action: DESCRIBE, cause: 'failed', code: 'UnreadableDefinition' });
    }
    const name = nameInArn(address);
    const launchers = readStateMachine(machine, definition, { name, resource: address, scope });
    return launchers.map((launcher) => ({ address, launcher }));
  },
};

const apiCalls: LauncherEvent = {
  rule: callRule({
    name: 'StateMachines',
    description: 'a state machine was changed',
    service: 'states',
    calls: ['CreateStateMachine', 'UpdateStateMachine', 'DeleteStateMachine'],
    paths: { arn: `${RESPONSE}.stateMachineArn`, machine: `${REQUEST}.stateMachineArn`, name: `${REQUEST}.name` },
  }),
  mayBeNew: createsOrUpdates,
  addressIn(scope, fields) {
    const arn = fields.machine ?? fields.arn;
    const start = arnIn(scope, 'states', 'stateMachine:');
    if (arn && !arn.startsWith(start)) return undefined;
    // A version or an alias may follow the name.
    const nameFromArn = arn?.slice(start.length).split(':')[0];
    return addressOf(addressing, scope, [matching(nameFromArn ?? fields.name, MACHINE_NAME)]);
  },
};

export const stateMachineKind: Kind<Action> = {
  plural: 'state machines',
  descriptor: stateMachineDescriptor,
  actions: ACTIONS,
  encryptionContextKeys: ['aws:states:stateMachineArn'],
  address: addressing,
  source,
  events: [apiCalls],
  tasks: { markIn: ({ startedBy }) => (startedBy === 'AWS Step Functions' ? {} : undefined), isGuess: false },
};
