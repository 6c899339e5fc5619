// A machine's entry in the listing says neither what it launches nor when it changed, so every machine costs a read.
import { readStateMachine } from '../../../core/kinds/state-machine/launcher';
import { hasStates } from '../../../core/kinds/state-machine/states-language';
import { nameInArn } from '../../../core/util/arn';
import { asObject, asText, tryParse } from '../../../core/util/json';
import { type ListRequest, PAGE_SIZE, readPage, readResource } from '../../client/answers';
import { ReadError } from '../../client/failures';
import type { LauncherSource } from './source';

const LISTING: ListRequest = {
  action: 'states:ListStateMachines',
  input: { maxResults: PAGE_SIZE },
  itemsKey: 'stateMachines',
  tokenKey: 'nextToken',
};

const DESCRIBE = 'states:DescribeStateMachine';

export const stateMachineSource: LauncherSource = {
  batchSize: 1,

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
