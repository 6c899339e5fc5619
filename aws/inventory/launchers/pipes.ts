import { readPipe } from '../../../core/kinds/pipe/launcher';
import { aimsAtEcs } from '../../../core/launcher/target-arn';
import { asObject, asText } from '../../../core/util/json';
import { type ListRequest, PAGE_SIZE, readPage, readResource } from '../../client/answers';
import { type LauncherSource, pathOf, versionOf } from './source';

/** By botocore's endpoint data, version 1.43.11. */
const REGIONS_WITHOUT_PIPES = /^(ap-east-2|ap-southeast-[4-7]|ca-west-1|il-central-1|mx-central-1|us-gov-.*|eusc-.*)$/;

const LISTING: ListRequest = {
  action: 'pipes:ListPipes',
  input: { Limit: PAGE_SIZE },
  itemsKey: 'Pipes',
  tokenKey: 'NextToken',
};

export const pipeSource: LauncherSource = {
  batchSize: 1,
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
