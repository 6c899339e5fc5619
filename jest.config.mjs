// Two projects. `unit` needs no build and no moto, and takes under a minute. `integration` is every other test.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const TESTS = join(import.meta.dirname, 'test');

const UNIT_FOLDERS = ['core', 'files', 'scan', 'watch'];
/** A file in those folders that runs the built command or moto is an integration test. */
const NEEDS_BUILD_OR_MOTO = /\.command\(|startMoto\(/;
/** So are these, which take five seconds or more each. */
const SLOW = [
  'core/laws',
  'core/secrets',
  'files/cloudformation',
  'files/state-machines',
  'scan/scan',
  'watch/backlog',
  'watch/bursts',
  'watch/delivery',
  'watch/floods',
  'watch/index',
  'watch/lag',
  'watch/launcher-changes',
  'watch/reads',
  'watch/slack',
];

function isUnitTest(name) {
  const [folder] = name.split('/');
  if (!UNIT_FOLDERS.includes(folder) || SLOW.includes(name)) return false;
  return !NEEDS_BUILD_OR_MOTO.test(readFileSync(join(TESTS, `${name}.test.ts`), 'utf8'));
}

const testNames = readdirSync(TESTS, { recursive: true })
  .filter((path) => path.endsWith('.test.ts'))
  .map((path) => path.replaceAll('\\', '/').replace(/\.test\.ts$/, ''));
const unitNames = testNames.filter(isUnitTest);
const integrationNames = testNames.filter((name) => !unitNames.includes(name));

const project = (displayName, names) => ({
  displayName,
  roots: ['<rootDir>/test'],
  testMatch: names.map((name) => `<rootDir>/test/${name}.test.ts`),
  transform: { '\\.[jt]s$': ['@swc/jest', { jsc: { target: 'es2022' } }] },
  // Two packages are ES modules, and parts of the SDK use import(). Jest cannot load either untransformed.
  transformIgnorePatterns: [
    '/dist/(?!.*node_modules)',
    '/node_modules/(?!p-map/|@exodus/bytes/|@smithy/node-http-handler/|@aws-sdk/credential-provider-node/)',
  ],
  // An import() names the file that the build makes.
  moduleNameMapper: { '^(\\..*/(?:sdk|source)/\\w+)\\.js$': '$1' },
  setupFiles: ['<rootDir>/test/support/setup.ts'],
});

export default {
  projects: [project('unit', unitNames), project('integration', integrationNames)],
  testTimeout: 120_000,
  maxWorkers: 2,
};
