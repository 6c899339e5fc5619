import { readdirSync, readFileSync } from 'node:fs';
import { groupBy, unique } from '../core/util/collections';

function licenceOf(folder: string): string {
  const files = readdirSync(folder).filter((name) => /^(licen[cs]e|notice)/i.test(name));
  if (files.length > 0) return files.map((name) => readFileSync(`${folder}/${name}`, 'utf8').trim()).join('\n\n');
  const { license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8')) as { license: string };
  return `Licensed under ${license}.`;
}

/** The licences of the packages that the bundles were made from, each text once. */
export function thirdPartyNotices(inputs: readonly string[]): string {
  const folders = unique(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? [])).sort();
  const sections = [...groupBy(folders, licenceOf)].map(
    ([licence, holders]) =>
      `${unique(holders.map((folder) => folder.replace(/^.*node_modules\//, ''))).join(', ')}\n\n${licence}\n`,
  );
  return ['The bundles in this folder contain the following software.\n', ...sections].join(`\n${'-'.repeat(80)}\n`);
}
