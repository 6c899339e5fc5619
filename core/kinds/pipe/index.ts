// EventBridge Pipes: how they are addressed, read and heard of.
import { aimsAtEcs } from '../../launcher/descriptor';
import { type ListRequest, PAGE_SIZE, readPage, readResource } from '../../reads/reader';
import { asObject, asText } from '../../util/json';
import { callRule, EVENTBRIDGE_NAME, matching, REQUEST, RESPONSE, withoutArn } from '../shared/event-rule';
import {
  type Addressing,
  addressOf,
  createsOrUpdates,
  type Kind,
  type LauncherEvent,
  type LauncherSource,
  oneListing,
  pathOf,
  type TaskMark,
  type TaskOrigin,
  versionOf,
} from '../shared/kind';
import { pipeDescriptor, readPipe } from './launcher';

const ACTIONS = ['pipes:DescribePipe', 'pipes:ListPipes'] as const;
type Action = (typeof ACTIONS)[number];

const addressing: Addressing = {
  service: 'pipes',
  prefix: 'pipe/',
  pathFrom: (nameIn) => [nameIn('name')],
  arnAttributes: ['arn', 'target'],
  isWhole: () => true,
  consolePages: [[/^pipe\/([\w.-]+)$/, 'events/home?region={region}#/pipes/$1']],
};

/** By botocore's endpoint data, version 1.43.11. */
const REGIONS_WITHOUT_PIPES = /^(ap-east-2|ap-southeast-[4-7]|ca-west-1|il-central-1|mx-central-1|us-gov-.*|eusc-.*)$/;

const LISTING: ListRequest<Action> = {
  action: 'pipes:ListPipes',
  input: { Limit: PAGE_SIZE },
  itemsKey: 'Pipes',
  tokenKey: 'NextToken',
};

const source: LauncherSource<Action> = {
  batchSize: 1,
  listParents: oneListing,
  isMissingFrom: (region) => REGIONS_WITHOUT_PIPES.test(region),

  async list(aws, _, token) {
    const page = await readPage(aws, LISTING, token);
    const pipes = page.items.map(asObject).filter(({ Target }) => aimsAtEcs(asText(Target) ?? ''));
    const items = pipes.map(({ Arn, LastModifiedTime, DesiredState, CurrentState }) => ({
      address: asText(Arn) ?? '',
      // EventBridge stops a failing Pipe without modifying it.
      version: versionOf(LastModifiedTime, { DesiredState, CurrentState }, aws.clock.now()),
    }));
    return { items, token: page.token };
  },

  async read(aws, [resource]) {
    const address = resource?.address ?? '';
    const name = pathOf(address).join('/');
    const pipe = await readResource(aws, 'pipes:DescribePipe', { Name: name }, 'Arn');
    const launcher = pipe && readPipe(pipe, { name, resource: address, scope: aws.scope });
    return launcher ? [{ address, launcher }] : [];
  },
};

const apiCalls: LauncherEvent = {
  rule: callRule({
    name: 'Pipes',
    description: 'a Pipe was changed',
    service: 'pipes',
    calls: ['CreatePipe', 'UpdatePipe', 'DeletePipe', 'StartPipe', 'StopPipe'],
    paths: { arn: `${RESPONSE}.Arn`, name: `${REQUEST}.Name` },
  }),
  mayBeNew: createsOrUpdates,
  addressIn(scope, fields) {
    const name = fields.name ?? withoutArn(fields.arn, scope, 'pipes', 'pipe/');
    return addressOf(addressing, scope, [matching(name, EVENTBRIDGE_NAME)]);
  },
};

/** AWS does not document what a Pipe writes into `startedBy`, so a Pipe's usual fault counts as its mark too. */
function markIn({ startedBy, overrides }: TaskOrigin): TaskMark | undefined {
  const isZeroed = overrides.containers.some(({ memory }) => memory === 0);
  return /eventbridge.?pipes/i.test(startedBy) || isZeroed ? {} : undefined;
}

export const pipeKind: Kind<Action> = {
  plural: 'Pipes',
  descriptor: pipeDescriptor,
  actions: ACTIONS,
  // The guide to Pipes spells it in both ways, and does not say that `kms:ViaService` is set.
  encryptionContextKeys: ['aws:pipe:arn', 'aws:pipes:arn'],
  address: addressing,
  source,
  events: [apiCalls],
  tasks: { markIn, isGuess: true },
};
