// The commands that would mute an entry of an alert, and nothing else.
import type { Alert } from '../../../core/findings/alert';
import { isResolved } from '../../../core/findings/finding';
import type { Cause } from '../../../core/findings/group';
import { exactResourceOf } from '../../../core/settings/mute';
import { groupBy, unique } from '../../../core/util/collections';
import type { Entry } from '../../../core/wording/entry';
import { muteCommand } from '../../../core/wording/mute-command';

/** More would be commands that nobody can read, and Slack's small print is cut at 1,000 characters. */
const MAX_LENGTH = 800;

/** The longest start that the resources share, and that ends between two parts of an ARN. */
function sharedStart(resources: readonly string[]): string {
  const [first = ''] = resources;
  const starts = [...first.matchAll(/[:/#]/g)].map(({ index }) => first.slice(0, index + 1));
  return starts.findLast((start) => resources.every((resource) => resource.startsWith(start))) ?? '';
}

/** A glob of exactly these, such as `arn:aws:pipes:us-east-1:111122223333:pipe/{jobs,mail}`. */
function anyOf(resources: readonly string[]): string {
  if (resources.length === 1) return resources.join();
  const start = sharedStart(resources);
  return `${start}{${resources.map((resource) => resource.slice(start.length)).join()}}`;
}

const resourcesOf = (causes: readonly Cause[]): string[] => unique(causes.map(([worst]) => exactResourceOf(worst)));

export function muteHint(entry: Entry, { muteFunction }: Alert): string | undefined {
  if (muteFunction === undefined || isResolved(entry) || entry.rule === 'mute-added') return undefined;
  const { members, rules, severity } = entry;
  const maxSeverity = severity === 'critical' ? undefined : severity;
  const command = (resources: readonly string[], part: string | undefined): string =>
    muteCommand({ resource: anyOf(resources), rules, part, maxSeverity, functionArn: muteFunction });

  // One command for several parts would mute each of them in every member.
  const byPart = groupBy(members, ([worst]) => worst.part);
  const lines = [...byPart].map(([part, causes]) => {
    const resources = resourcesOf(causes);
    const all = resources.length === 1 ? 'it' : 'them';
    const which = byPart.size === 1 ? all : `${resources.length} of them`;
    return `To mute ${which}: ${command(resources, part)}`;
  });
  const hint = lines.join('\n');
  if (members.length === 1 || hint.length <= MAX_LENGTH) return hint;

  const [[first]] = members;
  return `To mute one of them: ${command([exactResourceOf(first)], first.part)}`;
}
