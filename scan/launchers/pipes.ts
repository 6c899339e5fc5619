import { DescribePipeCommand, paginateListPipes, type PipesClient } from '@aws-sdk/client-pipes';
import type { Scope } from '../../core/util/arn';
import { aimsAtEcs, readPipe } from '../../core/launcher/read';
import type { LauncherSource } from '../account';
import { unlessGone } from '../aws/errors';
import { plain } from '../aws/plain';
import { collect } from '../concurrently';

export const pipeSource =
  (client: PipesClient, scope: Scope): LauncherSource =>
  async () => {
    const pipes = await collect(paginateListPipes({ client, pageSize: 100 }, {}), (page) => page.Pipes);
    return pipes
      .filter(({ Target = '' }) => aimsAtEcs(Target))
      .map(({ Name = '', Arn = '' }) => ({
        resources: [Arn],
        async read() {
          const pipe = await unlessGone(client.send(new DescribePipeCommand({ Name })));
          const launcher = pipe && readPipe(plain(pipe), { name: Name, resource: Arn, scope });
          return launcher ? [launcher] : [];
        },
      }));
  };
