// How long a fresh process takes to load each bundle, against the bare SDK clients. Those loaded on first use do not count.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { loopbackEnvironment, ROOT } from '../test/support/environment';
import { Scratch } from '../test/support/run';
import { held, printTable, race } from './report';

const CLIENTS = ['ECS', 'Pipes', 'EventBridge', 'Scheduler', 'SFN', 'STS', 'DynamoDB', 'SNS'];

export async function load(): Promise<void> {
  const scratch = new Scratch();
  const bare = join(scratch.path, 'bare.js');
  const contents = CLIENTS.map((name) => `export { ${name}Client } from '@aws-sdk/client-${name.toLowerCase()}';`).join(
    '',
  );
  buildSync({
    stdin: { contents, resolveDir: ROOT },
    outfile: bare,
    bundle: true,
    minify: true,
    platform: 'node',
    mainFields: ['module', 'main'],
  });

  const handlers = readdirSync(join(ROOT, 'dist/lambda')).map((name) => ({
    name,
    file: join(ROOT, 'dist/lambda', name, 'index.js'),
  }));
  const bundles = [{ name: 'baseline: the bare SDK clients', file: bare }, ...handlers];
  const times = await race(
    31,
    ...bundles.map(
      ({ file }) =>
        (): unknown =>
          execFileSync(process.execPath, [file], { env: loopbackEnvironment() }),
    ),
  );
  const rows = bundles.map(({ name }, index) => {
    const ratio = (times[index] ?? 0) / (times[0] ?? 0);
    return [name, `${times[index]?.toFixed(0) ?? ''} ms`, held(`${ratio.toFixed(2)} times`, ratio <= 1.4)];
  });
  scratch.remove();
  printTable('Load time', ['Bundle', 'Start and load', 'Against the baseline'], rows);
}
