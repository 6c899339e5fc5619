// The text of the pages' script, whose source is in browser/.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as Esbuild from 'esbuild';

/** The build defines it, so that the command needs no compiler. */
declare const BUILT_PAGE_SCRIPT: string | undefined;

let script = typeof BUILT_PAGE_SCRIPT === 'string' ? BUILT_PAGE_SCRIPT : undefined;

function compile(): string {
  // An import would put esbuild into the command's bundle.
  const { buildSync } = createRequire(__filename)('esbuild') as typeof Esbuild;
  const entryPoints = [join(__dirname, 'browser/main.ts')];
  const { outputFiles } = buildSync({ entryPoints, bundle: true, minify: true, target: 'es2022', write: false });
  return outputFiles.map(({ text }) => text).join('');
}

export const pageScript = (): string => (script ??= compile());
