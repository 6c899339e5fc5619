// Whose findings they are: the tags of the services that run a family, or else those of its definition.
import type { FamilyReader } from '../../../aws/revisions/family-reader';
import type { AlertFinding } from '../../../core/findings/alert';
import type { Launcher } from '../../../core/launcher/launcher';
import type { Ownership } from '../../../core/settings/production';
import { groupBy } from '../../../core/util/collections';
import { mergeTags, ownerTags, type Tags } from '../../../core/util/tags';
import type { Condition } from '../../state/conditions';
import { familyKey, isSharedKey, launcherArnOfKey, launcherKey, SCOPE_KEY } from '../../state/keys';
import type { Summary } from '../../state/summary';
import type { WatchContext } from './context';

/** Tags belong to one revision, and many deploy tools drop them. So a tag that the newest lacks keeps its last value. */
export async function definitionTags(
  { failures }: WatchContext,
  reader: FamilyReader,
  stored: Tags | undefined,
): Promise<Tags | undefined> {
  const newest = reader.listed?.[0];
  if (newest === undefined) return stored;
  const tags = await failures.attempt('definitions', () => reader.tagsOf(newest));
  return tags ? { ...stored, ...tags } : stored;
}

const isService = (summary: Summary | undefined): summary is Summary => summary?.launcher?.kind === 'service';

const sentTags = (condition: Condition | undefined): Tags | undefined =>
  condition && 'openedAt' in condition ? condition.lastAlert?.tags : undefined;

/** Notes where a condition's alert was sent, once SNS has taken it. */
export function withSentTags(condition: Condition, tags: Tags | undefined): Condition {
  if (!tags || !('openedAt' in condition) || !condition.lastAlert) return condition;
  const { lastAlert } = condition;
  return { ...condition, lastAlert: { ...lastAlert, tags: mergeTags([lastAlert.tags ?? {}, tags]) } };
}

/** Looks up owners in the index, as it stands when this is made. */
export class Owners {
  readonly #servicesByFamily: ReadonlyMap<string | undefined, readonly Summary[]>;

  constructor(private readonly context: WatchContext) {
    const { config, state } = context;
    const services = config.tagKeys.length > 0 ? [...state.summaries.values()].filter(isService) : [];
    this.#servicesByFamily = groupBy(services, ({ launcher }) => launcher?.family);
  }

  /** `rowKey` is that of the row which raised the finding. */
  async tagged(finding: AlertFinding, rowKey: string): Promise<AlertFinding> {
    const { tagKeys } = this.context.config;
    if (tagKeys.length === 0 || rowKey === SCOPE_KEY) return finding;
    const tags =
      finding.status === 'resolved' ? await this.#ofAlert(finding, rowKey) : this.#ofSubject(finding, rowKey);
    if (!tags) return finding;
    // What is stored may have keys that no route names any more.
    return { ...finding, tags: Object.fromEntries(Object.entries(tags).filter(([key]) => tagKeys.includes(key))) };
  }

  async #ofAlert({ key }: AlertFinding, rowKey: string): Promise<Tags | undefined> {
    const row = await this.context.state.load(rowKey);
    return sentTags(row?.conditions.find(({ finding }) => finding.key === key));
  }

  /** A finding on what several launchers share goes to the owners of them all. */
  #ofSubject({ family, affected = [] }: AlertFinding, rowKey: string): Tags | undefined {
    if (family !== undefined || !isSharedKey(rowKey)) return this.#ofFamily(family, rowKey);
    const resources = new Set(affected.map(({ resource }) => resource));
    const named = [...this.context.state.summaries].filter(
      ([key, { launcher }]) => launcher && resources.has(launcherArnOfKey(key)),
    );
    const known = named
      .map(([key, { launcher }]) => this.#ofFamily(launcher?.family, key))
      .filter((tags) => tags !== undefined);
    return known.length > 0 ? mergeTags(known) : undefined;
  }

  #ofFamily(family: string | undefined, rowKey: string): Tags | undefined {
    if (family === undefined) return undefined;
    const { summaries } = this.context.state;
    const services = [...(this.#servicesByFamily.get(family) ?? [])];
    // A service that was deleted, or moved to another family, no longer runs this one.
    const own = summaries.get(rowKey);
    if (isService(own)) services.push(own);
    return ownerTags(
      services.map(({ tags }) => tags),
      summaries.get(familyKey(family))?.tags,
    );
  }
}

/** What a scan has read of a family. The index stands in for the rest. */
export interface FamilyAtHand {
  readonly launchers?: readonly Launcher[];
  readonly definitionTags?: Tags;
}

function ownershipOf({ state }: WatchContext, family: string | undefined, atHand: FamilyAtHand): Ownership {
  if (family === undefined) return { services: [] };
  const stored = [...state.summaries].filter(
    ([, summary]) => isService(summary) && summary.launcher?.family === family,
  );
  const services = new Map(stored.map(([key, { tags }]) => [key, tags]));
  for (const launcher of atHand.launchers ?? []) {
    const key = launcherKey(launcher);
    if (launcher.kind === 'service') services.set(key, launcher.tags ?? services.get(key));
  }
  return {
    services: [...services.values()],
    definition: atHand.definitionTags ?? state.summaries.get(familyKey(family))?.tags,
  };
}

export function isFamilyInProduction(
  context: WatchContext,
  family: string | undefined,
  atHand: FamilyAtHand = {},
): boolean | undefined {
  const ownership = (): Ownership => ownershipOf(context, family, atHand);
  return context.config.isProduction({ account: context.state.scope.account, family, ownership });
}

/** A service goes by its own tags: another that runs its family may be in another environment. */
export function isLauncherInProduction(
  context: WatchContext,
  { kind, reference, tags }: Pick<Launcher, 'kind' | 'reference' | 'tags'>,
  atHand: FamilyAtHand = {},
): boolean | undefined {
  const family = reference?.family;
  if (kind !== 'service') return isFamilyInProduction(context, family, atHand);
  const ownership = (): Ownership => ({ ...ownershipOf(context, family, atHand), services: [tags] });
  return context.config.isProduction({ account: context.state.scope.account, family, ownership });
}
