// The usual names of the variables and labels that say which build is running. The manual lists them.
import { lazy } from '../../util/collections';
import { globs, type Matcher } from '../../util/glob';

export const STAMP_NAMES = {
  commit: [
    'COMMIT',
    'COMMIT_{SHA,SHA1,HASH,ID,SHORT,SHORT_SHA,SHA_SHORT,TAG,TIMESTAMP}',
    '{GIT,VCS,SOURCE,BUILD}_{COMMIT,COMMIT_SHA,COMMIT_HASH,COMMIT_ID,COMMIT_SHORT,SHA,SHORT_SHA,SHA_SHORT,HASH,REV,REVISION,REF,TAG}',
    '{SHA,SHA1,SHORT_SHA,REVISION,SOURCE_VERSION,RESOLVED_SOURCE_VERSION}',
  ],
  build: [
    'BUILD',
    '{BUILD,PIPELINE,RUN}_{NUMBER,NUM,NO,ID,URL}',
    'BUILD_VERSION',
    'CI_JOB_{ID,URL}',
    'IMAGE_{TAG,VERSION,DIGEST,SHA}',
  ],
  release: ['RELEASE', '{RELEASE,DEPLOY,DEPLOYMENT}_{ID,NUMBER,VERSION,TAG,SHA}', 'RELEASE_NAME'],
  version: ['VERSION', 'CODE_VERSION'],
  time: ['{BUILD,RELEASE,DEPLOY,DEPLOYMENT}_{TIME,DATE,TIMESTAMP,TS}', '{BUILT,RELEASED,DEPLOYED}_AT'],
} as const;

/** A name may start with one of these: the application itself, or a tool that builds or observes it. */
export const STAMP_PREFIXES = [
  'APP',
  'APPLICATION',
  'SERVICE',
  'CI',
  'GITHUB',
  'CIRCLE',
  'BUILDKITE',
  'BITBUCKET',
  'CODEBUILD',
  'DD',
  'SENTRY',
  'OTEL_SERVICE',
  'NEW_RELIC_METADATA',
  'NEXT_PUBLIC',
  'REACT_APP',
  'VITE',
] as const;

export const STAMP_LABELS = [
  'org.opencontainers.image.{revision,version,created}',
  'org.label-schema.{vcs-ref,version,build-date}',
  'com.datadoghq.tags.version',
] as const;

// Compiling these takes milliseconds, and most scans see no deploy.
const usual = lazy(() => ({
  isUsualName: globs(Object.values(STAMP_NAMES).flat()),
  isUsualLabel: globs(STAMP_LABELS),
}));

/** `GIT_SHA` for `gitSha`, `git-sha` and `git.sha`. */
function inUpperSnakeCase(name: string): string {
  const withBreaks = name.replace(/([a-z\d])([A-Z])/g, '$1_$2');
  return withBreaks.replace(/[.-]/g, '_').toUpperCase();
}

/** `alsoStamps` matches the names of the `deployStamps` setting. */
export function isDeployStamp(name: string, alsoStamps?: Matcher): boolean {
  const { isUsualName, isUsualLabel } = usual();
  if (isUsualLabel(name) || alsoStamps?.(name)) return true;
  const spelt = inUpperSnakeCase(name);
  if (isUsualName(spelt)) return true;
  return STAMP_PREFIXES.some((prefix) => spelt.startsWith(`${prefix}_`) && isUsualName(spelt.slice(prefix.length + 1)));
}
