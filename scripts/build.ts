// Makes dist/: the construct and core as typed CommonJS, and a bundle for each handler and for the command.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { type BuildOptions, buildSync, transformSync } from 'esbuild';
import { pageScript } from '../cli/format/html/script';
import { groupBy, unique } from '../core/util/collections';

function licenceOf(folder: string): string {
  const files = readdirSync(folder).filter((name) => /^(licen[cs]e|notice)/i.test(name));
  if (files.length > 0) return files.map((name) => readFileSync(`${folder}/${name}`, 'utf8').trim()).join('\n\n');
  const { license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8')) as { license: string };
  return `Licensed under ${license}.`;
}

/** The licences of the packages that the bundles were made from, each text once. */
function thirdPartyNotices(inputs: readonly string[]): string {
  const folders = unique(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? [])).sort();
  const sections = [...groupBy(folders, licenceOf)].map(
    ([licence, holders]) =>
      `${unique(holders.map((folder) => folder.replace(/^.*node_modules\//, ''))).join(', ')}\n\n${licence}\n`,
  );
  return ['The bundles in this folder contain the following software.\n', ...sections].join(`\n${'-'.repeat(80)}\n`);
}

const NODE = { platform: 'node', target: 'node20', logLevel: 'warning' } as const;
const COMMONJS = { ...NODE, format: 'cjs', supported: { 'dynamic-import': false } } as const;
const SMALL = { minify: true, legalComments: 'none' } as const;

/**
 * Gives the paths of its inputs. What it loads with import() becomes a file of its own, since even parsing that would slow
 * every start. esbuild splits only ES modules, which start a tenth slower, so each file is then turned into CommonJS.
 */
function bundle(options: BuildOptions): string[] {
  // The SDK's ES modules can be tree-shaken, which halves a bundle and its load time.
  const split: BuildOptions = { bundle: true, mainFields: ['module', 'main'], format: 'esm', splitting: true };
  const { metafile } = buildSync({ ...NODE, ...SMALL, ...split, ...options, metafile: true });
  for (const path of Object.keys(metafile.outputs)) {
    writeFileSync(path, transformSync(readFileSync(path), { ...COMMONJS, ...SMALL }).code);
  }
  return Object.keys(metafile.inputs);
}

function bundleHandler(file: string): string[] {
  return bundle({
    entryPoints: [{ in: `lambda/handlers/${file}`, out: 'index' }],
    outdir: `dist/lambda/${basename(file, '.ts')}`,
    // The SDK's whole credential chain would add 120 to 150 KB to each function.
    alias: { '@aws-sdk/credential-provider-node': './lambda/runtime/default-credentials.ts' },
  });
}

// The HCL parser's WASM files lie beside the command, which reads them only for Terraform source.
const WASM_FILES = [
  'web-tree-sitter/web-tree-sitter.wasm',
  '@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm',
];

function bundleCommand(): string[] {
  const inputs = bundle({
    entryPoints: ['bin/drift-watch.ts'],
    outdir: 'dist/bin',
    alias: {
      // Its ES module needs import.meta, which CommonJS lacks.
      'web-tree-sitter': require.resolve('web-tree-sitter'),
    },
    define: { BUILT_PAGE_SCRIPT: JSON.stringify(pageScript()) },
  });
  for (const file of WASM_FILES) copyFileSync(require.resolve(file), `dist/bin/${basename(file)}`);
  chmodSync('dist/bin/drift-watch.js', 0o755);
  return [...inputs, ...WASM_FILES.map((file) => `node_modules/${file}`)];
}

rmSync('dist', { recursive: true, force: true });
// The pages' script has the browser's types, so plain `tsc` leaves it out. It is checked here.
for (const project of ['tsconfig.build.json', 'cli/format/html/browser']) {
  execFileSync(process.execPath, [require.resolve('typescript/bin/tsc'), '-p', project], { stdio: 'inherit' });
}

const shipped = [...readdirSync('lambda/handlers').flatMap(bundleHandler), ...bundleCommand()];
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', thirdPartyNotices(shipped));

buildSync({ ...COMMONJS, bundle: true, entryPoints: ['bin/app.ts'], outdir: 'dist/bin', packages: 'external' });
