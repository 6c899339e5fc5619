// Makes dist/: the construct and core as typed CommonJS, and one bundle each for the handlers and the command.
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { type BuildOptions, buildSync } from 'esbuild';
import { thirdPartyNotices } from './notices';

// The SDK's ES modules can be tree-shaken, which halves a bundle and its load time.
const BUNDLE = {
  bundle: true,
  platform: 'node',
  format: 'cjs',
  mainFields: ['module', 'main'],
  target: 'node20',
  metafile: true,
  logLevel: 'warning',
} satisfies BuildOptions;

rmSync('dist', { recursive: true, force: true });
execFileSync(process.execPath, [require.resolve('typescript/bin/tsc'), '-p', 'tsconfig.build.json'], {
  stdio: 'inherit',
});

const handlers = readdirSync('lambda/handlers').map((file) => ({
  in: `lambda/handlers/${file}`,
  out: `lambda/${basename(file, '.ts')}/index`,
}));
const alias = { '@aws-sdk/credential-provider-node': './lambda/runtime/default-credentials.ts' };
const shipped = [
  { entryPoints: handlers, alias },
  { entryPoints: [{ in: 'bin/drift-watch.ts', out: 'bin/drift-watch' }] },
].map((options) => buildSync({ ...BUNDLE, ...options, outdir: 'dist', minify: true, legalComments: 'none' }));
chmodSync('dist/bin/drift-watch.js', 0o755);
writeFileSync(
  'dist/THIRD-PARTY-NOTICES.txt',
  thirdPartyNotices(shipped.flatMap(({ metafile }) => Object.keys(metafile.inputs))),
);

buildSync({ ...BUNDLE, entryPoints: ['bin/app.ts'], outdir: 'dist/bin', packages: 'external' });
