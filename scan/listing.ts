// Finds each family's ACTIVE revisions in the fewest reads: by listing everything, or by asking each family.
import { parseReference } from '../core/util/arn';
import type { Matcher } from '../core/util/glob';
import { DAY } from '../core/util/time';
import { type Account, partway, type RevisionPage } from './account';

/** What the last attempt to list everything showed. */
export interface ListingPlan {
  readonly way: 'all' | 'family';
  /** Asking each family stays the choice while it takes no more reads than this. */
  readonly breakEven: number;
  readonly triedAt: number;
}

export interface Listing {
  /** The watched families that have an ACTIVE revision. */
  readonly families: readonly string[];
  /** Whether `active` costs a read. */
  readonly asksEach: boolean;
  readonly plan: ListingPlan;
  /** The numbers of a family's ACTIVE revisions, newest first. When asking each family, only the newest 100. */
  active(family: string): Promise<readonly number[]>;
}

const PAGE = 100;
const SHARE_OF_TIME = 0.7;

export const numbersIn = ({ arns }: RevisionPage): number[] =>
  arns.flatMap((arn) => parseReference(arn)?.revision ?? []).sort((a, b) => b - a);

export async function listRevisions(account: Account, watches: Matcher, plan?: ListingPlan): Promise<Listing> {
  const { definitions, clock } = account;
  const costOfAsking = (all: readonly string[]): number => all.filter(watches).length + Math.ceil(all.length / PAGE);

  function askEach(all: readonly string[], next: ListingPlan): Listing {
    const listed = new Set(all);
    const active = async (family: string): Promise<number[]> =>
      listed.has(family) ? numbersIn(await definitions.listNewest(family, 'ACTIVE')) : [];
    return { families: all.filter(watches), asksEach: true, plan: next, active };
  }

  let all: string[] | undefined;
  if (plan?.way === 'family' && clock.now() - plan.triedAt < DAY) {
    all = await definitions.listFamilies();
    if (costOfAsking(all) <= plan.breakEven) return askEach(all, plan);
  }

  const [triedAt, giveUpAt] = [clock.now(), partway(account, SHARE_OF_TIME)];
  const found = new Map<string, number[]>();
  let [pages, budget] = [0, plan?.way === 'all' ? Infinity : undefined];
  for await (const { arns, more } of definitions.listAll()) {
    pages++;
    for (const { family, revision } of arns.flatMap((arn) => parseReference(arn) ?? [])) {
      const numbers = found.get(family) ?? found.set(family, []).get(family);
      if (revision !== undefined) numbers?.push(revision);
    }
    if (!more) break;
    // Unless listing is known to be the cheaper way, it gets as many reads as asking would take, and no more.
    budget ??= costOfAsking((all ??= await definitions.listFamilies()));
    if (pages >= budget || clock.now() >= giveUpAt) {
      return askEach(all ?? (await definitions.listFamilies()), {
        way: 'family',
        breakEven: Math.ceil(pages * 1.1),
        triedAt,
      });
    }
  }

  const families = [...found.keys()];
  return {
    families: families.filter(watches),
    asksEach: false,
    plan: {
      way: costOfAsking(families) < pages && families.length > 0 ? 'family' : 'all',
      breakEven: pages,
      triedAt,
    },
    active: (family) => Promise.resolve(found.get(family)?.sort((a, b) => b - a) ?? []),
  };
}
